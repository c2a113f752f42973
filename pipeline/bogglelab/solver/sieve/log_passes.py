"""Kernels that go through the sieve's log, which lists a board once for each path to an ending.

Each takes `keys`: for each run to go through, its entry in a `WordSet` plus the run's number.
"""

from typing import Any

import numpy as np
from numpy import uint32 as u32
from numpy import uint64 as u64
from numpy.typing import NDArray

from bogglelab.game.points import MAX_POINTS
from bogglelab.jit import inline, kernel
from bogglelab.solver.bits import popcount, prefetch, signed
from bogglelab.solver.sieve.endings import ID_BITS, LAST_ID

MOST_RUNS = 0xFFFF  # at a time
_LINES_AHEAD = 8  # of the cache, at the start of a run


@kernel
def count_words(
    keys: NDArray[np.uint64],
    runs: NDArray[Any],
    boards: NDArray[np.uint16],
    marks: NDArray[np.uint32],
    by_length: NDArray[np.uint32],
    ranks: NDArray[np.uint32],
    holders: NDArray[np.uint32],
) -> None:
    """Count each board's words by length and each ending's boards, and raise each board's rank.

    `keys` must ascend, and `marks` be zero. A board's mark is `(1 + place in keys of its latest
    run) << 16 | words of this length`. So one number skips a second path to a word, counts, and is
    left naming the board's highest rank.
    """
    length = added = 0
    for n in range(len(keys)):
        key = signed(keys[n])
        run, words = runs[key & 0xFFFF], key >> 16 & 0xFFFF
        if key >> 56 & 0xFF != length or added + words > 0xFFFF:
            _move_counts(marks, by_length[length])
            length, added = key >> 56 & 0xFF, 0
        _fetch_ahead(keys, n, runs, boards)
        stamp, added, count = u32((n + 1) << 16), added + words, u64(0)
        at, stop = u64(run.start), u64(run.stop)
        while at < stop:
            board, at = boards[at], at + u64(1)
            mark = marks[board]
            is_new = mark < stamp
            marks[board] = u32((mark & 0xFFFF) + (stamp + words)) if is_new else mark
            count += u64(is_new)
        holders[run.ending] = count
    _move_counts(marks, by_length[length])
    for board in range(len(marks) if len(keys) else 0):
        place = u64(marks[board] >> 16)
        rank = u32(keys[place - u64(place > 0)] >> u64(32)) * u32(place > 0)
        ranks[board] = max(ranks[board], rank)


@kernel
def add_weights(
    keys: NDArray[np.uint64],
    runs: NDArray[Any],
    boards: NDArray[np.uint16],
    weights: NDArray[np.int64],
    surplus: NDArray[np.int64],
    marks: NDArray[np.uint16],
    holders: NDArray[np.uint16],
    counts: NDArray[np.int64],
    scores: NDArray[np.int64],
) -> None:
    """Add `weights[ending, tag]` to `counts[tag, board]`, and times `surplus[length]` to `scores`.

    `marks` must be zero. A board's mark names its latest run, which skips a second path to a word.
    `holders` is room for a run's distinct boards, and one more.
    """
    for n in range(len(keys)):
        key = signed(keys[n])
        run, stamp, held = runs[key & 0xFFFF], np.uint16(n + 1), u64(0)
        at, stop = u64(run.start), u64(run.stop)
        while at < stop:
            board, at = boards[at], at + u64(1)
            holders[held] = board
            held += u64(marks[board] != stamp)
            marks[board] = stamp
        for tag in range(len(counts)):
            weight = weights[run.ending, tag]
            _add_to_each(counts[tag], holders, held, weight)
            _add_to_each(scores[tag], holders, held, weight * surplus[key >> 56 & 0xFF])


@inline
def _add_to_each(
    sums: NDArray[np.int64], boards: NDArray[np.uint16], count: np.uint64, amount: int
) -> None:
    if amount:
        for at in range(count):
            sums[boards[at]] += amount


@inline
def _fetch_ahead(
    keys: NDArray[np.uint64], n: int, runs: NDArray[Any], boards: NDArray[np.uint16]
) -> None:
    """Runs are taken out of order, so the cache cannot foresee which comes next."""
    prefetch(runs, keys[min(n + 16, len(keys) - 1)] & u64(0xFFFF))
    start = runs[keys[min(n + 8, len(keys) - 1)] & u64(0xFFFF)].start
    for line in range(_LINES_AHEAD):
        prefetch(boards, start + 32 * line)


@inline
def _move_counts(marks: NDArray[np.uint32], counts: NDArray[np.uint32]) -> None:
    for board in range(len(marks)):
        counts[board] += marks[board] & 0xFFFF
        marks[board] &= 0xFFFF0000


@kernel
def mark_cells(
    keys: NDArray[np.uint64],
    runs: NDArray[Any],
    boards: NDArray[np.uint16],
    used: NDArray[Any],
    cells: NDArray[Any],
) -> None:
    """Add the cells of each logged path to those that its board has used."""
    for key in keys:
        run = runs[signed(key) & 0xFFFF]
        for at in range(run.start, run.stop):
            cells[boards[at]] |= used[at]


@kernel
def apply_word_bonuses(
    boards: NDArray[np.uint16],
    used: NDArray[Any],
    bonus_cells: NDArray[Any],
    factors: NDArray[np.int64],
    values: NDArray[np.uint32],
) -> None:
    """Multiply each path's value by `factors[double words, triple words]` among its cells."""
    for at in range(len(values)):
        board, cells = boards[at], used[at]
        doubles, triples = cells & bonus_cells[board, 0], cells & bonus_cells[board, 1]
        value = values[at] * factors[popcount(doubles), popcount(triples)]
        values[at] = value if value <= MAX_POINTS else MAX_POINTS + 1


@kernel
def add_points(
    keys: NDArray[np.uint64],
    runs: NDArray[Any],
    boards: NDArray[np.uint16],
    values: NDArray[np.uint32],
    scoring: NDArray[np.int64],
    weights: NDArray[np.int64],
    tops: NDArray[np.uint32],
    scores: NDArray[np.int64],
    best: NDArray[np.uint64],
) -> None:
    """Score each word on its best path. `best`, unless empty, gets ranks by 1 + points.

    `scoring[length]` is the multiplier's numerator and denominator, and the points to add.
    `weights[ending]`, unless empty, counts in place of the ending's number of words.
    """
    for unsigned_key in keys:
        key = signed(unsigned_key)
        run, words, length = runs[key & 0xFFFF], key >> 16 & 0xFFFF, key >> 56 & 0xFF
        if len(weights):
            words = weights[run.ending]
        above, below, extra = scoring[length, 0], scoring[length, 1], scoring[length, 2]
        for at in range(run.start, run.stop):
            tops[boards[at]] = max(tops[boards[at]], np.uint32(values[at] + 1))
        for board in boards[run.start : run.stop]:
            top, tops[board] = signed(tops[board]), 0
            is_new = -top >> 63
            points = ((top - 1) * above // below if below > 1 else (top - 1) * above) + extra
            scores[board] += points * words & is_new
            if len(best):
                rank = (points + 1 << ID_BITS | key >> 32 & LAST_ID) & is_new
                best[board] = max(best[board], np.uint64(rank))
