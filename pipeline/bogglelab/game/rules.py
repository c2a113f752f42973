"""What counts as a word on a board, and what it is worth."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

from bogglelab.errors import InputError
from bogglelab.game.alphabet import BLANK, Alphabet
from bogglelab.game.board import LETTER_FACTORS, WORD_FACTORS, Shape
from bogglelab.game.points import LETTER_VALUES, SCORINGS, by_length
from bogglelab.game.topology import Adjacency, Topology
from bogglelab.game.words import MAX_WORD_LETTERS, WordList

_topology = lru_cache(16)(Topology)


@dataclass(frozen=True, kw_only=True)
class RuleKeys:
    """All the rules but the word lists.

    A field here, or of `Alphabet`, is the key of that name in a config and in a manifest. Its
    default is what a run that was stored before the key existed played by, so it cannot change.
    """

    adjacency: Adjacency = "standard"
    wrap: bool = False
    min_length: int = 3
    max_length: int | None = None
    scoring: str | dict[int, int] = field(default="standard", hash=False)
    letter_values: str | dict[str, int] | None = field(default=None, hash=False)
    length_multiplier: dict[int, Decimal] | None = field(default=None, hash=False)
    alphabet: Alphabet = field(default_factory=Alphabet)

    def topology(self, shape: Shape) -> Topology:
        return _topology(shape, self.adjacency, self.wrap)

    @cached_property
    def points(self) -> tuple[int, ...]:
        """Points by word length. A word shorter than a table's first entry gets none."""
        table = SCORINGS[self.scoring] if isinstance(self.scoring, str) else dict(self.scoring)
        return by_length(table, 0)

    @cached_property
    def multipliers(self) -> tuple[Fraction, ...]:
        """By word length, the factor on the value of its tiles."""
        table = {length: Fraction(x) for length, x in (self.length_multiplier or {}).items()}
        return by_length(table, Fraction(1))

    def tile_value(self, tile: str, spelled: str) -> int:
        """What a tile is worth where it spells those letters. Refuses one that has no value."""
        given = self.letter_values
        table = LETTER_VALUES[given] if isinstance(given, str) else given
        if table is None or tile == BLANK:
            return (table or {}).get(tile, 0)
        choices = [c for c in tile.strip("()").split("|") if self.alphabet.fold(c) == spelled]
        if own := [table[name] for name in (tile, *choices) if name in table]:
            return own[0]
        if lacking := [letter for letter in spelled if letter not in table]:
            raise InputError(
                f"rules.letter_values has no value for the tile {tile}. "
                f'Give it one, as in `letter_values."{lacking[0]}" = 1`.'
            )
        return sum(table[letter] for letter in spelled)

    def require_values(self, tiles: Iterable[str]) -> None:
        """Refuse a tile that `letter_values` gives no value."""
        for tile in tiles:
            for spelled in self.alphabet.spellings(tile):
                self.tile_value(tile, spelled)

    def word_points(self, word: str, tiles: Sequence[str], bonuses: Sequence[int] = ()) -> int:
        """The points of a word along a path, given each step's tile and its code of bonus."""
        best = {0: 0}  # by the letters spelled so far, since `(S|St)` may be read in two ways
        for tile, bonus in zip(tiles, bonuses or [0] * len(tiles), strict=True):
            best, before = {}, best
            for done, value in before.items():
                for spelled in self.alphabet.spellings(tile):
                    if word.startswith(spelled, done):
                        end = done + len(spelled)
                        total = value + self.tile_value(tile, spelled) * LETTER_FACTORS[bonus]
                        best[end] = max(total, best.get(end, 0))
        value = best[len(word)] * math.prod(WORD_FACTORS[bonus] for bonus in bonuses)
        return math.floor(value * self.multipliers[len(word)]) + self.points[len(word)]

    def described(self, dictionary_name: str) -> str:
        """The line that goes beside every printed figure."""
        lengths = f"{self.min_length}" + (f" to {self.max_length}" if self.max_length else "+")
        name = self.adjacency if isinstance(self.adjacency, str) else "custom"
        parts = [
            f"{dictionary_name} words",
            f"{lengths} letters",
            "any order" if name == "none" else f"{name} adjacency",
            self.wrap and "wrapped",
            self.scoring != "none" and f"{_shown(self.scoring)} scoring",
            self.letter_values and f"{_shown(self.letter_values, most=6)} letter values",
            self.length_multiplier and f"{_shown(self.length_multiplier)} length multiplier",
            not self.alphabet.q_is_qu and "plain Q",
            self.alphabet.language != "en" and f"language {self.alphabet.language}",
        ]
        return ", ".join(str(part) for part in parts if part)


@dataclass(frozen=True)
class Tag:
    """A word list whose words are counted apart, such as the common or the offensive ones."""

    name: str
    words: WordList
    unlisted: bool = False  # count its words even where the rules do not allow them
    words_name: str = field(default="custom", compare=False)


@dataclass(frozen=True)
class Rules(RuleKeys):
    dictionary: WordList  # without the excluded words, but with words of every length
    dictionary_name: str = field(default="custom", compare=False)
    tags: tuple[Tag, ...] = ()

    @cached_property
    def words(self) -> WordList:
        """The words that count. Word ids everywhere are positions in this list."""
        return _of_lengths(self.dictionary, self.min_length, self.max_length or MAX_WORD_LETTERS)

    def with_only(self, words: WordList) -> "Rules":
        """These rules, but exactly those words count, however long they are, and no tags."""
        return replace(self, dictionary=words, min_length=1, max_length=None, tags=())

    def __str__(self) -> str:
        return self.described(self.dictionary_name)


def _of_lengths(words: WordList, shortest: int, longest: int) -> WordList:
    return words.where((words.lengths >= shortest) & (words.lengths <= longest))


def _shown(table: str | Mapping[Any, object], most: int = MAX_WORD_LETTERS) -> str:
    if isinstance(table, str) or len(table) > most:
        return table if isinstance(table, str) else "custom"
    return "{" + ", ".join(f"{key}={value}" for key, value in sorted(dict(table).items())) + "}"
