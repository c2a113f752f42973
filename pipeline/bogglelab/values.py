"""Parsers of single values as people write them. The caller adds the key to any error."""

import os
import re
from collections.abc import Iterable
from decimal import Decimal
from numbers import Integral, Real

from bogglelab.errors import InputError, error_context
from bogglelab.messages import nearest, one_of, quote_value

MAX_BOARDS = 10**13
MAX_INT64 = 2**63 - 1

_MULTIPLES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9, "t": 10**12}
_MULTIPLES |= {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_MAY_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_NUMBER = re.compile(
    r"""(?P<digits> [-+]? (?: [1-9]\d{0,2} (?: [,\s'’] \d{3} )+ | \d+ (?: _\d+ )* )
                    (?: \.\d+ )? (?: e[-+]?\d{1,4} )? )
        \s* (?P<multiple> [a-z]* )""",
    re.VERBOSE,
)


def preset(value: object, names: Iterable[str]) -> str | None:
    """Return the name that `value` spells, in any case, or None if it spells none."""
    spelled = value.strip().lower().replace("_", "-") if isinstance(value, str) else None
    return next((name for name in names if name.replace("_", "-") == spelled), None)


def choice(value: object, choices: Iterable[str]) -> str:
    """Return the choice that `value` spells, in any case. Refuse any other value."""
    if name := preset(value, choices):
        return name
    guess = nearest(value, choices) if isinstance(value, str) else None
    hint = f' Did you mean "{guess}"?' if guess else ""
    raise InputError(f"{quote_value(value)} is not a choice. Use {one_of(choices)}.{hint}")


def plain_text(value: object) -> str:
    """Return printable text without the spaces round it. Refuse any other value."""
    if not isinstance(value, str) or not value.isprintable():
        raise InputError(f"{quote_value(value)} is not plain text in quotes.")
    return value.strip()


def flag(value: object) -> bool:
    """Parse true or false."""
    spelled = str(value).strip().lower() if not isinstance(value, Integral | Real) else None
    if isinstance(value, bool) or spelled in ("true", "false"):
        return value is True or spelled == "true"
    raise InputError(f"{quote_value(value)} is not true or false.")


def number(value: object) -> Decimal:
    """Parse a number exactly as it is written: 12, 0.5, 1e6, "10M" or "1,000,000"."""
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
    raise InputError(f'{quote_value(value)} is not a number such as 12, 1e6, "10M" or "1,000,000".')


def whole_number(value: object, low: int, high: int) -> int:
    """Parse a whole number from `low` to `high`, inclusive."""
    exact = number(value)
    if exact < low:
        raise InputError(f"{quote_value(value)} is too small: use {low:,} or more.")
    if exact > high:
        raise InputError(f"{quote_value(value)} is too large: the limit is {high:,}.")
    if _MAY_BE_THOUSANDS.fullmatch(str(exact)):
        grouped = str(exact).replace(".", "")
        raise InputError(
            f"{quote_value(value)} could be read in two ways. For thousands, use {grouped}."
        )
    if exact != exact.to_integral_value():
        raise InputError(f"{quote_value(value)} is not a whole number.")
    return int(exact)


def weight(value: object) -> float:
    """Parse a tile's weight, which is zero or positive."""
    exact = number(value)
    if exact != 0 and not Decimal("1e-100") <= exact <= Decimal("1e100"):
        raise InputError(f"{quote_value(value)} is not a weight: use 0, or from 1e-100 to 1e100.")
    return abs(float(exact))


def path_text(value: object) -> str:
    """Return a path as text. Refuse one that is empty or holds a control character."""
    plain_text = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(plain_text, str) or not plain_text.strip():
        raise InputError(f"{quote_value(value)} is not a path. Give one, in quotes.")
    if re.search(r"[\x00-\x1f\ud800-\udfff]", plain_text):
        raise InputError(
            f"{quote_value(plain_text)} holds a control character. "
            "Write a path with / or in single quotes, where \\ is not an escape."
        )
    return plain_text


def bounds(value: object) -> tuple[float | None, float | None]:
    """Parse the ends of "80..150", "1.5..", "..5", or of one exact number."""
    if isinstance(value, str) and ".." in value and "..." not in value:
        ends: list[object] = [end.strip() or None for end in value.split("..", 1)]
    elif isinstance(value, list | tuple) and len(value) == 2:
        ends = list(value)
    else:
        ends = [value, value]
    try:
        low, high = (None if end is None else _end_of_range(end) for end in ends)
    except InputError:
        low = high = None
    if low is None and high is None:
        raise InputError(
            f'{quote_value(value)} is not a range such as "80..150", "1000.." or "..5".'
        )
    if low is not None and high is not None and low > high:
        raise InputError(f'{quote_value(value)} is an empty range. Did you mean "{high}..{low}"?')
    return low, high


def _end_of_range(value: object) -> float:
    """Parse a number, as an int if it is whole."""
    exact = number(value)
    is_fraction = exact != exact.to_integral_value() and 0 < exact < MAX_INT64
    if is_fraction and not _MAY_BE_THOUSANDS.fullmatch(str(exact)):
        return float(exact)
    return whole_number(value, 0, MAX_INT64)


_SECONDS = {"d": 86_400, "h": 3_600, "m": 60, "s": 1}
_PERIOD = (
    r"(\d+\.?\d*|\.\d+)\s*(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)\s*"
)


def duration_seconds(value: object) -> float:
    """Parse 90, "8h", "1h30m", or Slurm's "8:00:00" and "1-12:00:00", as seconds."""
    spelled = str(value).strip().lower()
    total = 0.0
    if clock := re.fullmatch(r"(?:(\d{1,4})-)?(\d{1,6}):([0-5]\d):([0-5]\d)", spelled):
        units = zip(clock.groups("0"), _SECONDS.values(), strict=True)
        total = sum(int(amount) * unit for amount, unit in units)
    else:
        spelled += "s" if re.fullmatch(r"[\d.]+", spelled) else ""
        if len(spelled) < 50 and re.fullmatch(f"(?:{_PERIOD})+", spelled):
            periods = re.findall(_PERIOD, spelled)
            total = sum(float(amount) * _SECONDS[unit[0]] for amount, unit in periods)
    if total <= 0:
        raise InputError(f"{quote_value(value)} is not a length of time such as 90s, 30m or 1h30m.")
    return total


def share(value: object) -> float:
    """Parse a number that may be written as a percentage: "2%" or 0.02."""
    text = str(value).strip()
    if text.endswith("%"):
        return float(number(text.removesuffix("%"))) / 100
    return float(number(text))


def precision_share(value: object) -> float:
    """Parse the half-width of an interval, as a share of its estimate."""
    text = str(value).strip().removeprefix("±")
    with error_context("precision"):
        wanted = share(text)
        if not 0.0001 <= wanted <= 1:
            raise InputError(f"{text} is out of range. Give 0.01% to 100%, as in 2% or 0.02.")
    return wanted


def one_or_many(value: object) -> list[object]:
    """Return the items of an argument that takes one value, several of them, or None."""
    if value is None:
        return []
    if hasattr(value, "to_pylist"):  # an Arrow array would give its own kind of scalars
        return list(value.to_pylist())
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return list(value)
    return [value]


def flattened(values: Iterable[object]) -> list[object]:
    """Gather arguments that may each be one value or several, as `odds("a", ["b", "c"])` has."""
    return [item for value in values for item in ([None] if value is None else one_or_many(value))]
