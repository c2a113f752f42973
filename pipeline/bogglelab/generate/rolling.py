"""Board n of a seed, from dice, letter weights or a bag. Cell k uses numbers 2k and 2k + 1."""

from fractions import Fraction
from itertools import accumulate

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from bogglelab.game.board import Boards
from bogglelab.game.sources import Bag, Dice, Letters, RandomSource
from bogglelab.generate import stream
from bogglelab.jit import kernel

_GUIDE_BITS = 12


class Roller:
    def __init__(self, source: RandomSource, seed: int) -> None:
        self._source, self._seed = source, seed
        if isinstance(source, Letters):
            self._letters = _letter_tables(source)
        else:
            self._dice = _dice_tables(source.as_dice() if isinstance(source, Bag) else source)

    def boards(self, start: int, stop: int) -> Boards:
        shape, seed = self._source.shape, self._seed
        codes = np.empty((stop - start, shape.cells), np.uint8)
        blocks = -(-2 * shape.cells // stream.NUMBERS_PER_BLOCK)
        numbers = np.empty(blocks * stream.NUMBERS_PER_BLOCK, np.uint32)
        if isinstance(self._source, Letters):
            _draw_letters(*self._letters, seed, start, numbers, codes)
        else:
            faces, dice = self._dice
            picks = np.empty(shape.cells, np.uint64)
            _roll_dice(faces, dice.copy(), picks, seed, start, numbers, codes)
        return Boards(shape, self._source.tiles, codes)


def _dice_tables(source: Dice) -> tuple[NDArray[np.uint8], NDArray[np.uint64]]:
    """Every face's tile code, and each die as `first face << 32 | number of faces`."""
    code_of = {tile: code for code, tile in enumerate(source.tiles)}
    faces = np.array([code_of[face] for die in source.dice for face in die], np.uint8)
    sizes = np.array([len(die) for die in source.dice], np.uint64)
    return faces, (np.cumsum(sizes) - sizes) << u64(32) | sizes


def _letter_tables(source: Letters) -> tuple[NDArray[np.uint64], NDArray[np.uint8]]:
    """The last 64-bit number that gives each tile, and where to start looking, by top bits."""
    weights = dict(source.weights)
    # Fractions, so that no machine's rounding can move a boundary.
    sums = list(accumulate(Fraction(weights[tile]) for tile in source.tiles))
    lasts = np.array([max(int(part / sums[-1] * 2**64) - 1, 0) for part in sums], np.uint64)
    bucket_starts = np.arange(1 << _GUIDE_BITS, dtype=np.uint64) << u64(64 - _GUIDE_BITS)
    return lasts, np.searchsorted(lasts, bucket_starts).astype(np.uint8)


@kernel
def _roll_dice(
    faces: NDArray[np.uint8],
    dice: NDArray[np.uint64],
    picks: NDArray[np.uint64],
    seed: int,
    start: int,
    numbers: NDArray[np.uint32],
    codes: NDArray[np.uint8],
) -> None:
    """Fisher–Yates, stopped once the cells are full, and then undone for the next board."""
    count, cells = codes.shape
    for n in range(count):
        board = start + n
        stream.fill(numbers, seed, board)
        for cell in range(cells):
            picks[cell] = u64(cell) + stream.below(len(dice) - cell, numbers, 2 * cell, seed, board)
        for cell in range(cells):
            die = dice[picks[cell]]
            dice[picks[cell]], dice[cell] = dice[cell], die
            face = stream.below(int(die & u64(0xFFFFFFFF)), numbers, 2 * cell + 1, seed, board)
            codes[n, cell] = faces[(die >> u64(32)) + face]
        for cell in range(cells - 1, -1, -1):
            at, pick = u64(cell), picks[u64(cell)]
            dice[pick], dice[at] = dice[at], dice[pick]


@kernel
def _draw_letters(
    lasts: NDArray[np.uint64],
    guide: NDArray[np.uint8],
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
            codes[n, cell] = code
