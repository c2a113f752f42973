"""The rare words of a short list that take a board much of the way to a target by themselves.

No small steps lead to CHIPMUNK among short animals, so splitting would miss the boards that hold
it. Boards are therefore divided into *strata*, by the furthest-reaching key word that they hold.
Stratum 0 holds none, and starts from plain rolls. Each other starts from planted words.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bogglelab.errors import InputError
from bogglelab.explore.odds.karp_luby import ODDS_RULES, KarpLubySampler
from bogglelab.explore.odds.karp_luby_kernels import Samples
from bogglelab.explore.rarity.target import Target
from bogglelab.explore.sampler.draws import Floats, Ints, RandomState, random_state
from bogglelab.explore.sampler.supply import Rolls, Supply
from bogglelab.game.board import Boards
from bogglelab.game.rules import Rules, Tag
from bogglelab.game.words import WordList
from bogglelab.results.columns import tag_columns
from bogglelab.results.scored_batch import ScoredBatch
from bogglelab.solver.limits import Pause

_SHORT_LIST = 5000  # words; in a longer one, shorter words lead to the long ones
_RARE = 1e-3  # a commoner word turns up in plain rolls
_LEAST_PROGRESS = 0.2  # of the way from a usual board to the target
_MOST_STRATA = 8
_FINEST_STRATA = 256  # for each doubling of the progress
_UNSEEN = 1e-4  # a stratum this rare may never turn up on another's boards
_SHARED_TILES = 10  # how much likelier two words may be together than if they were independent
_TRIAL_BOARDS = 16  # for each word
_WORDS_IN_A_SAMPLE, _BOARDS_A_WORD = 32, 32


class Stratum(NamedTuple):
    """Key words that take a board about equally far, and the rough chance of each."""

    words: list[str]
    chances: Floats
    reach: float  # how much of the way they go

    def plant(
        self, supply: Supply, sampler: KarpLubySampler, random: RandomState
    ) -> tuple[Rolls, Floats]:
        """Draw boards with weights, which count a board once for each of the words that it has."""
        shares = self.chances / self.chances.sum()
        # Systematic sampling gives each of a few words its share of the draws, with little noise.
        offset = np.random.default_rng(int(random[0])).random()
        points = (np.arange(_WORDS_IN_A_SAMPLE) + offset) / _WORDS_IN_A_SAMPLE
        drawn = np.searchsorted(np.cumsum(shares)[:-1], points, "right")
        parts = []
        for n, draws in zip(*np.unique(drawn, return_counts=True), strict=True):
            factor = draws / _WORDS_IN_A_SAMPLE / shares[n]
            for samples in sampler.boards(self.words[n], int(draws) * _BOARDS_A_WORD, random):
                parts.append(samples._replace(values=factor * samples.values))
        return _as_rolls(parts, supply, random)


def find_strata(
    supply: Supply,
    rules: Rules,
    target: Target,
    usual: ScoredBatch,
    score: Callable[[Boards], ScoredBatch],
    seed: int,
    pause: Pause,
) -> list[Stratum]:
    """Plant each word of the short lists, and group those that go far, the furthest last."""
    candidates = _short_lists(rules, target)
    if not candidates or rules.unsupported(ODDS_RULES):
        return []
    sampler = KarpLubySampler(supply, rules, (seed, "key words"), {}, pause)
    random = random_state(seed, "key words")
    parts, owners = [], []
    for number, word in enumerate(candidates):
        with suppress(InputError):  # a word too long to plant is left to splitting
            for samples in sampler.boards(word, _TRIAL_BOARDS, random):
                parts.append(samples)
                owners.append(np.full(_TRIAL_BOARDS, number))
    if not parts:
        return []
    rolls, weights = _as_rolls(parts, supply, random)
    owner = np.concatenate(owners)[np.concatenate([part.values for part in parts]) > 0]
    progress = target.progress(score(supply.boards(rolls)), usual)
    chances = np.bincount(owner, weights, len(candidates)).astype(np.float64)
    by_word = np.split(progress, np.searchsorted(owner, np.arange(1, len(candidates))))
    reaches = np.array([np.median(own) if len(own) else 0 for own in by_word])

    chosen = np.flatnonzero((chances < _RARE) & (reaches >= _LEAST_PROGRESS))
    labels = _labels(reaches[chosen])
    groups = (chosen[labels == label] for label in np.unique(labels))
    return [
        Stratum([candidates[n] for n in group], chances[group], reaches[group].max())
        for group in groups
    ]


def unseen_chances(strata: list[Stratum], curves: Floats, grid: Floats) -> Floats:
    """Allow, at each level, for the boards that reach it with a second very rare key word.

    Only one word is planted, so splitting misses those. `curves` is [stratum, level].
    """
    unseen = np.zeros(len(grid))
    for number, curve in enumerate(curves[1:]):
        for second in strata[: number + 1]:
            chance = second.chances.sum()
            if chance >= _UNSEEN:
                continue
            if second is strata[number]:  # a word is no second to itself
                chance -= second.chances @ second.chances / chance
            without_it = grid - second.reach * (grid[-1] - grid[0])
            unseen += _SHARED_TILES * max(chance, 0) * np.interp(without_it, grid, curve)
    return unseen


def with_strata(rules: Rules, strata: list[Stratum]) -> tuple[Rules, list[str]]:
    """Add a tag for each stratum's words. Also return the columns that count them."""
    tags = [
        Tag(f"stratum {number}", WordList.of(stratum.words), unlisted=True)
        for number, stratum in enumerate(strata, 1)
    ]
    return replace(rules, tags=(*rules.tags, *tags)), [tag_columns(t.name)[0].name for t in tags]


def strata_of(scored: ScoredBatch, columns: list[str]) -> tuple[Ints, Ints]:
    """Return each board's stratum, and how many of that stratum's words it holds."""
    strata, held = np.zeros((2, len(scored)), np.int64)
    for number, column in enumerate(columns, 1):
        counts = scored.numbers(column)
        strata[counts > 0], held[counts > 0] = number, counts[counts > 0]
    return strata, held


def _labels(reaches: Floats) -> Floats:
    """Group words finely, or a common one would crowd out a rare one that goes further.

    Those that go all the way always have a group to themselves.
    """
    fineness = _FINEST_STRATA
    while len(np.unique(labels := np.floor(fineness * np.log2(reaches)))) > _MOST_STRATA:
        fineness //= 2
    return np.asarray(labels)


def _short_lists(rules: Rules, target: Target) -> list[str]:
    """Gather the words of the short lists that the condition's columns count."""
    columns, lists = set(target.condition.columns), []
    for tag in rules.tags:
        own = {column.name for column in tag_columns(tag.name)}
        if own & columns:
            lists.append(tag.words)
        columns -= own
    if columns:
        lists.append(rules.words)
    return sorted({word for words in lists if len(words) <= _SHORT_LIST for word in words.words})


def _as_rolls(parts: list[Samples], supply: Supply, random: RandomState) -> tuple[Rolls, Floats]:
    """Join the samples that have a weight, and deal them their bonuses."""
    if not parts:
        return supply.roll(0, random), np.zeros(0)
    codes, kinds, weights = map(np.concatenate, zip(*parts, strict=True))
    kept = weights > 0
    rolls = supply.roll(int(kept.sum()), random)
    return rolls._replace(codes=codes[kept].astype(np.uint8), kinds=kinds[kept]), weights[kept]
