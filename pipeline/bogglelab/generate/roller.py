"""Board n of a seed, from dice, letter weights or a bag.

Open cell k uses the numbers 2k and 2k + 1 of the board's stream. Bonuses have a stream apart.
"""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate
from typing import Any

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from bogglelab.game.alphabet import BLOCKED
from bogglelab.game.board import Boards
from bogglelab.game.sources import Bag, Dice, Letters, Source
from bogglelab.generate import stream
from bogglelab.jit import kernel

_GUIDE_BITS = 12
_BONUS_STREAM = 1 << 62  # added to a board's id, which is far smaller

Codes = NDArray[np.uint8]
Drawer = Callable[[int, int, Codes], None]  # fills [board, open cell], from a seed and a first id


class Roller:
    """Gives a random source's boards by id."""

    def __init__(self, source: Source, seed: int) -> None:
        self._source, self._seed = source, seed
        self._draw = _DRAWERS[source.key](source)

    def boards(self, start: int, stop: int) -> Boards:
        source = self._source
        codes = np.empty((stop - start, len(source.open_cells)), np.uint8)
        self._draw(self._seed, start, codes)
        if source.fixed:
            drawn, codes = codes, np.empty((len(codes), source.shape.cells), np.uint8)
            codes[:, source.open_cells] = drawn
            for cell, tile in source.fixed:
                codes[:, cell] = source.tiles.index(tile)
        return with_bonuses(Boards(source.shape, source.tiles, codes), source, self._seed, start)


def with_bonuses(boards: Boards, source: Source, seed: int | None, start: int) -> Boards:
    """The boards, whose ids run from `start`, with the bonuses that the source gives them."""
    if source.fixed_bonuses is not None:
        fixed = np.array(source.fixed_bonuses, np.uint8)
        return replace(boards, bonuses=np.tile(fixed, (len(boards), 1)))
    if source.random_bonuses is None:
        return boards
    assert seed is not None
    kinds = source.random_bonuses.codes()
    hole = boards.tiles.index(BLOCKED) if BLOCKED in boards.tiles else -1
    codes, bonuses = np.array(boards.codes, order="C"), np.zeros(boards.codes.shape, np.uint8)
    free, first = np.empty(boards.shape.cells, np.int64), _BONUS_STREAM + start
    _place_bonuses(codes, hole, kinds, free, seed, first, stream.room_for(len(kinds)), bonuses)
    return replace(boards, bonuses=bonuses)


def _dice_drawer(source: Dice) -> Drawer:
    code_of = {tile: code for code, tile in enumerate(source.tiles)}
    faces = np.array([code_of[face] for die in source.dice for face in die], np.uint8)
    sizes = np.array([len(die) for die in source.dice], np.uint64)
    dice = (np.cumsum(sizes) - sizes) << u64(32) | sizes  # its first face, and how many it has

    def draw(seed: int, start: int, codes: Codes) -> None:
        picks, numbers = np.empty(codes.shape[1], np.uint64), stream.room_for(2 * codes.shape[1])
        _roll_dice(faces, dice, dice.copy(), picks, seed, start, numbers, codes)

    return draw


def _letter_drawer(source: Letters) -> Drawer:
    # Fractions, so that no machine's rounding can move a boundary.
    sums = list(accumulate(Fraction(weight) for _, weight in source.weights))
    # The last 64-bit number that gives each tile, and by top bits, where to start looking.
    lasts = np.array([max(int(part / sums[-1] * 2**64) - 1, 0) for part in sums], np.uint64)
    bucket_starts = np.arange(1 << _GUIDE_BITS, dtype=np.uint64) << u64(64 - _GUIDE_BITS)
    guide = np.searchsorted(lasts, bucket_starts).astype(np.uint8)
    tiles = np.array([source.tiles.index(tile) for tile, _ in source.weights], np.uint8)

    def draw(seed: int, start: int, codes: Codes) -> None:
        _draw_letters(lasts, guide, tiles, seed, start, stream.room_for(2 * codes.shape[1]), codes)

    return draw


_DRAWERS: dict[str, Callable[[Any], Drawer]] = {
    Dice.key: _dice_drawer,
    Letters.key: _letter_drawer,
    Bag.key: lambda bag: _dice_drawer(bag.as_dice()),
}


@kernel
def _roll_dice(
    faces: NDArray[np.uint8],
    dice: NDArray[np.uint64],
    shuffled: NDArray[np.uint64],
    picks: NDArray[np.uint64],
    seed: int,
    start: int,
    numbers: NDArray[np.uint32],
    codes: NDArray[np.uint8],
) -> None:
    """Fisher–Yates on a copy of the dice, stopped once the cells are full, and then undone."""
    count, cells = codes.shape
    for n in range(count):
        board = start + n
        stream.fill(numbers, seed, board)
        for cell in range(cells):
            pick = u64(cell) + stream.below(len(dice) - cell, numbers, 2 * cell, seed, board)
            die = shuffled[pick]
            shuffled[pick], picks[cell] = shuffled[cell], pick
            sides = np.int64(die & u64(0xFFFFFFFF))
            face = stream.below(sides, numbers, 2 * cell + 1, seed, board)
            codes[n, cell] = faces[(die >> u64(32)) + face]
        for pick in picks:
            shuffled[pick] = dice[pick]


@kernel
def _draw_letters(
    lasts: NDArray[np.uint64],
    guide: NDArray[np.uint8],
    tiles: NDArray[np.uint8],
    seed: int,
    start: int,
    numbers: NDArray[np.uint32],
    codes: NDArray[np.uint8],
) -> None:
    count, cells = codes.shape
    for n in range(count):
        stream.fill(numbers, seed, start + n)
        for cell in range(cells):
            number = u64(numbers[2 * cell + 1]) << u64(32) | u64(numbers[2 * cell])
            code = u64(guide[number >> u64(64 - _GUIDE_BITS)])
            while number > lasts[code]:
                code += u64(1)
            codes[n, cell] = tiles[code]


@kernel
def _place_bonuses(
    codes: NDArray[np.uint8],
    hole: int,
    kinds: NDArray[np.uint8],
    free: NDArray[np.int64],
    seed: int,
    start: int,
    numbers: NDArray[np.uint32],
    bonuses: NDArray[np.uint8],
) -> None:
    """Deal each bonus to a cell that is no hole and has none yet, while there is one."""
    count, cells = codes.shape
    for n in range(count):
        stream.fill(numbers, seed, start + n)
        left = 0
        for cell in range(cells):
            free[left] = cell
            left += codes[n, cell] != hole
        for k in range(min(len(kinds), left)):
            pick = stream.below(left - k, numbers, k, seed, start + n)
            bonuses[n, free[pick]] = kinds[k]
            free[pick] = free[left - k - 1]
