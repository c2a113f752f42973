"""What counts as a word on a board, and what it is worth."""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Literal

from bogglelab.game.alphabet import Alphabet
from bogglelab.game.board import Shape
from bogglelab.game.words import MAX_WORD_LETTERS, WordList

Adjacency = Literal["standard", "orthogonal", "none"]

# Keeps the score of a board that holds every word of the largest list far inside 64 bits.
MAX_POINTS = 1_000_000_000

# A name from `SCORINGS`, or ascending (length, points) entries that each hold up to the next.
Scoring = str | tuple[tuple[int, int], ...]

_STANDARD = ((1, 1), (5, 2), (6, 3), (7, 5), (8, 11))
SCORINGS = {
    "standard": _STANDARD,
    "length": tuple((length, length) for length in range(1, MAX_WORD_LETTERS + 1)),
    "super-big": _STANDARD + tuple((n, 2 * n) for n in range(9, MAX_WORD_LETTERS + 1)),
}


@lru_cache(maxsize=16)
def neighbours(shape: Shape, adjacency: Adjacency) -> tuple[tuple[int, ...], ...]:
    """For each cell, the cells that touch it. Any-order play has no use for this."""
    steps = [(-1, 0), (0, -1), (0, 1), (1, 0)]
    if adjacency == "standard":
        steps += [(-1, -1), (-1, 1), (1, -1), (1, 1)]
    return tuple(
        tuple(
            (row + down) * shape.cols + col + across
            for down, across in steps
            if 0 <= row + down < shape.rows and 0 <= col + across < shape.cols
        )
        for row in range(shape.rows)
        for col in range(shape.cols)
    )


@dataclass(frozen=True)
class Rules:
    dictionary: WordList  # without the excluded words, but with words of every length
    dictionary_name: str = field(default="custom", compare=False)
    alphabet: Alphabet = field(default_factory=Alphabet)
    adjacency: Adjacency = "standard"
    min_length: int = 3
    max_length: int | None = None
    scoring: Scoring = "standard"

    @cached_property
    def words(self) -> WordList:
        """The words that count. Word ids everywhere are positions in this list."""
        lengths = self.dictionary.lengths
        longest = self.max_length or MAX_WORD_LETTERS
        return self.dictionary.where((lengths >= self.min_length) & (lengths <= longest))

    @cached_property
    def points(self) -> tuple[int, ...]:
        """Points by word length. A word shorter than a table's first entry is worth none."""
        entries = dict(SCORINGS[self.scoring] if isinstance(self.scoring, str) else self.scoring)
        points = [0]
        for length in range(1, MAX_WORD_LETTERS + 1):
            points.append(entries.get(length, points[-1]))
        return tuple(points)

    def with_only(self, words: WordList) -> "Rules":
        """These rules, but exactly those words count, however long they are."""
        return replace(self, dictionary=words, min_length=1, max_length=None)

    @property
    def scoring_name(self) -> str:
        if isinstance(self.scoring, str):
            return self.scoring
        return "{" + ", ".join(f"{length}={points}" for length, points in self.scoring) + "}"

    def __str__(self) -> str:
        """The line that goes beside every printed figure."""
        lengths = f"{self.min_length}" + (f" to {self.max_length}" if self.max_length else "+")
        adjacency = "any order" if self.adjacency == "none" else f"{self.adjacency} adjacency"
        parts = [f"{self.dictionary_name} words", f"{lengths} letters", adjacency]
        parts.append(f"{self.scoring_name} scoring")
        if not self.alphabet.q_is_qu:
            parts.append("plain Q")
        if self.alphabet.language != "en":
            parts.append(f"language {self.alphabet.language}")
        return ", ".join(parts)
