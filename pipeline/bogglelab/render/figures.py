"""Estimates as text, with no more digits than their intervals can bear."""

import math
from collections.abc import Iterable

from bogglelab.results.estimates import Estimate

UNKNOWN = "–"
RARE = 0.1  # the share below which odds say more than a percentage

_TINY = 0.001
_MOST_DECIMALS = 14
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_SCALES = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1, ""))


def number(value: float | None, decimals: int | None = None, *, signed: bool = False) -> str:
    """Format a number with thousands marks and, by default, up to two decimals."""
    if value is None or math.isnan(value):
        return UNKNOWN
    text = f"{value:{'+' if signed and value else ''},.{2 if decimals is None else decimals}f}"
    return (text.rstrip("0").rstrip(".") if decimals is None else text).replace("-", "−")


def significant(value: float | None, digits: int = 4) -> str:
    """Format a number of any size with so many significant digits, and no needless zeros."""
    if not value or math.isnan(value):
        return number(value)
    text = number(value, _decimals_for(value, digits))
    return text.rstrip("0").rstrip(".") if "." in text else text


def value_of(estimate: Estimate, *, signed: bool = False) -> str:
    """Format an estimate's value, with as many decimals as its margin can bear."""
    return number(estimate.value, _decimals(estimate), signed=signed)


def margin_of(estimate: Estimate) -> str:
    """Format an estimate's margin, such as "± 0.25", or nothing if there is no interval."""
    if math.isnan(estimate.margin):
        return ""
    return f"± {number(estimate.high - estimate.value, _decimals(estimate))}"


def value_and_margin(
    estimate: Estimate, *, is_share: bool = False, signed: bool = False
) -> tuple[str, str]:
    """Format an estimate and its margin, such as "12.94%" and "± 0.06"."""
    shown = _as_shown(estimate, is_share)
    return _with_unit(value_of(shown, signed=signed), is_share), margin_of(shown)


def plus_minus(estimate: Estimate, *, is_share: bool = False, signed: bool = False) -> str:
    """Format an estimate with its margin, such as "174.6 ± 0.3"."""
    return " ".join(value_and_margin(estimate, is_share=is_share, signed=signed)).rstrip()


def bounds(quantile: Estimate) -> str:
    """Format the interval of a quantile, either side of which may be open."""
    if quantile.margin == 0:
        return "± 0"
    low, high = map(number, quantile.ci95)
    if low == UNKNOWN:
        return UNKNOWN if high == UNKNOWN else f"at most {high}"
    return f"at least {low}" if high == UNKNOWN else f"{low} to {high}"


def percentage(share: Estimate) -> tuple[str, str]:
    """Format a share and its interval, such as "19.10%" and "19.02 to 19.17"."""
    percent = share.scaled(100)
    value, low, high = (
        number(part, None if part in (0, 100) else _decimals(percent)) for part in percent
    )
    return f"{value}%", f"{low} to {high}"


def value_and_interval(
    estimate: Estimate, *, is_share: bool, signed: bool = False, among: Iterable[Estimate] = ()
) -> tuple[str, str]:
    """A metric's mean or difference, and its interval: "13.02%" and "12.95 to 13.09".

    Figures that stand `among` others share the decimals of the least precise, so that they align.
    """
    if math.isnan(estimate.value):
        return UNKNOWN, ""
    own, *others = (_as_shown(each, is_share) for each in (estimate, *among))
    if (decimals := _decimals(own)) is not None:
        shared = min(n for each in (own, *others) if (n := _decimals(each)) is not None)
        needed = _decimals_for(own.value, 2) if own.value else _decimals_for(own.margin, 1)
        decimals = min(decimals, max(shared, needed))
    value, low, high = (number(part, decimals, signed=signed) for part in own)
    return _with_unit(value, is_share), "" if math.isnan(own.margin) else f"{low} to {high}"


def brief(estimate: Estimate, *, is_share: bool) -> str:
    """Format a mean alone, to three significant digits or as many as its interval can bear."""
    scaled = _as_shown(estimate, is_share)
    decimals = _decimals(scaled)
    shown = decimals and min(decimals, _decimals_for(scaled.value or 100, 3))
    return _with_unit(number(scaled.value, shown), is_share)


def chance(share: Estimate) -> tuple[str, str]:
    """Format a share as `percentage` does, or as odds where that would be mostly zeros."""
    if not 0 < share.value < _TINY:
        return percentage(share)
    return odds(share.value), f"{_one_in(share.high)} to {_one_in(share.low)}"


def effect(size: float) -> str:
    """Format an effect size with two significant digits."""
    return number(size, _decimals_for(size, 2) if 0 < abs(size) < 0.1 else 2, signed=True)


def odds(share: float) -> str:
    """Format a share as odds, such as "1 in 4,200", rounded to two digits."""
    return f"1 in {_one_in(share)}"


def _as_shown(estimate: Estimate, is_share: bool) -> Estimate:
    return estimate.scaled(100) if is_share else estimate


def _with_unit(text: str, is_share: bool) -> str:
    return f"{text}%" if is_share and text != UNKNOWN else text


def _one_in(share: float) -> str:
    boards = float(f"{1 / share:.2g}")
    if boards >= 1e15:
        digits, power = f"{boards:.1e}".split("e+")
        return f"{digits}×10{power.translate(_RAISED)}"
    size, suffix = next(scale for scale in _SCALES if boards >= scale[0])
    return number(boards / size) + suffix


def _decimals(estimate: Estimate) -> int | None:
    """How many decimals show two digits of the margin."""
    return _decimals_for(estimate.margin, 2) if estimate.margin > 0 else None


def _decimals_for(value: float, digits: int) -> int:
    """How many decimals show so many significant digits of a value that is not zero."""
    return min(max(digits - 1 - math.floor(math.log10(abs(value))), 0), _MOST_DECIMALS)
