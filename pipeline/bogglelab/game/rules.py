"""What counts as a word on a board, and what it is worth."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bogglelab.errors import InputError
from bogglelab.game.alphabet import BLANK, Alphabet
from bogglelab.game.board import Shape
from bogglelab.game.points import LETTER_VALUES, SCORINGS, by_length
from bogglelab.game.topology import Adjacency, Topology
from bogglelab.game.words import MAX_WORD_LETTERS, WeightedWords, WordList
from bogglelab.messages import Phrase

_topology = lru_cache(16)(Topology)

_APPLIED_AFTER_SEARCH = ("min_length", "max_length", "scoring")  # as the word lists are
_HAVE_PHRASES = (
    *_APPLIED_AFTER_SEARCH,
    *("adjacency", "wrap", "letter_values", "length_multiplier", "alphabet"),
)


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

    def unsupported(self, supported: Collection[str]) -> list[str]:
        """List the fields that are not at their defaults, and are not among `supported`.

        Code that finds paths or reasons about them lists the fields that it supports. So a
        new field makes that code fall back or refuse, until someone has added it to the list.
        """
        names = (key.name for key in fields(RuleKeys) if key.name not in supported)
        return [name for name in names if getattr(self, name) != getattr(_DEFAULTS, name)]

    def require_supported(self, supported: Collection[str], method: str) -> None:
        """Refuse rules that a method would ignore. `method` names it in the message."""
        if ignored := self.unsupported(supported):
            raise InputError(f"{method} does not support rules.{ignored[0]}. Leave that rule out.")

    @property
    def search_key(self) -> str:
        """A text that is equal for sets of rules that one search of a board can serve together."""
        names = (key.name for key in fields(RuleKeys) if key.name not in _APPLIED_AFTER_SEARCH)
        return repr([getattr(self, name) for name in names])

    def allows_length(self, lengths: NDArray[np.int64]) -> NDArray[np.bool_]:
        """For each of these lengths, whether a word of that many letters may count."""
        return (lengths >= self.min_length) & (lengths <= (self.max_length or MAX_WORD_LETTERS))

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
        """Return what a tile is worth where it spells those letters. Refuse one with no value."""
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

    def phrases(self, dictionary_name: str) -> dict[str, Phrase]:
        """Describe the rules, with a phrase for each field that is worth a mention."""
        lengths = f"{self.min_length}+"
        if self.max_length:
            lengths = f"{self.min_length} to {self.max_length}"
        adjacency = self.adjacency if isinstance(self.adjacency, str) else "custom"
        phrases = {
            "dictionary": Phrase(dictionary_name, after="words"),
            "length": Phrase(lengths, after="letters"),
            "adjacency": Phrase(adjacency, after="adjacency"),
        }
        if adjacency == "none":
            phrases["adjacency"] = Phrase("any order")
        if self.wrap:
            phrases["wrap"] = Phrase("wrapped")
        if self.scoring != "none":
            phrases["scoring"] = Phrase(_table_text(self.scoring), after="scoring")
        if self.letter_values:
            phrases["values"] = Phrase(
                _table_text(self.letter_values, most=6), after="letter values"
            )
        if self.length_multiplier:
            multiplier = _table_text(self.length_multiplier)
            phrases["multiplier"] = Phrase(multiplier, after="length multiplier")
        if not self.alphabet.q_is_qu:
            phrases["q_is_qu"] = Phrase("plain Q")
        if self.alphabet.language != "en":
            phrases["language"] = Phrase(self.alphabet.language, before="language")
        for name in self.unsupported(_HAVE_PHRASES):
            phrases[name] = Phrase(str(getattr(self, name)).lower(), before=f"{name} =")
        return phrases


_DEFAULTS = RuleKeys()


@dataclass(frozen=True)
class Tag:
    """A word list whose words are counted apart, such as the common or the offensive ones."""

    name: str
    words: WordList
    unlisted: bool = False  # count its words even where the rules do not allow them
    words_name: str = field(default="custom", compare=False)

    @property
    def is_weighted(self) -> bool:
        return isinstance(self.words, WeightedWords)


@dataclass(frozen=True)
class Rules(RuleKeys):
    """All that decides which words count on a board, and what they are worth."""

    dictionary: WordList  # without the excluded words, but with words of every length
    dictionary_name: str = field(default="custom", compare=False)
    tags: tuple[Tag, ...] = ()

    @cached_property
    def words(self) -> WordList:
        """The words that count. Word ids everywhere are positions in this list."""
        return self.dictionary.where(self.allows_length(self.dictionary.lengths))

    def with_only(self, words: WordList) -> "Rules":
        """Return these rules with no tags, and with exactly those words, of any length."""
        return replace(self, dictionary=words, min_length=1, max_length=None, tags=())

    def __str__(self) -> str:
        return ", ".join(map(str, self.phrases(self.dictionary_name).values()))


def _table_text(table: str | Mapping[Any, object], most: int = MAX_WORD_LETTERS) -> str:
    if isinstance(table, str):
        return table
    if len(table) > most:
        return "custom"
    return "{" + ", ".join(f"{key}={value}" for key, value in sorted(dict(table).items())) + "}"
