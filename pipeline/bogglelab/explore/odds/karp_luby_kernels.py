"""Kernels that roll boards with a word planted on them, and count its paths there.

A *piece* is what one tile adds to a word, such as T or QU. A *state* says how many of each piece
are still needed, as the digits of one number: TOOT needs one of two Ts and both Os in state
1 + 2 × 3. `table[row, state]` is the chance that the dice from that row on give them.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.explore.odds.paths import CellIndexes, Flags, PathFinder, count_paths
from bogglelab.explore.sampler.draws import (
    DiceKinds,
    Floats,
    Ints,
    RandomState,
    below,
    restock,
    uniform,
    weighted,
)
from bogglelab.jit import inline, kernel

NEED = np.dtype([(name, np.int64) for name in ("piece", "count", "stride", "first", "left")])
# A row offers one more die of a kind. To pass it over is to go to `skip`, the next kind's first.
ROW = np.dtype([("kind", np.int64), ("skip", np.int64), ("factor", np.float64)])

FEWEST_SAMPLES = 256
_EMPTY = 255  # no tile's code


class SamplerBuffers(NamedTuple):
    """The dice tables and the scratch arrays of the Karp–Luby kernels."""

    kinds: DiceKinds
    spells: Flags  # [piece, tile]
    gives: Floats  # [piece, kind]: the chance that such a die shows a tile that spells it
    open_cells: Ints
    left: Floats  # of each kind
    rows: NDArray[Any]
    table: Floats  # flat


class Samples(NamedTuple):
    """The latest boards that were sampled, and the value of each."""

    boards: CellIndexes  # [sample, cell]: the codes of the tiles
    kinds: CellIndexes  # [sample, cell]: the kinds of dice that show them
    values: Floats


@kernel
def tabulate(buffers: SamplerBuffers, needs: NDArray[Any], states: int) -> int:
    """Fill the table and return its number of entries, or 0 if it does not fit."""
    count = _lay_out_rows(buffers, needs)
    if (count + 1) * states > len(buffers.table):
        return 0
    for state in range(states):
        buffers.table[count * states + state] = state == 0
    for n in range(count - 1, -1, -1):
        row = buffers.rows[n]
        chances, taken = buffers.table[n * states :], buffers.table[(n + 1) * states :]
        passed = buffers.table[row.skip * states :]
        for state in range(states):
            chances[state] = passed[state]
        for need in needs:
            chance = row.factor * buffers.gives[need.piece, row.kind]
            period = need.stride * (need.count + 1)
            for start in range(0, states if chance else 0, period):
                for state in range(np.uint64(start), np.uint64(start + period - need.stride)):
                    chances[state + np.uint64(need.stride)] += chance * taken[state]
    return (count + 1) * states


@inline
def _lay_out_rows(buffers: SamplerBuffers, needs: NDArray[Any]) -> int:
    """Write the table's rows. The factors of a kind's first j rows multiply to the number of ways
    to choose j of its dice.
    """
    total, count = restock(buffers.left, buffers.kinds), 0
    for kind in range(len(buffers.left)):
        first, useful = count, 0
        for need in needs:
            useful += need.count * (buffers.gives[need.piece, kind] > 0)
        while count - first < useful and buffers.left[kind] > 0:
            buffers.rows[count].kind = kind
            buffers.rows[count].factor = buffers.left[kind] / total / (count - first + 1)
            buffers.left[kind] -= buffers.kinds.depletion
            count += 1
        for n in range(first, count):
            buffers.rows[n].skip = count
    return count


@kernel
def sample(
    buffers: SamplerBuffers,
    finder: PathFinder,
    cuts: Ints,
    needs: NDArray[Any],
    steps: Ints,
    paths: CellIndexes,
    error: float,
    most: int,
    random: RandomState,
    samples: Samples,
) -> tuple[int, float, float]:
    """Average 1/N, where N counts the word's paths, until the relative standard `error` is met.

    With nothing to plant, average whether N > 0. A row of `cuts` is a length and then the pieces.
    `steps` lists the steps of a path that take each need in turn. An `error` of 0 takes `most`
    samples. Return the number of samples, their mean, and the mean's variance.
    """
    count, total, squares, mean, variance = 0, 0.0, 0.0, 0.0, np.inf
    while count < most and (count < FEWEST_SAMPLES or variance > error * error * mean * mean):
        slot = count % len(samples.values)
        board, kinds = samples.boards[slot], samples.kinds[slot]
        for cell in buffers.open_cells:
            board[cell] = _EMPTY
        dice = restock(buffers.left, buffers.kinds) - len(steps) * buffers.kinds.depletion
        if len(steps):
            _plant(buffers, needs, steps, paths[below(len(paths), random)], random, board, kinds)
        _roll_the_rest(buffers, dice, random, board, kinds)
        found, enough = 0, -1 if len(steps) else 1
        for cut in cuts:
            found += count_paths(
                finder, board, cut[1 : cut[0] + 1], buffers.spells, enough, paths[:0]
            )
        finder.steps_left[0] -= len(board)
        if finder.steps_left[0] <= 0:
            break
        value = samples.values[slot] = 1 / found if len(steps) else 1.0 * (found > 0)
        count, total, squares = count + 1, total + value, squares + value * value
        # The 2 allows for values, of up to 1, that are too rare to have turned up yet.
        mean, variance = total / count, (squares - total * total / count + 2) / (count * count)
    return count, mean, variance


@inline
def _plant(
    buffers: SamplerBuffers,
    needs: NDArray[Any],
    steps: Ints,
    path: CellIndexes,
    random: RandomState,
    board: CellIndexes,
    kinds: CellIndexes,
) -> None:
    """Draw dice and faces that spell the word, each way as often as chance would give it."""
    states = 1
    for need in needs:
        need.left = need.count
        states *= need.count + 1
    state, n = states - 1, 0
    while state:
        row, chosen = buffers.rows[n], -1
        point = (
            uniform(random) * buffers.table[n * states + state]
            - buffers.table[row.skip * states + state]
        )
        for k in range(len(needs) if point >= 0 else 0):
            if needs[k].left and buffers.gives[needs[k].piece, row.kind]:
                rest = buffers.table[(n + 1) * states + state - needs[k].stride]
                chosen = k if rest else chosen
                point -= row.factor * buffers.gives[needs[k].piece, row.kind] * rest
                if point < 0:
                    break
        if chosen < 0:
            n = row.skip
            continue
        need, tile = needs[chosen], -1
        while tile < 0 or not buffers.spells[need.piece, tile]:
            tile = buffers.kinds.faces[row.kind, below(buffers.kinds.sizes[row.kind], random)]
        pick, last = need.first + below(need.left, random), need.first + need.left - 1
        board[path[steps[pick]]], kinds[path[steps[pick]]] = tile, row.kind
        steps[pick], steps[last] = steps[last], steps[pick]
        buffers.left[row.kind] -= buffers.kinds.depletion
        need.left -= 1
        state, n = state - need.stride, n + 1


@inline
def _roll_the_rest(
    buffers: SamplerBuffers,
    dice: float,
    random: RandomState,
    board: CellIndexes,
    kinds: CellIndexes,
) -> None:
    for cell in buffers.open_cells:
        if board[cell] == _EMPTY:
            kind = kinds[cell] = weighted(buffers.left, dice, random)
            buffers.left[kind] -= buffers.kinds.depletion
            dice -= buffers.kinds.depletion
            board[cell] = buffers.kinds.faces[kind, below(buffers.kinds.sizes[kind], random)]
