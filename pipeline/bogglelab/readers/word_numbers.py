"""A column of a word list as numbers. Nothing is guessed, since each becomes part of a result."""

import math
import re
from collections.abc import Sequence

from bogglelab.messages import excerpt

_TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_MISSING = ("", "none", "nan", "na", "n/a", "null", "nat")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


class NoNumberError(ValueError):
    """A cell is not a number. The message ends a sentence about that cell."""

    def __init__(self, position: int, problem: str) -> None:
        super().__init__(problem)
        self.position = position


def as_numbers(cells: Sequence[str]) -> list[float]:
    """Convert cells that are numbers, with a decimal point or comma, or else true and false."""
    with_commas = [text for text in cells if "," in text]
    has_decimal_commas = not all(map(_GROUPED.fullmatch, with_commas))
    shows_groups = any("." in text or text.count(",") > 1 for text in cells)
    if with_commas and not has_decimal_commas and not shows_groups:
        problem = f"is {excerpt(with_commas[0])}, whose comma may mark decimals or thousands"
        raise NoNumberError(cells.index(with_commas[0]), f"{problem}. Write it without a comma.")
    numbers = []
    for position, text in enumerate(cells):
        number = _number(text.strip("<> ").lower(), has_decimal_commas)
        if not math.isfinite(number):
            if text.strip("<> ").lower() in _MISSING:
                raise NoNumberError(position, "is missing. Give it one, or remove the word.")
            raise NoNumberError(position, f"is {excerpt(text)}, which is not a finite number.")
        numbers.append(number)
    return numbers


def _number(text: str, has_decimal_commas: bool) -> float:
    if has_decimal_commas and "." in text:
        return math.nan
    try:
        return float(text.replace(",", "." if has_decimal_commas else ""))
    except ValueError:
        return _TRUTHS.get(text, math.nan)
