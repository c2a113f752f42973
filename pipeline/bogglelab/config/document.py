"""A config's TOML text, as plain dicts."""

import os
import re
import tomllib
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

from bogglelab.config.keys import KEYS
from bogglelab.errors import InputError, error_context
from bogglelab.messages import quote_value
from bogglelab.readers.text import read_text
from bogglelab.values import path_text

Config = Path | Mapping[str, object] | None

MAX_CONFIG_BYTES = 1 << 20

_TABLES = [name.split(".") for name, key in KEYS.items() if key.entries and "." in name]
_UNREADABLE = (ValueError, ArithmeticError, RecursionError)  # the last two: 1e999…, [[[[…
# Text copied from a web page has no-break spaces, which TOML allows only inside quotes.
_PASTED_SPACES = re.compile(r"""(?P<quoted>"[^"\n]*"|'[^'\n]*')|[\xa0\u202f\u3000]""")
_HINTS = {
    "^```": "Remove this line, which is Markdown.",
    "[“”‘’]": 'Use straight quotes ("), not curly ones.',
    r'"[^"]*\\': "Write a path with / or in single quotes, where \\ is not an escape.",
    r"=\s*(True|False|TRUE|FALSE)\b": "Write true and false in small letters.",
    r"=\s*\d[\d,. ]*[,. ]\d{3}\b": "Write thousands as 1_000_000.",
    r"=\s*(?!true|false)[\w.~/]*[^\W\d][^=\"']*$": "Put the value in quotes.",
    r"^\s*\w+\s*:": "Write key = value: a config is TOML.",
    r"^\s*(;|//)": "Begin a comment with #.",
}


def read_document(path: Path) -> dict[str, Any]:
    """Read a TOML file. A syntax error is explained in terms of its likely cause."""
    text = read_text(path, limit=MAX_CONFIG_BYTES, what="config")
    text = _PASTED_SPACES.sub(lambda found: found["quoted"] or " ", text)
    try:
        document = _loads(text)
    except _UNREADABLE as error:
        raise InputError(_syntax_message(path, text, error)) from None
    if isinstance(variants := document.get("variants"), dict):
        with error_context(str(path)):
            _spell_out_entries(variants, text)
    return document


def parse_value(text: str) -> object:
    """Parse what follows `--set KEY=`: a TOML value, or else the text itself."""
    try:
        document = _loads(f"value = {text}")
    except _UNREADABLE:
        return text
    is_plain = isinstance(document["value"], str | int | Decimal | list | dict)  # not a date
    return document["value"] if is_plain and len(document) == 1 else text


def _loads(text: str) -> dict[str, Any]:
    # Decimal keeps the digits as written, so that 100.000 is not silently a hundred.
    return tomllib.loads(text, parse_float=Decimal)


def _syntax_message(path: Path, text: str, error: BaseException) -> str:
    found = re.fullmatch(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", str(error))
    if not found:
        return f"{path}: a value is too large or too deeply nested to be a setting."
    lines = text.rstrip("\n").split("\n")
    number = min(int(found[2] or len(lines)), len(lines))
    line = lines[number - 1].strip()[:100]
    hint = next((hint for sign, hint in _HINTS.items() if re.search(sign, line)), "")
    if found[1].startswith("Cannot"):
        hint = "Give each key and each table once."
    quoted = line if line.isprintable() else ascii(line)
    return f"{path}, line {number}: `{quoted}` is not valid TOML. {hint or found[1] + '.'}"


def _spell_out_entries(variants: dict[str, Any], text: str) -> None:
    """Turn a variant's `boards.letters.E = 14` into `"letters.E" = 14`.

    tomllib reads it just as `boards.letters = {E = 14}`, which replaces the whole table.
    """
    tables = [
        (name, section, field)
        for name, variant in variants.items()
        for section, field in _TABLES
        if isinstance(variant, dict)
        and isinstance(variant.get(section), dict)
        and isinstance(variant[section].get(field), dict)
    ]
    if not tables:
        return
    import tomlkit  # keeps the spelling, but is slow
    from tomlkit.items import InlineTable, Table

    try:
        spelled: Any = tomlkit.parse(text)["variants"]
        written = [spelled[name][section][field] for name, section, field in tables]
    except (tomlkit.exceptions.TOMLKitError, *_UNREADABLE) as error:
        raise InputError(f"Write each variant in one [variants.NAME] table ({error}).") from None
    for (name, section, field), table in zip(tables, written, strict=True):
        has_header = isinstance(table, Table) and not table.is_super_table()
        if not (has_header or isinstance(table, InlineTable)):
            entries = variants[name][section].pop(field)
            variants[name][section] |= {f"{field}.{key}": value for key, value in entries.items()}


def as_config(config: object) -> Config:
    """Check that a user's config is a path, a dict or None, and expand a path's `~`."""
    if config is None or isinstance(config, Mapping):
        return config
    if not isinstance(config, str | os.PathLike):
        raise InputError(f"A config is a path or a dict, not {quote_value(config)}.")
    with error_context("config"):
        return Path(os.path.expanduser(path_text(config)))  # noqa: PTH111 (raises on ~nobody)
