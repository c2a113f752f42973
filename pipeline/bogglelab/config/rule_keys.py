"""The keys that say what counts as a word and what it is worth, and the rules that they make.

A key goes to the field of its name in `RuleKeys`, with no more code.
"""

import re
from dataclasses import fields, replace
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any

from bogglelab import values
from bogglelab.config.draft import Draft, Key, Table, TableReader
from bogglelab.config.source_keys import by_tile, given_dice
from bogglelab.config.tag_keys import tags_of
from bogglelab.config.word_keys import (
    DICTIONARY,
    EXCLUDE,
    WHERE,
    StoredWords,
    WordsResolver,
    alphabet_of,
    dictionary_options,
    name_of,
)
from bogglelab.config.word_properties import require_summable
from bogglelab.errors import InputError, error_context
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.editions import EDITIONS
from bogglelab.game.points import LETTER_VALUES, MAX_POINTS, SCORINGS
from bogglelab.game.rules import RuleKeys, Rules
from bogglelab.game.topology import ADJACENCIES, Adjacency
from bogglelab.game.words import MAX_WORD_LETTERS
from bogglelab.messages import quote_value
from bogglelab.values import choice, whole_number

MAX_LETTER_VALUE = 1_000_000
MAX_MULTIPLIER = 1_000


def _length(value: object) -> int:
    return whole_number(value, 1, MAX_WORD_LETTERS)


def _max_length(value: object) -> int | None:
    return None if value is None or values.preset(value, ["none"]) else _length(value)


def _multiplier(value: object) -> Decimal:
    exact = values.number(value)
    if not 0 <= exact <= MAX_MULTIPLIER or exact != round(exact, 6):
        raise InputError(
            f"{quote_value(value)} is not from 0 to {MAX_MULTIPLIER:,}, in up to 6 decimals."
        )
    return Decimal(f"{abs(exact).normalize():f}")


def _adjacency(value: object) -> Adjacency:
    if not isinstance(value, list | tuple):
        return choice(value, ADJACENCIES)
    if not value:
        raise InputError('the list is empty. Give the pairs that touch: [["r0c0", "r0c1"], …].')
    return tuple(sorted({_pair(pair, number) for number, pair in enumerate(value, 1)}))


def _pair(pair: object, number: int) -> tuple[str, str]:
    names = pair if isinstance(pair, list | tuple) else [pair]
    found = [re.fullmatch(r"r(\d{1,5})c(\d{1,5})", str(name).strip().lower()) for name in names]
    cells = sorted({f"r{int(each[1])}c{int(each[2])}" for each in found if each})
    if len(cells) != 2 or len(found) != 2:
        raise InputError(f'pair {number} is not two different cells, such as ["r0c0", "r0c1"].')
    return cells[0], cells[1]


_POINTS = TableReader(
    _length, partial(whole_number, low=0, high=MAX_POINTS), "{3 = 1, 5 = 2, 8 = 11}"
)
_VALUES = TableReader(
    values.plain_text, partial(whole_number, low=0, high=MAX_LETTER_VALUE), "{E = 1, Qu = 10}"
)
_FACTORS = TableReader(_length, _multiplier, "{5 = 1.5, 6 = 2}")

ADJACENCY = Key("rules.adjacency", _adjacency)
WRAP = Key("rules.wrap", values.flag)
MIN_LENGTH = Key("rules.min_length", _length)
MAX_LENGTH = Key("rules.max_length", _max_length)
SCORING = Key("rules.scoring", _POINTS.or_preset(*SCORINGS), entries=_POINTS)
TILE_VALUES = Key("rules.letter_values", _VALUES.or_preset(*LETTER_VALUES, "none"), entries=_VALUES)
MULTIPLIER = Key("rules.length_multiplier", _FACTORS.or_preset("none"), entries=_FACTORS)


class RulesResolver:
    """Makes rules from drafts. Equal ones become one object, which selects its words only once."""

    def __init__(self, capacity: int | None = None) -> None:
        self.words = WordsResolver(capacity)
        self._shared = lru_cache(capacity)(lambda rules, names: rules)

    def rules(self, draft: Draft) -> Rules:
        keys = _rule_keys(draft)
        _check(RuleKeys(**keys))
        lists = draft[DICTIONARY] or ()
        name = name_of(lists)
        if excluded := draft[EXCLUDE] or ():
            name += f" without {name_of(excluded)}"
        dictionary = self.words.dictionary(draft, excluded)
        if where := draft[WHERE]:
            name += f" ({where})"
            with error_context("rules"):
                options = dictionary_options(draft)
                dictionary = self.words.refined(dictionary, draft, lists, options, where)
        tags = tags_of(draft, self.words, StoredWords(dictionary, name))
        names = name, *(tag.words_name for tag in tags)
        shared: Rules = self._shared(Rules(dictionary, name, tags, **keys), names)
        require_summable(shared)
        return shared


def _rule_keys(draft: Draft) -> dict[str, Any]:
    dice, alphabet = given_dice(draft), alphabet_of(draft)
    edition = EDITIONS[dice if isinstance(dice, str) else "new"]
    letter_values = _letter_values(draft, alphabet)
    scoring = draft[SCORING] or ("none" if letter_values else edition.scoring)
    multiplier = _edited(draft[MULTIPLIER] or "none", {"none": {}}, draft.edits_of(MULTIPLIER))
    return draft.values_for(fields(RuleKeys)) | {
        "alphabet": alphabet,
        "min_length": draft[MIN_LENGTH] or edition.min_length,
        "scoring": _edited(scoring, SCORINGS, draft.edits_of(SCORING)),
        "letter_values": letter_values,
        "length_multiplier": None if multiplier == "none" else multiplier,
    }


def _edited(given: str | Table, presets: dict[str, Any], edits: Table) -> str | dict[Any, Any]:
    """A name, or else the table, with the single entries that were set."""
    if isinstance(given, str) and not edits:
        return given
    table = presets[given] if isinstance(given, str) else dict(given)
    return dict(sorted((table | dict(edits)).items()))


def _letter_values(draft: Draft, alphabet: Alphabet) -> str | dict[str, int] | None:
    def tiles(table: Table) -> Table:
        return tuple(by_tile(table, replace(alphabet, q_is_qu=False)).items())  # Q is the letter

    given = draft[TILE_VALUES] or "none"
    with error_context(TILE_VALUES.name):
        edits = tuple(entry for edit in draft.edits_of(TILE_VALUES) for entry in tiles((edit,)))
        given = given if isinstance(given, str) else tiles(given)
    table = _edited(given, {"none": {}} | LETTER_VALUES, edits)
    return None if table == "none" else table


def _check(rules: RuleKeys) -> None:
    if rules.max_length and rules.max_length < rules.min_length:
        raise InputError(
            f"rules.max_length is {rules.max_length}, "
            f"which is less than rules.min_length ({rules.min_length}). Change one of them."
        )
    if rules.length_multiplier and not rules.letter_values:
        raise InputError(
            "rules.length_multiplier multiplies the values of a word's letters, and they have "
            "none. Set rules.letter_values, or give points by length with rules.scoring."
        )
    if rules.wrap and not (isinstance(rules.adjacency, str) and ADJACENCIES[rules.adjacency]):
        raise InputError(
            "rules.wrap joins opposite edges, which mean nothing in any-order play or beside a "
            "list of the pairs that touch. Remove it, or change rules.adjacency."
        )
