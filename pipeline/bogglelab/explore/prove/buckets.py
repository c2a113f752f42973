"""Divides tiles into buckets of those that play like parts in words, such as the vowels.

It is the exchange algorithm of Kneser and Ney (1993): move and swap tiles between buckets, until
pairs of buckets predict the pairs of tiles in the words as well as they can.
"""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from bogglelab.explore.prove.spelled_words import NO_TILE
from bogglelab.explore.prove.vectors import LANES
from bogglelab.game.arrays import Integers

MOST_IN_A_BUCKET = LANES - 1

_STARTS = 8
_MOST_TILES_TO_FIT = 64  # any more are the rarest, and fill up the buckets as they come

Buckets = tuple[tuple[int, ...], ...]


def count_pairs(spellings: NDArray[np.uint8]) -> Integers:
    """Count how often each tile follows each other in the spellings."""
    first, second = spellings[:, :-1], spellings[:, 1:]
    is_pair = second != NO_TILE
    codes = first[is_pair].astype(np.int64) * NO_TILE + second[is_pair]
    return np.bincount(codes, minlength=NO_TILE**2).reshape(NO_TILE, NO_TILE)


def fit_buckets(pairs: Integers, tiles: tuple[int, ...], count: int) -> Buckets:
    """Divide tiles into so many buckets, or more if they would not fit."""
    uses = pairs.sum(axis=0) + pairs.sum(axis=1)
    ranked = sorted(tiles, key=lambda tile: -uses[tile])
    fitted, rare = ranked[:_MOST_TILES_TO_FIT], ranked[_MOST_TILES_TO_FIT:]
    count = max(count, -(-len(fitted) // MOST_IN_A_BUCKET))
    among, random = pairs[np.ix_(fitted, fitted)].astype(np.float64), np.random.default_rng(0)
    starts = (random.permutation(len(fitted)) % count for _ in range(_STARTS))
    _, best = max((_exchange(among, start, count) for start in starts), key=lambda end: end[0])
    buckets = [
        [tile for tile, own in zip(fitted, best, strict=True) if own == n] for n in range(count)
    ]
    buckets += [rare[at : at + MOST_IN_A_BUCKET] for at in range(0, len(rare), MOST_IN_A_BUCKET)]
    return tuple(sorted(tuple(sorted(bucket)) for bucket in buckets if bucket))


def _exchange(pairs: NDArray[np.float64], owners: Integers, count: int) -> tuple[float, Integers]:
    """Make the best move or swap until none helps. Return the fit, and each tile's bucket."""
    tiles, fit = np.arange(len(owners)), -np.inf
    first, second = np.array(list(combinations(tiles, 2)), np.int64).reshape(-1, 2).T
    while True:
        moved = np.tile(owners, (count, len(tiles), 1))
        moved[:, tiles, tiles] = np.arange(count)[:, None]
        swapped, rows = np.tile(owners, (len(first), 1)), np.arange(len(first))
        swapped[rows, first], swapped[rows, second] = owners[second], owners[first]
        tried = np.concatenate([*moved, swapped])
        fits = _log_likelihoods(pairs, tried, count)
        if fits.max() <= fit + 1e-6:
            return fit, owners
        fit, owners = fits.max(), tried[fits.argmax()]


def _log_likelihoods(
    pairs: NDArray[np.float64], owners: Integers, count: int
) -> NDArray[np.float64]:
    """Score each row of `owners`, up to a constant. One with too full a bucket gets -infinity."""

    def entropy_sum(counts: NDArray[np.float64]) -> NDArray[np.float64]:
        flat = counts.reshape(len(counts), -1)
        return np.asarray((flat * np.log(np.maximum(flat, 1))).sum(axis=1))

    members = np.eye(count)[owners]  # [try, tile, bucket]
    joint = members.transpose(0, 2, 1) @ pairs @ members
    fits = entropy_sum(joint) - entropy_sum(joint.sum(axis=1)) - entropy_sum(joint.sum(axis=2))
    return np.where(members.sum(axis=1).max(axis=1) <= MOST_IN_A_BUCKET, fits, -np.inf)
