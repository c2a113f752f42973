"""Kernels that roll boards with a word planted on them, and count its paths there.

A *piece* is what one tile adds to a word, such as T or QU. A *state* says how many of each piece
are still needed, as the digits of one number: TOOT needs one of two Ts and both Os in state
1 + 2 × 3. `table[row, state]` is the chance that the dice from that row on give them.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.chance.draws import Floats, Ints, Kinds, Random, below, restock, uniform, weighted
from bogglelab.chance.paths import Cells, Flags, Walker, count_paths
from bogglelab.jit import inline, kernel

NEED = np.dtype([(name, np.int64) for name in ("piece", "count", "stride", "first", "left")])
# A row offers one more die of a kind. To pass it over is to go to `skip`, the next kind's first.
ROW = np.dtype([("kind", np.int64), ("skip", np.int64), ("factor", np.float64)])

FEWEST_SAMPLES = 256
_EMPTY = 255  # no tile's code


class Bed(NamedTuple):
    """What planting needs of a source, and room to work in."""

    kinds: Kinds
    spells: Flags  # [piece, tile]
    gives: Floats  # [piece, kind]: the chance that such a die shows a tile that spells it
    open_cells: Ints
    left: Floats  # of each kind
    rows: NDArray[Any]
    table: Floats  # flat


@kernel
def tabulate(bed: Bed, needs: NDArray[Any], states: int) -> bool:
    """Fill the table, or return False if it does not fit."""
    count = _lay_out_rows(bed, needs)
    if (count + 1) * states > len(bed.table):
        return False
    for state in range(states):
        bed.table[count * states + state] = state == 0
    for n in range(count - 1, -1, -1):
        row = bed.rows[n]
        chances, taken = bed.table[n * states :], bed.table[(n + 1) * states :]
        passed = bed.table[row.skip * states :]
        for state in range(states):
            chances[state] = passed[state]
        for need in needs:
            chance = row.factor * bed.gives[need.piece, row.kind]
            period = need.stride * (need.count + 1)
            for start in range(0, states if chance else 0, period):
                for state in range(np.uint64(start), np.uint64(start + period - need.stride)):
                    chances[state + np.uint64(need.stride)] += chance * taken[state]
    return True


@inline
def _lay_out_rows(bed: Bed, needs: NDArray[Any]) -> int:
    """The factors of a kind's first j rows multiply to the ways of choosing j of its dice."""
    total, count = restock(bed.left, bed.kinds), 0
    for kind in range(len(bed.left)):
        first, useful = count, 0
        for need in needs:
            useful += need.count * (bed.gives[need.piece, kind] > 0)
        while count - first < useful and bed.left[kind] > 0:
            bed.rows[count].kind = kind
            bed.rows[count].factor = bed.left[kind] / total / (count - first + 1)
            bed.left[kind] -= bed.kinds.depletion
            count += 1
        for n in range(first, count):
            bed.rows[n].skip = count
    return count


@kernel
def sample(
    bed: Bed,
    walker: Walker,
    cuts: Ints,
    needs: NDArray[Any],
    steps: Ints,
    paths: Cells,
    error: float,
    most: int,
    random: Random,
    boards: Cells,
    values: Floats,
) -> tuple[int, float, float]:
    """Average 1/N, where N counts the word's paths, until the relative standard `error` is met.

    With nothing to plant, average whether N > 0. A row of `cuts` is a length and then the pieces.
    `steps` lists the steps of a path that take each need in turn. The last samples stay in
    `boards` and `values`. Return the number of samples, their mean, and the mean's variance.
    """
    count, total, squares, mean, variance = 0, 0.0, 0.0, 0.0, np.inf
    while count < most and (count < FEWEST_SAMPLES or variance > error * error * mean * mean):
        board = boards[count % len(boards)]
        for cell in bed.open_cells:
            board[cell] = _EMPTY
        dice = restock(bed.left, bed.kinds) - len(steps) * bed.kinds.depletion
        if len(steps):
            _plant(bed, needs, steps, paths[below(len(paths), random)], random, board)
        _roll_the_rest(bed, dice, random, board)
        found, enough = 0, -1 if len(steps) else 1
        for cut in cuts:
            found += count_paths(walker, board, cut[1 : cut[0] + 1], bed.spells, enough, paths[:0])
        walker.steps_left[0] -= len(board)
        if walker.steps_left[0] <= 0:
            break
        value = values[count % len(values)] = 1 / found if len(steps) else 1.0 * (found > 0)
        count, total, squares = count + 1, total + value, squares + value * value
        # The 2 allows for values, of up to 1, that are too rare to have turned up yet.
        mean, variance = total / count, (squares - total * total / count + 2) / (count * count)
    return count, mean, variance


@inline
def _plant(
    bed: Bed, needs: NDArray[Any], steps: Ints, path: Cells, random: Random, board: Cells
) -> None:
    """Draw dice and faces that spell the word, each way as often as chance would give it."""
    states = 1
    for need in needs:
        need.left = need.count
        states *= need.count + 1
    state, n = states - 1, 0
    while state:
        row, chosen = bed.rows[n], -1
        point = (
            uniform(random) * bed.table[n * states + state] - bed.table[row.skip * states + state]
        )
        for k in range(len(needs) if point >= 0 else 0):
            if needs[k].left and bed.gives[needs[k].piece, row.kind]:
                rest = bed.table[(n + 1) * states + state - needs[k].stride]
                chosen = k if rest else chosen
                point -= row.factor * bed.gives[needs[k].piece, row.kind] * rest
                if point < 0:
                    break
        if chosen < 0:
            n = row.skip
            continue
        need, tile = needs[chosen], -1
        while tile < 0 or not bed.spells[need.piece, tile]:
            tile = bed.kinds.faces[row.kind, below(bed.kinds.sizes[row.kind], random)]
        pick, last = need.first + below(need.left, random), need.first + need.left - 1
        board[path[steps[pick]]] = tile
        steps[pick], steps[last] = steps[last], steps[pick]
        bed.left[row.kind] -= bed.kinds.depletion
        need.left -= 1
        state, n = state - need.stride, n + 1


@inline
def _roll_the_rest(bed: Bed, dice: float, random: Random, board: Cells) -> None:
    for cell in bed.open_cells:
        if board[cell] == _EMPTY:
            kind = weighted(bed.left, dice, random)
            bed.left[kind] -= bed.kinds.depletion
            dice -= bed.kinds.depletion
            board[cell] = bed.kinds.faces[kind, below(bed.kinds.sizes[kind], random)]
