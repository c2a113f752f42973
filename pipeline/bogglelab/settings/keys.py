"""Every key of a config, and how its value is read."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from bogglelab.errors import InputError
from bogglelab.game.alphabet import LANGUAGES
from bogglelab.game.board import MAX_CELLS
from bogglelab.game.editions import EDITIONS
from bogglelab.game.points import MAX_POINTS, SCORINGS
from bogglelab.game.sources import MAX_BAG_TILES
from bogglelab.game.words import MAX_WORD_LETTERS
from bogglelab.reading.wordlists import BUNDLED, FORMS
from bogglelab.settings import values
from bogglelab.settings.draft import InputFile, Setting, Table, WordLists, field_of
from bogglelab.settings.values import MAX_BOARDS, MAX_INT64, about, choice, shown, whole

SECTIONS = ("boards", "rules", "output")
LETTER_PRESETS = ("uniform", "dictionary")

Parser = Callable[[object], Any]


class Entries(NamedTuple):
    """How the keys and the values of a table are read."""

    key: Parser
    value: Parser
    example: str

    def table(self, given: object) -> Table:
        if not isinstance(given, Mapping):
            raise InputError(f"{shown(given)} is not a table such as {self.example}.")
        table = {}
        for written, value in given.items():
            key = self.key(written)
            if key in table:
                raise InputError(f"{key} is given twice. Remove one.")
            with about(str(key)):
                table[key] = self.value(value)
        return tuple(sorted(table.items()))


def _text(value: object) -> str:
    if not isinstance(value, str) or not value.isprintable():
        raise InputError(f"{shown(value)} is not plain text in quotes.")
    return value.strip()


def _die(value: object) -> str | tuple[str, ...]:
    return tuple(map(_text, value)) if isinstance(value, list | tuple) else _text(value)


def _length(value: object) -> int:
    return whole(value, 1, MAX_WORD_LETTERS)


def _max_length(value: object) -> int | None:
    return None if value is None or values.preset(value, ["none"]) else _length(value)


_WEIGHTS = Entries(_text, values.weight, "{E = 12, Qu = 0.5}")
_COUNTS = Entries(_text, partial(whole, low=0, high=MAX_BAG_TILES), "{E = 12, Z = 1}")
_POINTS = Entries(_length, partial(whole, low=0, high=MAX_POINTS), "{3 = 1, 5 = 2, 8 = 11}")
_RANGES = Entries(values.keep_column, values.bounds, '{score = "1000.."}')

# Keys of which one entry can be set on its own, as in `boards.letters.E = 14`.
_ENTRIES = {
    "boards.dice": Entries(_text, _die, '"AAEEGS"'),
    "boards.letters": _WEIGHTS,
    "boards.bag": _COUNTS,
    "rules.scoring": _POINTS,
    "output.keep": _RANGES,
}


def _dice(value: object, folder: Path) -> object:
    if isinstance(value, list | tuple) and value:
        return tuple(map(_die, value))
    if not isinstance(value, str | Path):
        raise InputError(
            f'{shown(value)} is not a preset such as "new", a file, '
            'or a list such as ["AAEEGN", "HIMNQuU"].'
        )
    return values.preset(value, EDITIONS) or InputFile.at(value, folder)


def _letters(value: object) -> str | Table:
    return _preset_or_table(value, LETTER_PRESETS, _WEIGHTS)


def _scoring(value: object) -> str | Table:
    return _preset_or_table(value, tuple(SCORINGS), _POINTS)


def _preset_or_table(value: object, presets: Sequence[str], entries: Entries) -> str | Table:
    if isinstance(value, Mapping) and value:
        return entries.table(value)
    if name := values.preset(value, presets):
        return name
    names = ", ".join(f'"{name}"' for name in presets)
    raise InputError(f"{shown(value)} is not {names}, or a table such as {entries.example}.")


def _word_lists(value: object, folder: Path) -> WordLists:
    items = value if isinstance(value, list | tuple) else [value]
    lists = (values.preset(item, BUNDLED) or InputFile.at(item, folder) for item in items)
    return tuple(dict.fromkeys(lists))


def _dictionary(value: object, folder: Path) -> WordLists:
    if lists := _word_lists(value, folder):
        return lists
    raise InputError(f"the list is empty. Name a file, or {values.one_of(BUNDLED)}.")


def _keep_letters(value: object) -> str:
    text = "".join(map(_text, value)) if isinstance(value, list | tuple) else _text(value)
    letters = unicodedata.normalize("NFC", "".join(text.replace(",", " ").split()))
    if letters and not letters.isalpha():
        raise InputError(f'{shown(text)} is not only letters, such as "ÅÄÖ".')
    return letters


def _parsers(folder: Path) -> dict[str, Parser]:
    return {
        "boards.count": partial(whole, low=1, high=MAX_BOARDS),
        "boards.seed": partial(whole, low=0, high=MAX_INT64),
        "boards.dice": partial(_dice, folder=folder),
        "boards.letters": _letters,
        "boards.bag": _COUNTS.table,
        "boards.file": partial(InputFile.at, folder=folder),
        "boards.rows": partial(whole, low=1, high=MAX_CELLS),
        "boards.cols": partial(whole, low=1, high=MAX_CELLS),
        "rules.dictionary": partial(_dictionary, folder=folder),
        "rules.exclude": partial(_word_lists, folder=folder),
        "rules.adjacency": partial(choice, choices=("standard", "orthogonal", "none")),
        "rules.min_length": _length,
        "rules.max_length": _max_length,
        "rules.scoring": _scoring,
        "rules.q_is_qu": values.flag,
        "rules.language": partial(choice, choices=LANGUAGES),
        "rules.keep_letters": _keep_letters,
        "rules.proper_nouns": values.flag,
        "rules.dictionary_format": partial(choice, choices=FORMS),
        "output.dir": values.path_text,
        "output.shard_size": partial(whole, low=1, high=MAX_BOARDS),
        "output.keep": _RANGES.table,
        "output.words": values.flag,
    }


KEYS = tuple(_parsers(Path()))
_KEY_OF_FIELD = {field_of(key): key for key in KEYS}
# Likely guesses that are spelled nothing like the key.
_OTHER_NAMES = {"columns": "cols", "width": "cols", "height": "rows", "size": "rows"}
_OTHER_NAMES |= {"n": "count", "out": "dir", "folder": "dir", "wordlist": "dictionary"}


def parse_setting(path: Sequence[str], value: object, folder: Path) -> Setting:
    """Check one assignment, such as `boards.letters.E = 14`. Files are relative to `folder`."""
    key, deeper = known_key(path), path[2:]
    with about(".".join(path)):
        if not deeper:
            return Setting(key, None, _parsers(folder)[key](value))
        if key not in _ENTRIES or len(deeper) > 1:
            raise InputError(f"there is no such key. Set {key} itself.")
        return Setting(key, _ENTRIES[key].key(deeper[0]), _ENTRIES[key].value(value))


def known_key(path: Sequence[str]) -> str:
    key = ".".join(path[:2])
    if key not in KEYS:
        raise InputError(_unknown(path[:2]))
    return key


def key_of_keyword(keyword: str) -> str:
    """The key that a Python keyword argument stands for: "rules.min_length" for min_length."""
    known = [field for field, key in _KEY_OF_FIELD.items() if not key.startswith("output.")]
    if keyword in known:
        return _KEY_OF_FIELD[keyword]
    guess = values.nearest(_OTHER_NAMES.get(keyword, keyword), known)
    advice = f"Did you mean {guess}?" if guess else f"The settings are {', '.join(known)}."
    raise InputError(f"{keyword} is not a setting. {advice}")


def _unknown(path: Sequence[str]) -> str:
    section, name = path[0], path[-1]
    if list(path) == [section] and section in SECTIONS:
        return f"{section} must be a table. Begin it with the line [{section}]."
    tables = (*SECTIONS, "sweep", "variants")
    field = values.nearest(_OTHER_NAMES.get(name, name), _KEY_OF_FIELD)
    table = None if section in tables else values.nearest(section, tables)
    if table and (len(path) > 1 or name not in _KEY_OF_FIELD):
        advice = f"Did you mean the table [{table}]?"
    elif field:
        advice = f"Did you mean {_KEY_OF_FIELD[field]}?"
    elif section in SECTIONS:
        fields = (field_of(key) for key in KEYS if key.startswith(section))
        advice = f"[{section}] takes {', '.join(fields)}."
    else:
        advice = f"The tables are {', '.join(f'[{table}]' for table in tables)}."
    return f"unknown key {shown('.'.join(path))}. {advice}"
