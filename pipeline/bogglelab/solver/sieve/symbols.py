"""Every way to spell the words in tiles, as a *symbol* for each of their letters.

A symbol lists the spellings that can end at that letter. With the tiles T, H, Th and a blank:

    forwards    T {T, ?}    H {H, ?, Th}
    backwards   H {H, ?}    T {T, ?, Th}

So all the tilings of a word meet at its last letter, and it counts once.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.solver.letter_codes import NO_LETTER, LetterCodes, Spellings


class Symbols(NamedTuple):
    """For each symbol, the spellings of tiles that it stands for."""

    starts: NDArray[np.int64]  # [symbol]: where its spellings begin, and then where all end
    spellings: NDArray[np.int64]
    tiles: NDArray[np.int64]  # [spelling]
    sizes: NDArray[np.int64]  # [spelling]: in letters


class Tilings(NamedTuple):
    """The first four are laid out like the word list's text."""

    letters: NDArray[np.uint8]  # by rarity; a guide only, since letters past 255 share a number
    forwards: NDArray[np.uint16]
    backwards: NDArray[np.uint16]
    is_joined: NDArray[np.bool_]  # whether one tile can cover this letter and the one before
    chances: NDArray[np.float32]  # [letter]: that a cell can spell it
    symbols: Symbols


def tile_words(
    codes: LetterCodes, spellings: Spellings, frequencies: NDArray[np.float64]
) -> Tilings:
    """Rewrite the words as symbols, each of which says what tiles can come next."""
    tiles = np.repeat(np.arange(len(frequencies)), np.diff(spellings.starts))
    sizes = (spellings.letters != NO_LETTER).sum(axis=1)
    spelling_of = defaultdict[tuple[int, ...], list[int]](list)
    chances = np.zeros(len(codes) + 1, np.float32)
    for n, letters in enumerate(spellings.letters.tolist()):
        spelling_of[tuple(letters[: sizes[n]])].append(n)
        chances[letters[: sizes[n]]] += frequencies[tiles[n]]
    numbers: dict[tuple[int, ...], int] = {(): 0}

    def symbol(pieces: Iterable[tuple[int, ...]]) -> int:
        spelled = tuple(n for piece in pieces for n in spelling_of.get(piece, ()))
        return numbers.setdefault(spelled, len(numbers))

    alone = np.array([*(symbol([(n,)]) for n in range(len(codes))), 0], np.uint16)
    forwards = codes.translated(alone)
    backwards, is_joined = forwards.copy(), np.zeros(len(forwards), np.bool_)
    for piece in sorted((piece for piece in spelling_of if len(piece) > 1), key=len):
        places = codes.places_of(piece)
        forwards[places + len(piece) - 1] = symbol(piece[n:] for n in range(len(piece)))
        backwards[places] = symbol(piece[: n + 1] for n in range(len(piece)))
        is_joined[places[:, None] + np.arange(1, len(piece))] = True

    ranks = np.argsort(np.argsort(chances, kind="stable")).astype(np.uint8)
    by_rank = np.zeros(256, np.float32)
    by_rank[ranks] = chances
    listed = np.array([n for spelled in numbers for n in spelled], np.int64)
    symbols = Symbols(np.cumsum([0, *map(len, numbers)]), listed, tiles, sizes)
    return Tilings(codes.translated(ranks), forwards, backwards, is_joined, by_rank, symbols)
