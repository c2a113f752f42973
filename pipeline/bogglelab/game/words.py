"""A word list, held as one string so that millions of words cost few Python objects."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

MAX_WORD_LETTERS = 255


@dataclass(frozen=True)
class WordList:
    """Distinct folded words in code-point order. A word's id is its position."""

    text: str = field(repr=False)  # each word is followed by a newline

    @classmethod
    def of(cls, words: Iterable[str]) -> "WordList":
        """Collect words that `Alphabet.fold` has already folded."""
        return cls("\n".join([*(word for word, _ in groupby(sorted(words))), ""]))

    @cached_property
    def words(self) -> list[str]:
        return self.text.split("\n")[:-1]

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()

    def code_points(self) -> NDArray[np.uint32]:
        return np.frombuffer(self.text.encode("utf-32-le"), np.uint32)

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
        return WordList(code_points.tobytes().decode("utf-32-le"))

    def __reduce__(self) -> tuple[type["WordList"], tuple[str]]:
        return WordList, (self.text,)
