"""Amounts as people say them, and the name that a mistyped one may mean."""

import difflib
from collections.abc import Iterable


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
