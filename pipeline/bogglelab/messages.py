"""Amounts as people say them, and the name that a mistyped one may mean."""

import difflib
import json
import reprlib
from collections.abc import Iterable, Mapping


def nearest(name: str, known: Iterable[str]) -> str | None:
    matches = difflib.get_close_matches(name[:60].lower(), list(known), n=1)
    return matches[0] if matches else None


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 59.5:
        return f"{seconds:.1f} s" if seconds < 9.95 else f"{seconds:.0f} s"
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    if days:
        return f"{counted(days, 'day')} {hours} h"
    return f"{hours} h {minutes} min" if hours else f"{minutes} min {seconds} s"


def size(amount: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB", "TB", "PB"):  # noqa: B007 (used after the loop)
        if amount < 999.5:
            break
        amount /= 1000
    return f"{amount:.3g} {unit}"


def rate(boards_per_second: float) -> str:
    rounded = float(f"{boards_per_second:.3g}")
    return f"{rounded:,.0f} boards/s" if rounded >= 100 else f"{rounded:g} boards/s"


def progress_line(done: int, total: int, boards_per_second: float) -> str:
    # Rounded down, so that 100% means all.
    line = f"{done:,} of {counted(total, 'board')} ({100 * done // max(total, 1)}%)"
    if not boards_per_second:
        return line
    left = duration((total - done) / boards_per_second)
    return f"{line}, {rate(boards_per_second)}, {left} left"


_LONGEST_SHOWN = 60


def quote_value(value: object) -> str:
    """A value as a config would have it, cut short if it is long."""
    if isinstance(value, str | bool):
        plain_text = json.dumps(
            value, ensure_ascii=isinstance(value, str) and not value.isprintable()
        )
    elif isinstance(value, Mapping | list | tuple):
        plain_text = "a table" if isinstance(value, Mapping) else "a list"
        plain_text = plain_text if value else plain_text.replace("a ", "an empty ", 1)
    elif isinstance(value, int):
        plain_text = str(value) if value.bit_length() < 200 else "a huge number"
    else:
        plain_text = reprlib.repr(value) if isinstance(value, bytes) else str(value)
    return plain_text if len(plain_text) <= _LONGEST_SHOWN else plain_text[:_LONGEST_SHOWN] + "…"


def one_of(choices: Iterable[str]) -> str:
    *others, last = (f'"{choice}"' for choice in choices)
    return f"{', '.join(others)} or {last}" if others else last


def excerpt(text: object, width: int = 60) -> str:
    """A user's text in quotes, short and safe to print."""
    shown = str(text)
    shown = shown if len(shown) <= width else shown[: width - 1] + "…"
    return '"' + "".join(s if s.isprintable() else repr(s)[1:-1] for s in shown) + '"'


_NAMES_SHOWN = 24


def quote_names(names: Iterable[str]) -> str:
    """Quote names for a message, leaving out the end of a long list."""
    quoted = [f'"{name}"' for name in names]
    return ", ".join(quoted[:_NAMES_SHOWN] + ["…"] * (len(quoted) > _NAMES_SHOWN))
