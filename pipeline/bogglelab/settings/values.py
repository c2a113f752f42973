"""Single values as people write them. A message here continues a sentence about its key."""

import json
import os
import re
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from numbers import Integral, Real

from bogglelab.errors import InputError
from bogglelab.wording import nearest

MAX_BOARDS = 10**13
MAX_INT64 = 2**63 - 1

_LONGEST_SHOWN = 60
_MULTIPLES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9, "t": 10**12}
_MULTIPLES |= {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_NUMBER = re.compile(
    r"""(?P<digits> [-+]? (?: [1-9]\d{0,2} (?: [,\s'’] \d{3} )+ | \d+ (?: _\d+ )* )
                    (?: \.\d+ )? (?: e[-+]?\d{1,4} )? )
        \s* (?P<multiple> [a-z]* )""",
    re.VERBOSE,
)


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Say which file, variant or key any InputError inside is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}" if subject else str(error)) from None


def shown(value: object) -> str:
    """A value as a config would have it, cut short if it is long."""
    if isinstance(value, str | bool):
        text = json.dumps(value, ensure_ascii=isinstance(value, str) and not value.isprintable())
    elif isinstance(value, Mapping | list | tuple):
        text = "a table" if isinstance(value, Mapping) else "a list"
        text = text if value else text.replace("a ", "an empty ", 1)
    elif isinstance(value, int):
        text = str(value) if value.bit_length() < 200 else "a huge number"
    else:
        text = reprlib.repr(value) if isinstance(value, bytes) else str(value)
    return text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "…"


def one_of(choices: Iterable[str]) -> str:
    *others, last = (f'"{choice}"' for choice in choices)
    return f"{', '.join(others)} or {last}" if others else last


def preset(value: object, names: Iterable[str]) -> str | None:
    """The name that `value` spells, in any case, if it spells one."""
    spelled = value.strip().lower().replace("_", "-") if isinstance(value, str) else None
    return next((name for name in names if name.replace("_", "-") == spelled), None)


def choice(value: object, choices: Iterable[str]) -> str:
    if name := preset(value, choices):
        return name
    guess = nearest(value, choices) if isinstance(value, str) else None
    hint = f' Did you mean "{guess}"?' if guess else ""
    raise InputError(f"{shown(value)} is not a choice. Use {one_of(choices)}.{hint}")


def text(value: object) -> str:
    if not isinstance(value, str) or not value.isprintable():
        raise InputError(f"{shown(value)} is not plain text in quotes.")
    return value.strip()


def flag(value: object) -> bool:
    spelled = str(value).strip().lower() if not isinstance(value, Integral | Real) else None
    if isinstance(value, bool) or spelled in ("true", "false"):
        return value is True or spelled == "true"
    raise InputError(f"{shown(value)} is not true or false.")


def number(value: object) -> Decimal:
    """Exactly the number written: 12, 0.5, 1e6, "10M" or "1,000,000"."""
    if isinstance(value, str):
        match = _NUMBER.fullmatch(value.strip().lower())
        if match and match["multiple"] in _MULTIPLES:
            digits = Decimal(re.sub(r"[,\s'’_]", "", match["digits"]))
            multiple = match["multiple"]
            return (digits * _MULTIPLES[multiple]).normalize() if multiple else digits
    elif isinstance(value, Integral) and not isinstance(value, bool):
        return Decimal(int(value))
    elif isinstance(value, Real | Decimal) and not isinstance(value, bool):
        exact = value if isinstance(value, Decimal) else Decimal(repr(float(value)))
        if exact.is_finite():
            return exact
    raise InputError(f'{shown(value)} is not a number such as 12, 1e6, "10M" or "1,000,000".')


def whole(value: object, low: int, high: int) -> int:
    exact = number(value)
    if exact < low:
        raise InputError(f"{shown(value)} is too small: use {low:,} or more.")
    if exact > high:
        raise InputError(f"{shown(value)} is too large: the limit is {high:,}.")
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", str(exact)):
        grouped = str(exact).replace(".", "")
        raise InputError(f"{shown(value)} could be read in two ways. For thousands, use {grouped}.")
    if exact != exact.to_integral_value():
        raise InputError(f"{shown(value)} is not a whole number.")
    return int(exact)


def weight(value: object) -> float:
    exact = number(value)
    if exact != 0 and not Decimal("1e-100") <= exact <= Decimal("1e100"):
        raise InputError(f"{shown(value)} is not a weight: use 0, or from 1e-100 to 1e100.")
    return abs(float(exact))


def path_text(value: object) -> str:
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"{shown(value)} is not a path. Give one, in quotes.")
    if re.search(r"[\x00-\x1f\ud800-\udfff]", text):
        raise InputError(
            f"{shown(text)} holds a control character. "
            "Write a path with / or in single quotes, where \\ is not an escape."
        )
    return text


def bounds(value: object) -> tuple[int | None, int | None]:
    """The ends of "80..150", "1000..", "..5", or of one exact number."""
    if isinstance(value, str) and ".." in value:
        ends: list[object] = [end.strip() or None for end in value.split("..", 1)]
    elif isinstance(value, list | tuple) and len(value) == 2:
        ends = list(value)
    else:
        ends = [value, value]
    try:
        low, high = (None if end is None else whole(end, 0, MAX_INT64) for end in ends)
    except InputError:
        low = high = None
    if low is None and high is None:
        raise InputError(f'{shown(value)} is not a range such as "80..150", "1000.." or "..5".')
    if low is not None and high is not None and low > high:
        raise InputError(f'{shown(value)} is an empty range. Did you mean "{high}..{low}"?')
    return low, high
