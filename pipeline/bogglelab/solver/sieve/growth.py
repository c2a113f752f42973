"""Choosing the order in which the sieve looks for each word's letters.

A path can grow at either end, so a word can start from any letter: TAXES may go X, AX, AXE, AXES,
TAXES. Working down from the longest, each string picks one of two parents, by dropping its first
letter or its last. A rare parent has few paths to test, and a shared one is paid for once.
"""

from typing import Any

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from bogglelab.game.topology import Topology
from bogglelab.solver.sieve.symbols import Tilings

TURN = 1  # a step is `symbol << 1`, plus this if it is at the other end from the step before

LONGEST_ORDERED = 32
# [word]: bit k says whether its part of k + 1 letters is made by adding the first of them.
Order = NDArray[np.uint32]

_ROUNDS = 6
_PATH_COST = 6.0  # of making a path, in tests of one path for one tile
_VISIT_COST = 0.001  # of coming to a node at all, in tests per board
_BOARDS_PER_VISIT = 60_000

Keys = NDArray[np.uint64]  # strings of up to eight letters, the first in the lowest byte
Flags = NDArray[np.bool_]


def growth_steps(
    tilings: Tilings,
    starts: NDArray[np.int64],
    longest: int,
    topology: Topology,
    given: Order | None = None,
) -> tuple[NDArray[np.uint16], Order]:
    """Return the steps of each word of up to `longest` letters, and the order that they follow.

    The steps are laid out like the word list's text. Any `given` order finds the same words.
    """
    lengths = np.minimum(np.diff(starts) - 1, longest).astype(np.uint8)
    at_least = np.cumsum(np.bincount(lengths, minlength=longest + 2)[::-1])[::-1]
    longest_first = np.argsort(~lengths, kind="stable")
    homes, taken = starts[longest_first], np.zeros(len(lengths), np.uint32)
    wanted = None if given is None else given[longest_first]
    firsts, drops_first = homes.copy(), np.zeros(len(homes), np.bool_)
    padded = np.append(tilings.letters, np.zeros(8, np.uint8))
    eights = np.ndarray(len(tilings.letters), "<u8", padded, strides=(1,))
    paths = path_counts(topology, 8)
    steps = np.zeros(len(tilings.letters), np.uint16)
    for size in range(int(lengths.max(initial=0)), 0, -1):
        count, longer = at_least[size : size + 2]
        first, before = firsts[:count], drops_first[:count]
        last, drops = first + (size - 1), before
        if wanted is not None and 1 < size <= LONGEST_ORDERED:
            drops = wanted[:count] >> (size - 1) & 1 == 1
        elif size > 8:
            drops = tilings.letters[first] > tilings.letters[last]
        elif size > 1:
            strings, words = eights[first], eights[firsts[count : at_least[size - 1]]]
            drops = _weigh(strings, words, size, before, paths[size - 1], tilings.chances)
        # The letters of a long tile must follow one another at one end.
        drops = tilings.is_joined[first] | drops & ~tilings.is_joined[last + 1]
        symbols = np.where(drops, tilings.backwards[first], tilings.forwards[last])
        steps[homes[:count] + (size - 1)] = symbols << 1
        steps[homes[:longer] + size] |= (drops != before)[:longer]
        first += drops
        before[:] = drops
        if size <= LONGEST_ORDERED:
            taken[:count] |= drops.astype(np.uint32) << (size - 1)
    order = np.empty_like(taken)
    order[longest_first] = taken
    return steps, order


def rarest_first(tilings: Tilings, starts: NDArray[np.int64]) -> NDArray[np.uint16]:
    """Sort each word's letters, for any-order play, unless a long tile can cover some of them."""
    steps, lengths = tilings.forwards << np.uint16(1), np.diff(starts) - 1
    for length in np.flatnonzero(np.bincount(lengths)):
        places = starts[:-1][lengths == length, None] + np.arange(length)
        places = places[~tilings.is_joined[places].any(axis=1)]
        steps[places] = np.sort(tilings.letters[places].astype(np.uint32) << 16 | steps[places])
    return steps


def path_counts(topology: Topology, most_cells: int) -> NDArray[np.float64]:
    """Roughly how many paths a board has, by their number of cells."""
    fan_out = max(1, sum(map(len, topology.neighbours)) / topology.shape.cells)
    choices = fan_out * 0.9 ** np.arange(most_cells - 1)
    return np.cumprod(np.array([1, topology.shape.cells, *choices], float))


def _weigh(
    strings: Keys, words: Keys, size: int, on_tie: Flags, paths: float, chances: NDArray[np.float32]
) -> Flags:
    """Whether each string should drop its first letter. `words`, one shorter, are nodes anyway.

    Each starts split between its parents. Round by round it moves to the one where testing for its
    letter, and its share of the parent's own cost, add up to less. That share falls with the
    square of the sharers, since a parent that several want will be there whatever this one does.
    """
    forwards, backwards = _both_ways(strings, size)
    distinct, which = _numbered(np.minimum(forwards, backwards))
    options = np.concatenate([distinct >> u64(8), distinct, words])
    parents, numbers = _numbered(np.minimum(*_both_ways(options, size - 1)))
    tests = np.full(len(parents), paths, np.float32)
    for letters in parents.astype("<u8").view(np.uint8).reshape(-1, 8).T[: size - 1]:
        tests *= chances.take(letters)
    tests += 1e-12  # clear of zero, and of subnormal numbers, which are slow
    own = _PATH_COST * tests + _VISIT_COST * np.minimum(1, 4 * _BOARDS_PER_VISIT * tests)
    own[numbers[2 * len(distinct) :]] = 0
    tests += _VISIT_COST * np.minimum(1, _BOARDS_PER_VISIT * tests)

    pairs = numbers[: 2 * len(distinct)].reshape(2, -1)
    tests, own = tests.take(pairs), own.take(pairs)
    costs = tests + own / np.bincount(pairs.ravel()).astype(np.float32).take(pairs)
    for _ in range(_ROUNDS):
        odds = np.square(np.square(costs / costs.sum(axis=0)))[::-1]
        shares = odds / odds.sum(axis=0)
        sharers = np.bincount(pairs.ravel(), shares.ravel()).astype(np.float32)
        costs = tests + own / np.square(sharers.take(pairs) - shares + 1)
    drops: Flags = (costs[0] <= costs[1])[which] ^ (forwards > backwards)
    return np.where(forwards == backwards, on_tie, drops)


def _both_ways(strings: Keys, size: int) -> tuple[Keys, Keys]:
    """The first `size` letters of each string, and those reversed."""
    spare = u64(64 - 8 * size)
    return strings << spare >> spare, (strings << spare).byteswap()


def _numbered(strings: Keys) -> tuple[Keys, NDArray[Any]]:
    """Like `np.unique` with the inverse, but by hashing, which is thrice as fast as sorting."""
    bits = len(strings).bit_length() + 1
    slots = ((strings ^ strings >> u64(29)) * u64(0x9E3779B97F4A7C15) >> u64(64 - bits)).view(
        np.int64
    )
    table, places = np.empty(1 << bits, np.int32), np.arange(len(strings), dtype=np.int32)
    table[slots] = places
    twins = table.take(slots)
    left = np.flatnonzero(strings.take(twins) != strings)
    while len(left):  # these lost their slot to another string, and try again
        table[slots[left]] = left
        twins[left] = table[slots[left]]
        left = left[strings[twins[left]] != strings[left]]
    is_kept = twins == places
    return strings[is_kept], (np.cumsum(is_kept) - 1).take(twins)
