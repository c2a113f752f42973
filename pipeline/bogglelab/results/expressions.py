"""Metrics and conditions over a board's columns. They are parsed, and never run as code."""

import ast
import math
import warnings
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.errors import InputError
from bogglelab.messages import nearest

MAX_EXPRESSION_LENGTH = 500
_LARGEST = 1e100  # beyond which a value counts as none, so that sums of squares stay finite

Values = NDArray[Any]
Numbers = Callable[[str], Values]  # gives a column by its name

_ARITHMETIC: dict[type, np.ufunc] = {
    **{ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Pow: np.power},
    **{ast.Div: np.divide, ast.FloorDiv: np.floor_divide, ast.Mod: np.remainder},
}
_COMPARISONS: dict[type, np.ufunc] = {
    **{ast.Lt: np.less, ast.LtE: np.less_equal, ast.Eq: np.equal},
    **{ast.Gt: np.greater, ast.GtE: np.greater_equal, ast.NotEq: np.not_equal},
}
_ALLOWED = "Use numbers, columns, + - * / // % **, comparisons, and, or and not."


@dataclass(frozen=True)
class Expression:
    """A number for each board, such as `common_count / word_count`. True is 1.

    Two are equal if they differ only in spacing and in needless brackets.
    """

    text: str  # in a standard form
    written: str = field(compare=False)
    tree: ast.expr = field(compare=False, repr=False)

    @classmethod
    def parse(cls, written: object) -> "Expression":
        if not isinstance(written, str) or not written.strip():
            raise InputError('give an expression in quotes, such as "word_count < 30".')
        written = " ".join(written.split())
        if len(written) > MAX_EXPRESSION_LENGTH:
            raise InputError(f"an expression has at most {MAX_EXPRESSION_LENGTH} characters.")
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(written, mode="eval").body
            _check(tree, written)
            return cls(ast.unparse(tree), written, tree)
        except SyntaxError as error:
            place = min((error.offset or 1 + len(written)) - 1, len(written))
            hint = "Write == to compare." if written[place : place + 1] == "=" else _ALLOWED
            raise _mistake(written, place, "this cannot be read", hint) from None
        except InputError:
            raise
        except (ValueError, RecursionError, MemoryError):
            raise _mistake(written, 0, "this cannot be read", _ALLOWED) from None

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name.id for name in self._names()))

    @property
    def is_condition(self) -> bool:
        """Whether it gives only 0 and 1, so that its mean is a share."""
        is_negation = isinstance(self.tree, ast.UnaryOp) and isinstance(self.tree.op, ast.Not)
        return is_negation or isinstance(self.tree, ast.Compare | ast.BoolOp)

    def over(self, numeric: Collection[str]) -> "Expression":
        """Itself, once it is known to use only those columns."""
        for name in self._names():
            if name.id not in numeric:
                problem = f"{name.id} is not a column of numbers"
                raise _mistake(
                    self.written, _place(name, self.written), problem, _instead(name.id, numeric)
                )
        return self

    def evaluate(self, numbers: Numbers, count: int) -> Values:
        """Its value on `count` boards: booleans, integers, or floats with NaN where it has none.

        As in Python, `and` and `or` look at their right side only where they must.
        """
        with np.errstate(all="ignore"):
            return np.broadcast_to(_value(self.tree, numbers), count)

    def _names(self) -> list[ast.Name]:
        names = (node for node in ast.walk(self.tree) if isinstance(node, ast.Name))
        return sorted(names, key=lambda name: name.col_offset)

    def __str__(self) -> str:
        return self.written


class Range(NamedTuple):
    """Inclusive bounds on one column. None leaves that side open."""

    column: str
    low: int | None
    high: int | None

    def __str__(self) -> str:
        low, high = ("" if bound is None else bound for bound in (self.low, self.high))
        return f"{self.column}={low}..{high}"


@dataclass(frozen=True)
class Condition:
    """Which boards are wanted: those within every range that meet every condition."""

    ranges: tuple[Range, ...] = ()
    conditions: tuple[Expression, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        used = (name for condition in self.conditions for name in condition.columns)
        return tuple(dict.fromkeys([*(bounds.column for bounds in self.ranges), *used]))

    def over(self, numeric: Collection[str]) -> "Condition":
        """Itself, once it is known to use only those columns. A range may name one in any case."""
        ranges = (r._replace(column=numeric_name(r.column, numeric)) for r in self.ranges)
        in_order = tuple(sorted(ranges, key=lambda bounds: bounds.column))
        return Condition(in_order, tuple(condition.over(numeric) for condition in self.conditions))

    def mask(self, numbers: Numbers, count: int) -> NDArray[np.bool_]:
        kept = np.ones(count, np.bool_)
        for column, low, high in self.ranges:
            if low is not None:
                kept &= numbers(column) >= low
            if high is not None:
                kept &= numbers(column) <= high
        for condition in self.conditions:
            kept &= np.abs(condition.evaluate(numbers, count)) > 0  # which NaN is not
        return kept

    def __bool__(self) -> bool:
        return bool(self.ranges or self.conditions)

    def __str__(self) -> str:
        return " and ".join([*map(str, self.ranges), *self.condition_texts])

    @property
    def condition_texts(self) -> list[str]:
        """The conditions, with brackets where joining them by "and" would change an `or`."""
        is_alone = len(self.ranges) + len(self.conditions) == 1
        return [f"({c})" if " or " in c.text and not is_alone else str(c) for c in self.conditions]


def numeric_name(name: object, numeric: Collection[str]) -> str:
    """The numeric column that `name` means, in any case."""
    written = str(name).strip()
    if found := [column for column in numeric if column.lower() == written.lower()]:
        return written if written in found else found[0]
    raise InputError(f'"{written[:60]}" is not a column of numbers. {_instead(written, numeric)}')


def _instead(name: str, numeric: Collection[str]) -> str:
    guess = nearest(name, numeric)
    listed = ", ".join(numeric).replace(
        ", ".join(f"words_{n}" for n in range(1, 10)), "words_1 to words_9"
    )
    return f"Use {listed}." + (f" Did you mean {guess}?" if guess else "")


def _mistake(written: str, place: int, problem: str, advice: str) -> InputError:
    return InputError(f"in `{written}`, at character {place + 1}: {problem}. {advice}")


def _place(node: ast.expr, written: str) -> int:
    return len(written.encode()[: node.col_offset].decode())


def _check(tree: ast.expr, written: str) -> None:
    for node in ast.walk(tree):
        match node:
            case ast.Constant(value=int(number) | float(number)) if abs(number) <= _LARGEST:
                pass
            case ast.BinOp(op=op) if type(op) in _ARITHMETIC:
                pass
            case ast.Compare(ops=ops) if all(type(op) in _COMPARISONS for op in ops):
                pass
            case ast.Name() | ast.BoolOp() | ast.UnaryOp(op=ast.Not() | ast.USub() | ast.UAdd()):
                pass
            case ast.expr():
                problem = f"`{ast.get_source_segment(written, node)}` is not allowed"
                raise _mistake(written, _place(node, written), problem, _ALLOWED)


def _value(node: ast.expr, numbers: Numbers) -> Any:
    match node:
        case ast.Name(id=name):
            return numbers(name)
        case ast.Constant(value=int(number) | float(number)):
            is_exact = isinstance(number, int) and number < 2**63
            return np.int64(number) if is_exact else np.float64(number)
        case ast.BinOp(left=left, op=op, right=right):
            a, b = _value(left, numbers), _value(right, numbers)
            result = _ARITHMETIC[type(op)](a, b, dtype=np.float64)  # integers could overflow
            return _undefined_with(np.where(abs(result) > _LARGEST, math.nan, result), a, b)
        case ast.UnaryOp(op=op, operand=operand):
            a = _value(operand, numbers)
            if isinstance(op, ast.Not):
                return _undefined_with(a == 0, a)
            return a * (-1.0 if isinstance(op, ast.USub) else 1.0)
        case ast.Compare(left=left, ops=ops, comparators=others):
            sides = pairwise(_value(side, numbers) for side in [left, *others])
            pairs = zip(ops, sides, strict=True)
            return reduce(
                _both, (_undefined_with(_COMPARISONS[type(op)](*ab), *ab) for op, ab in pairs)
            )
    assert isinstance(node, ast.BoolOp)
    parts = (_value(part, numbers) for part in node.values)
    truths = (a if a.dtype == bool else _undefined_with(a != 0, a) for a in parts)
    return reduce(_both if isinstance(node.op, ast.And) else _either, truths)


def _undefined_with(result: Any, *operands: Any) -> Any:
    """The result, but NaN wherever an operand is."""
    for operand in operands:
        if operand.dtype.kind == "f" and (undefined := np.isnan(operand)).any():
            result = np.where(undefined, math.nan, result)
    return result


def _both(a: Any, b: Any) -> Any:
    return a & b if a.dtype == b.dtype == bool else np.where(a == 1, b, a)


def _either(a: Any, b: Any) -> Any:
    return a | b if a.dtype == b.dtype == bool else np.where(a == 0, b, a)
