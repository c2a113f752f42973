"""Words and tiles as arrays of letter numbers, which is how kernels read them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.alphabet import MAX_TILE_LETTERS
from bogglelab.game.board import TileSet
from bogglelab.game.rules import RuleKeys
from bogglelab.game.words import WordList

NO_LETTER = -1


class Spellings(NamedTuple):
    """What tiles can add to a word. A blank has a spelling for each letter, and a hole none."""

    starts: NDArray[np.int32]  # [tile]: where its spellings begin, and then where all end
    letters: NDArray[np.int32]  # [spelling, place]: each is closed by NO_LETTER
    values: NDArray[np.int64]  # [spelling]


class LetterCodes:
    """A word list's letters, numbered from 0 in code-point order."""

    def __init__(self, words: WordList) -> None:
        self._code_points = words.code_points()
        present = np.zeros(int(self._code_points.max(initial=0)) + 1, np.bool_)
        present[self._code_points] = True
        present[: ord("\n") + 1] = False
        self._letters = np.flatnonzero(present).tolist()  # [number]: its code point
        self._numbers = {chr(point): n for n, point in enumerate(self._letters)}
        self._by_code_point = np.cumsum(present, dtype=np.int32) - 1  # a newline is NO_LETTER

    def __len__(self) -> int:
        return len(self._numbers)

    @cached_property
    def text(self) -> NDArray[np.int32]:
        """The list's text, as the numbers of its letters."""
        return self._by_code_point[self._code_points]

    def translated(self, table: NDArray[Any]) -> NDArray[Any]:
        """`table[self.text]`, without making that large array. A newline takes the last value."""
        return table[self._by_code_point][self._code_points]

    def places_of(self, letters: Sequence[int]) -> NDArray[np.intp]:
        """Where in the text these letters start, one after another."""
        first, *rest = (self._letters[number] for number in letters)
        places = np.flatnonzero(self._code_points == first)
        for n, point in enumerate(rest, 1):
            places = places[self._code_points[places + n] == point]
        return places

    def spellings(self, tiles: TileSet, rules: RuleKeys) -> Spellings:
        """Spell the tiles, leaving out what has a letter that no word has."""
        starts, letters, values = [0], [], []
        for tile in tiles:
            for spelled in dict.fromkeys(rules.alphabet.spellings(tile)):
                value = rules.tile_value(tile, spelled)
                numbers = [self._numbers.get(letter, NO_LETTER) for letter in spelled]
                if NO_LETTER not in numbers:
                    letters += numbers + [NO_LETTER] * (MAX_TILE_LETTERS + 1 - len(numbers))
                    values.append(value)
            starts.append(len(values))
        rows = np.array(letters, np.int32).reshape(-1, MAX_TILE_LETTERS + 1)
        return Spellings(np.array(starts, np.int32), rows, np.array(values, np.int64))
