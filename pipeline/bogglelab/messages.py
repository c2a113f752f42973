"""Helpers for the text of errors and notes: amounts, quoted values and likely typos."""

import difflib
import json
import re
import reprlib
import shlex
import subprocess
import sys
from collections.abc import Iterable, Mapping
from typing import NamedTuple


def nearest(name: str, known: Iterable[str]) -> str | None:
    """Return the known name that a mistyped one most likely means, if any is close."""
    matches = difflib.get_close_matches(name[:60].lower(), list(known), n=1)
    return matches[0] if matches else None


def counted(number: int, noun: str, plural: str = "") -> str:
    """Format a number with its noun, as in "1 board" and "2,000 boards"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {plural or noun + 's'}"


def duration(seconds: float) -> str:
    """Format a length of time, as in "2.5 s" and "1 h 30 min"."""
    if seconds < 59.5:
        return f"{seconds:.1f} s" if seconds < 9.95 else f"{seconds:.0f} s"
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    if days:
        return f"{counted(days, 'day')} {hours} h"
    return f"{hours} h {minutes} min" if hours else f"{minutes} min {seconds} s"


def size(amount: float) -> str:
    """Format a number of bytes, as in "23 GB"."""
    for unit in ("bytes", "kB", "MB", "GB", "TB", "PB"):  # noqa: B007 (used after the loop)
        if amount < 999.5:
            break
        amount /= 1000
    return f"{amount:.3g} {unit}"


def rate(boards_per_second: float) -> str:
    """Format a speed to three digits, as in "570,000 boards/s"."""
    rounded = float(f"{boards_per_second:.3g}")
    return f"{rounded:,.0f} boards/s" if rounded >= 100 else f"{rounded:g} boards/s"


def mean_text(mean: float, *, is_share: bool) -> str:
    """Format a mean to four digits, as a percentage if it is a share."""
    return f"{100 * mean:.4g}%" if is_share else f"{mean:.4g}"


_LONGEST_SHOWN = 60


def quote_value(value: object) -> str:
    """Format a value as a config would have it, cut short if it is long."""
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
    """Quote choices and join them, as in `"a", "b" or "c"`."""
    *others, last = (f'"{choice}"' for choice in choices)
    return f"{', '.join(others)} or {last}" if others else last


def excerpt(text: object, width: int = 60) -> str:
    """Quote a user's text, cut short and with its control characters escaped."""
    shown = str(text)
    shown = shown if len(shown) <= width else shown[: width - 1] + "…"
    return '"' + "".join(s if s.isprintable() else repr(s)[1:-1] for s in shown) + '"'


def command_line(*words: str) -> str:
    """Join the words of a command, quoted so that it can be pasted into this system's shell."""
    if sys.platform == "win32":
        return " ".join(map(_quote_for_windows, words))
    return shlex.join(words)


def _quote_for_windows(word: str) -> str:
    if re.fullmatch(r"[\w.:/\\=-]+", word):
        return word
    # list2cmdline quotes only a word with a space, but a shell also acts on & and >.
    return subprocess.list2cmdline([f" {word}"]).replace(" ", "", 1)


_NAMES_SHOWN = 24


def quote_names(names: Iterable[str]) -> str:
    """Quote names for a message, leaving out the end of a long list."""
    quoted = [f'"{name}"' for name in names]
    if len(quoted) > _NAMES_SHOWN:
        quoted[_NAMES_SHOWN:] = ["…"]
    return ", ".join(quoted)


_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def escape_control_characters(text: str) -> str:
    """Escape the control characters in users' text, so that a terminal does not obey them."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


class Phrase(NamedTuple):
    """A setting in words, such as "us words". Its parts stay apart, to be merged."""

    value: str
    before: str = ""
    after: str = ""

    def __str__(self) -> str:
        return " ".join(part for part in (self.before, self.value, self.after) if part)


def describe(phrases: Iterable[Phrase]) -> str:
    """Join the phrase for some boards and those for their rules into one line."""
    boards, *rules = map(str, phrases)
    return f"{boards}; {', '.join(rules)}" if rules else boards
