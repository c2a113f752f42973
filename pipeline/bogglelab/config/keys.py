"""Every key of a config, gathered from where each is declared, and advice on unknown ones."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bogglelab.config import layout_keys, output_keys, rule_keys, source_keys, tag_keys, word_keys
from bogglelab.config.draft import Key, Named, Setting
from bogglelab.errors import InputError, error_context
from bogglelab.messages import nearest, quote_value

SECTIONS = ("boards", "rules", "tags", "metrics", "output")

KEYS: dict[str, Key[Any]] = {
    key.name: key
    for module in (source_keys, layout_keys, word_keys, rule_keys, tag_keys, output_keys)
    for key in vars(module).values()
    if isinstance(key, Key)
}

# Likely guesses that are spelled nothing like the key.
_OTHER_NAMES = {"columns": "cols", "width": "cols", "height": "rows", "size": "rows"}
_OTHER_NAMES |= {"n": "count", "out": "dir", "folder": "dir", "wordlist": "dictionary"}


def parse_setting(path: Sequence[str], value: object, folder: Path) -> Setting:
    """Check one assignment, such as `boards.letters.E = 14`. Files are relative to `folder`."""
    key = known_key(path)
    deeper = path[key.name.count(".") + 1 :]
    with error_context(".".join(path)):
        if key is tag_keys.TAGS and deeper:
            return tag_keys.tag_setting(deeper, value, folder)
        if key is output_keys.METRICS:
            return output_keys.metric_setting(deeper, value)
        if not deeper:
            name = None
            if isinstance(value, Named):
                name, value = value.name, value.value
            parsed = key.read(value, folder) if key.names_files else key.read(value)
            return Setting(key, None, parsed, name)
        if key.entries is None or len(deeper) > 1:
            raise InputError(f"there is no such key. Set {key} itself.")
        return Setting(key, key.entries.key(deeper[0]), key.entries.value(value))


def known_key(path: Sequence[str]) -> Key[Any]:
    """Return the key that a dotted path starts with. Refuse an unknown one, with advice."""
    if path[1:] and (key := KEYS.get(".".join(path[:2])) or KEYS.get(path[0])):
        return key
    raise InputError(_unknown(path[:2]))


def key_of_keyword(keyword: str) -> str:
    """Return the key that a Python keyword stands for: "rules.min_length" for min_length."""
    known = {key.field: name for name, key in KEYS.items() if key is not output_keys.DIR}
    if keyword in known:
        return known[keyword]
    guess = nearest(_OTHER_NAMES.get(keyword, keyword), known)
    advice = f"Did you mean {guess}?" if guess else f"The settings are {', '.join(known)}."
    raise InputError(f"{keyword} is not a setting. {advice}")


def _unknown(path: Sequence[str]) -> str:
    section, name = path[0], path[-1]
    if list(path) == [section] and section in SECTIONS:
        return f"{section} must be a table. Begin it with the line [{section}]."
    tables, by_field = (*SECTIONS, "sweep", "variants"), {key.field: key for key in KEYS.values()}
    field = nearest(_OTHER_NAMES.get(name, name), by_field)
    table = None if section in tables else nearest(section, tables)
    if table and (len(path) > 1 or name not in by_field):
        advice = f"Did you mean the table [{table}]?"
    elif field:
        advice = f"Did you mean {by_field[field]}?"
    elif section in SECTIONS:
        fields = (key.field for key in KEYS.values() if key.name.startswith(section))
        advice = f"[{section}] takes {', '.join(fields)}."
    else:
        advice = f"The tables are {', '.join(f'[{table}]' for table in tables)}."
    return f"unknown key {quote_value('.'.join(path))}. {advice}"
