"""Arithmetic over a board's columns or a word's properties. It is parsed, and never run as code."""

import ast
import math
import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bogglelab.errors import InputError, error_context
from bogglelab.messages import nearest

MAX_EXPRESSION_LENGTH = 500
MAX_EXPANDED_LENGTH = 5_000  # with the metrics that it names written out
_LARGEST = 1e100  # beyond which a value counts as none, so that sums of squares stay finite

Values = NDArray[Any]
Numbers = Callable[[str], Values]  # gives a column by its name

_ARITHMETIC: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Pow: np.power,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.remainder,
}
_COMPARISONS: dict[type, np.ufunc] = {
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Eq: np.equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.NotEq: np.not_equal,
}
_FUNCTIONS: dict[str, np.ufunc] = {
    "min": np.minimum,
    "max": np.maximum,
    "abs": np.absolute,
    "log": np.log,
    "exp": np.exp,
    "sqrt": np.sqrt,
}
_ALLOWED = (
    "Use numbers, columns, + - * / // % **, comparisons, and, or, not, `a if condition else b`, "
    f"and the functions {', '.join(_FUNCTIONS)}."
)


@dataclass(frozen=True)
class Expression:
    """A number for each board, such as `common_count / word_count`. True is 1.

    Two are equal if they differ only in spacing and in needless brackets.
    """

    text: str  # in a standard form
    written: str = field(compare=False)
    tree: ast.expr = field(compare=False, repr=False)

    @classmethod
    def parse(cls, written: object, limit: int = MAX_EXPRESSION_LENGTH) -> "Expression":
        if not isinstance(written, str) or not written.strip():
            raise InputError('give an expression in quotes, such as "word_count < 30".')
        written = " ".join(written.split())
        if len(written) > limit:
            raise InputError(f"an expression has at most {limit:,} characters.")
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(written, mode="eval").body
            _check(tree, written)
            _restore_names(tree, written)
            return cls(ast.unparse(tree), written, tree)
        except SyntaxError as error:
            place = min((error.offset or 1 + len(written)) - 1, len(written))
            hint = "Write == to compare." if written[place : place + 1] == "=" else _ALLOWED
            raise _mistake(written, place, "this cannot be read", hint) from None
        except InputError:
            raise
        except (ValueError, RecursionError, MemoryError):
            raise _mistake(written, 0, "this cannot be read", _ALLOWED) from None

    @classmethod
    def of_column(cls, name: str) -> "Expression":
        """Return the expression that is one column, whose name may be any text."""
        return cls(name, name, ast.Name(name, col_offset=0, end_col_offset=len(name.encode())))

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name.id for name in self._names()))

    @property
    def is_condition(self) -> bool:
        """Whether it gives only 0 and 1, so that its mean is a share."""
        return _is_condition(self.tree)

    def check_columns(self, numeric: Collection[str]) -> None:
        """Raise InputError if it uses a column that is not numeric."""
        for name in self._names():
            if name.id not in numeric:
                problem, advice = (
                    f"{name.id} is not a column of numbers",
                    _instead(name.id, numeric),
                )
                raise _mistake(self.written, _place(name, self.written), problem, advice)

    @property
    def bare_name(self) -> str | None:
        """The name that is the whole expression, or None if there is more to it."""
        return self.tree.id if isinstance(self.tree, ast.Name) else None

    def substituted(self, named: "Mapping[str, Expression]") -> "Expression":
        """Put each of the `named` expressions wherever this one uses its name."""
        if self.bare_name and self.bare_name in named:
            return named[self.bare_name]
        text = self.written.encode()  # in which the tree counts its offsets
        for name in reversed(self._names()):
            if name.id in named:
                inner = f"({named[name.id]})".encode()
                text = text[: name.col_offset] + inner + text[name.end_col_offset :]
        with error_context("with the metrics that it names written out"):
            return Expression.parse(text.decode(), MAX_EXPANDED_LENGTH)

    def evaluate(self, numbers: Numbers, count: int) -> Values:
        """Its value on `count` boards: booleans, integers, or floats with NaN where it has none.

        As in Python, `and` and `or` look at their right side only where they must.
        """
        with np.errstate(all="ignore"):
            return np.broadcast_to(_value(self.tree, numbers), count)

    def _names(self) -> list[ast.Name]:
        nodes = list(ast.walk(self.tree))
        functions = [node.func for node in nodes if isinstance(node, ast.Call)]
        names = (node for node in nodes if isinstance(node, ast.Name) and node not in functions)
        return sorted(names, key=lambda name: name.col_offset)

    def __str__(self) -> str:
        return self.written


def find_column(name: object, numeric: Collection[str]) -> str:
    """Return the numeric column that `name` means, in any case. Refuse any other name."""
    written = str(name).strip()
    if found := [column for column in numeric if column.lower() == written.lower()]:
        return written if written in found else found[0]
    raise InputError(f'"{written[:60]}" is not a column of numbers. {_instead(written, numeric)}')


def _instead(name: str, numeric: Collection[str]) -> str:
    """Advise on which columns to use in place of an unknown name."""
    names = list(numeric)
    by_length = [f"words_{length}" for length in range(1, 10)]
    if set(by_length) <= set(names):
        names[names.index("words_1")] = "words_1 to words_9"
        names = [each for each in names if each not in by_length]
    advice = f"Use {', '.join(names)}."
    if guess := nearest(name, numeric):
        advice += f" Did you mean {guess}?"
    return advice


def _mistake(written: str, place: int, problem: str, advice: str) -> InputError:
    return InputError(f"in `{written}`, at character {place + 1}: {problem}. {advice}")


def _place(node: ast.expr, written: str) -> int:
    return len(written.encode()[: node.col_offset].decode())


def _is_condition(node: ast.expr) -> bool:
    match node:
        case ast.Compare() | ast.BoolOp() | ast.UnaryOp(op=ast.Not()):
            return True
        case ast.IfExp(body=body, orelse=other):
            return _is_condition(body) and _is_condition(other)
    return False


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
            case ast.IfExp():
                pass
            case ast.Call(func=ast.Name(id=name), args=values, keywords=[]) if name in _FUNCTIONS:
                takes_one = _FUNCTIONS[name].nin == 1
                if not values or takes_one != (len(values) == 1):
                    problem = f"{name} takes {'one value' if takes_one else 'two values or more'}"
                    raise _mistake(written, _place(node, written), problem, _ALLOWED)
            case ast.expr():
                problem = f"`{ast.get_source_segment(written, node)}` is not allowed"
                raise _mistake(written, _place(node, written), problem, _ALLOWED)


def _restore_names(tree: ast.expr, written: str) -> None:
    """Spell each name as it was written. Python normalises them, which turns nº into no."""
    text = written.encode()  # in which the tree counts its offsets
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = text[node.col_offset : node.end_col_offset].decode()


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
    if isinstance(node, ast.Call):
        return _result_of(node, numbers)
    if isinstance(node, ast.IfExp):
        test = _value(node.test, numbers)
        chosen = np.where(test, _value(node.body, numbers), _value(node.orelse, numbers))
        return _undefined_with(chosen, test)
    assert isinstance(node, ast.BoolOp)
    parts = (_value(part, numbers) for part in node.values)
    truths = (a if a.dtype == bool else _undefined_with(a != 0, a) for a in parts)
    return reduce(_both if isinstance(node.op, ast.And) else _either, truths)


def _result_of(call: ast.Call, numbers: Numbers) -> Any:
    assert isinstance(call.func, ast.Name)
    function, values = _FUNCTIONS[call.func.id], [_value(each, numbers) for each in call.args]
    if len(values) > 1:
        return reduce(function, values)
    result = function(values[0], dtype=np.float64)
    return np.where(abs(result) > _LARGEST, math.nan, result)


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
