"""A word list, held as one string so that millions of words cost few Python objects."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.arrays import CodePoints, encoding_of, ranges, to_code_points

MAX_WORD_LETTERS = 255
MILLION = 1_000_000  # a weight is a whole number of millionths, so that sums of them are exact
MAX_WEIGHTED_SUM = 2.0**62  # in millionths: half of what the solver's integers hold


@dataclass(frozen=True)
class WordList:
    """Distinct folded words in code-point order. A word's id is its position."""

    text: str = field(repr=False)  # each word is followed by a newline

    @classmethod
    def of(cls, words: Iterable[str]) -> "WordList":
        """Collect words that `Alphabet.fold` has already folded."""
        return cls("\n".join([*(word for word, _ in groupby(sorted(words))), ""]))

    @classmethod
    def of_lines(cls, text: str) -> "WordList":
        """Collect folded words that are each followed by a newline, in any order.

        Words that start with the same two bytes are sorted together. Such a group fits the
        processor's cache, so a list of millions takes half the time that `of` would.
        """
        data = np.frombuffer(text.encode(), np.uint8)  # UTF-8 keeps the order of code points
        ends = np.flatnonzero(data == ord("\n")) + 1
        sizes = np.diff(ends, prepend=0)
        starts = ends - sizes
        heads = data[starts].astype(np.uint16) << 8 | data.take(starts + 1, mode="clip")
        order = np.argsort(heads, kind="stable")
        texts = []
        for group in np.split(order, np.flatnonzero(np.diff(heads[order])) + 1):
            lines = data[ranges(starts[group], sizes[group])].tobytes().decode()
            texts.append("\n".join([*dict.fromkeys(sorted(lines.split())), ""]))
        return cls("".join(texts))

    @cached_property
    def words(self) -> list[str]:
        return self.text.split("\n")[:-1]

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.saved().encode()).hexdigest()

    def saved(self) -> str:
        """Return the text that a run folder keeps."""
        return self.text

    def code_points(self) -> CodePoints:
        return to_code_points(self.text)

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        """Where each word begins in `text`, and then where `text` ends."""
        return np.concatenate([[0], np.flatnonzero(self.code_points() == ord("\n")) + 1])

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.starts) - 1

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, word_id: int) -> str:
        return self.text[self.starts[word_id] : self.starts[word_id + 1] - 1]

    def __contains__(self, word: str) -> bool:
        return self.text.startswith(f"{word}\n") or f"\n{word}\n" in self.text

    def where(self, chosen: NDArray[np.bool_]) -> "WordList":
        if chosen.all():
            return self
        code_points = self.code_points()[np.repeat(chosen, self.lengths + 1)]
        return WordList(code_points.tobytes().decode(encoding_of(code_points)))

    def __reduce__(self) -> tuple[Any, ...]:
        return WordList, (self.text,)


@dataclass(frozen=True)
class WeightedWords(WordList):
    """A word list with a number for each word."""

    packed: bytes = field(repr=False)  # the weights, in a form that can be hashed

    @classmethod
    def with_weights(cls, words: WordList, weights: NDArray[np.float64]) -> "WeightedWords":
        """Give each word a weight, which is rounded to six decimals."""
        return cls(words.text, np.rint(weights * MILLION).astype(np.int64).tobytes())

    @property
    def millionths(self) -> NDArray[np.int64]:
        return np.frombuffer(self.packed, np.int64)

    @cached_property
    def total(self) -> float:
        """The sum of the weights' sizes, in millionths."""
        return float(np.abs(self.millionths).sum(dtype=np.float64))

    def saved(self) -> str:
        lines = map("{}\t{:.6f}\n".format, self.text.split(), self.millionths / MILLION)
        return "".join(lines)

    def __reduce__(self) -> tuple[Any, ...]:
        return WeightedWords, (self.text, self.packed)


def from_saved(text: str) -> WordList:
    """Read what `saved` wrote."""
    if "\t" not in text:
        return WordList(text)
    cells = text.split()
    words = WordList("\n".join([*cells[::2], ""]))
    return WeightedWords.with_weights(words, np.array(cells[1::2], np.float64))
