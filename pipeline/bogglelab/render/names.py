"""Variants, settings and metrics in the words that a reader would use."""

import re
from collections.abc import Iterable, Mapping
from itertools import zip_longest

_ALTERNATIVES_SHOWN = 4
_CLAUSE_BREAK = re.compile(r"[;,] (?![^{]*})")  # but not inside a scoring table's braces

# For a swept column: what it is called, and how one of its values is said.
_SWEPT = {
    "variant": ("variant", "{}"),
    "dice": ("dice", "{} dice"),
    "letters": ("letters", "{} letters"),
    "rows": ("rows", "{} rows"),
    "cols": ("columns", "{} columns"),
    "dictionary": ("word list", "{} words"),
    "adjacency": ("adjacency", "{} adjacency"),
    "scoring": ("scoring", "{} scoring"),
    "min_length": ("minimum length", "{}+ letters"),
    "max_length": ("maximum length", "up to {} letters"),
    "bonuses_setting": ("bonuses", "bonuses {}"),
}
# The same for an entry of a table, whose column is such as letters_E. Its key replaces the *.
_SWEPT_ENTRIES = {
    "letters_": ("weight of *", "* weight {}"),
    "bag_": ("count of *", "{} × *"),
    "dice_": ("die *", "* as {}"),
    "letter_values_": ("value of *", "* worth {}"),
    "scoring_": ("points for * letters", "{} points for * letters"),
    "length_multiplier_": ("multiplier for * letters", "×{} for * letters"),
}
_IDIOMS = {"none adjacency": "any order", "wrap = true": "wrapped", "wrap = false": "not wrapped"}

_COMPARISON = re.compile(r"\s*(\w+)\s*([<>]=?|==)\s*([0-9][0-9_]*)\s*")
_AMOUNTS = {"<": "under {}", "<=": "at most {}", ">": "over {}", ">=": "{} or more", "==": "{}"}
_COUNTED = {
    "score": "{} points",
    "word_count": "{} words",
    "longest_length": "a longest word of {} letters",
    "cells_used": "{} cells in use",
    "best_points": "a best word of {} points",
}


def and_joined(parts: Iterable[str]) -> str:
    """Such as "a, b and c"."""
    *others, last = parts
    return f"{', '.join(others)} and {last}" if others else last


def key_name(column: str) -> str:
    """Say a swept column's name: "minimum length" for min_length."""
    return _wording(column)[0]


def value_text(value: object) -> str:
    """Write a swept value as a config would."""
    if isinstance(value, bool):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def readable_settings(settings: Mapping[str, object]) -> str:
    """Say swept values: "new dice, 4+ letters". The key "variant" holds a name of the user's."""
    phrases = []
    for column, value in settings.items():
        before, _, after = _wording(column)[1].partition("{}")
        phrase = before + value_text(value) + after
        phrases.append(_IDIOMS.get(phrase, phrase))
    return ", ".join(phrases)


def readable_condition(text: str) -> str | None:
    """Say what the boards of a simple condition have: "under 30 words". None for any other."""
    joint = " and " if " and " in text else " or "
    phrases = []
    for part in text.split(joint):
        found = _COMPARISON.fullmatch(part)
        if not found or found[1] not in _COUNTED:
            return None
        form, amount = _COUNTED[found[1]], _AMOUNTS[found[2]].format(f"{int(found[3]):,}")
        phrases.append((form.replace("longest ", "") if ">" in found[2] else form).format(amount))
    return joint.join(phrases)


def joint_description(descriptions: Iterable[str]) -> str:
    """Describe several variants in one line: "4×4 new dice; us or uk words, 3+ letters, …"."""
    clauses = map(_CLAUSE_BREAK.split, descriptions)
    boards, *rules = (_either(alternatives) for alternatives in zip_longest(*clauses))
    return f"{boards}; {', '.join(rules)}" if rules else boards


def _wording(column: str) -> tuple[str, ...]:
    for prefix, forms in _SWEPT_ENTRIES.items():
        if column.startswith(prefix):
            return tuple(form.replace("*", column.removeprefix(prefix)) for form in forms)
    name = column.replace("_", " ")
    return _SWEPT.get(column, (name, name + " = {}"))


def _either(phrases: Iterable[str | None]) -> str:
    """Join phrases with "or", saying a shared first or last word once: "us or uk words"."""
    distinct = [phrase.split(" ") for phrase in dict.fromkeys(phrases) if phrase]
    shared = ["", ""]
    for end in (0, -1):
        if all(len(words) > 1 and words[end] == distinct[0][end] for words in distinct):
            shared[end] = distinct[0][end]
            for words in distinct:
                del words[end]
    choices = [" ".join(words) for words in distinct]
    if len(choices) > _ALTERNATIVES_SHOWN:
        choices = [choices[0], "…", choices[-1]]
    return f"{shared[0]} {' or '.join(choices)} {shared[1]}".strip()
