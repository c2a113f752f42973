"""Conditions on boards, in the one grammar of `output.keep`, `search --keep` and `rarity`."""

import ast
import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.errors import InputError, error_context
from bogglelab.messages import quote_value
from bogglelab.results.expressions import MAX_EXPANDED_LENGTH, Expression, Numbers, find_column
from bogglelab.results.metrics import Metric, Metrics
from bogglelab.values import bounds, one_or_many, plain_text

Floats = NDArray[np.float64]

RANGES_EXAMPLE = '{score = "1000.."}'
_JUST_MISSED = 1e-9  # the distance of 5 from `> 5`
_OPERATORS = {ast.GtE: ">=", ast.Gt: ">", ast.LtE: "<=", ast.Lt: "<", ast.Eq: "=="}
_MIRRORED = {">=": "<=", ">": "<", "<=": ">=", "<": ">", "==": "=="}

_SIGNS = {">=": "≥", "<=": "≤"}


class Range(NamedTuple):
    """Inclusive bounds on one column. None leaves that side open."""

    column: str
    low: float | None  # an int, once its condition is resolved
    high: float | None

    def __str__(self) -> str:
        low, high = ("" if bound is None else bound for bound in (self.low, self.high))
        return f"{self.column}={low}..{high}"


class Threshold(NamedTuple):
    """A comparison of an expression with a number, such as `score >= 2500`."""

    expression: Expression
    operator: str
    value: float

    def __str__(self) -> str:
        return f"{self.expression} {_SIGNS.get(self.operator, self.operator)} {self.value:,.12g}"


@dataclass(frozen=True)
class Condition:
    """What a board must meet: it lies within every range, and makes every expression true."""

    ranges: tuple[Range, ...] = ()
    expressions: tuple[Expression, ...] = ()

    @classmethod
    def parse(cls, given: object) -> "Condition":
        """Parse a table of ranges, or one or more texts that must all hold.

        A text is a comparison, `COLUMN=LOW..HIGH`, or the name of a metric that is a comparison.
        """
        ranges, expressions = [], []
        if isinstance(given, Mapping):
            for column, ends in given.items():
                with error_context(str(column)):
                    ranges.append(Range(plain_text(column), *bounds(ends)))
            return cls(tuple(ranges))
        for text in one_or_many(given):
            if not isinstance(text, str):
                raise InputError(
                    f"{quote_value(text)} is not a table such as {RANGES_EXAMPLE}, "
                    'or a condition such as "score >= 1000".'
                )
            column, equals, ends = text.partition("=")
            if equals and column.strip().isidentifier() and not ends.startswith("="):
                ranges.append(Range(column.strip(), *bounds(ends)))
            else:
                expressions.append(Expression.parse(text))
        return cls(tuple(ranges), tuple(expressions))

    def resolved(self, numeric: Collection[str], metrics: Metrics) -> "Condition":
        """Look up its names among the numeric columns and the metrics, and refuse unknown ones.

        A metric is written out. A range of one, or a range of fractions, becomes a comparison.
        """
        named = {name: metric.expression for name, metric in metrics.items()}
        ranges, expressions = [], []
        for given in self.expressions:
            expression = given.substituted(named)
            if not expression.is_condition:
                raise InputError(
                    f"{quote_value(expression.written)} is neither a condition, such as "
                    '"score >= 1000", nor COLUMN=LOW..HIGH, such as score=100..200.'
                )
            given.check_columns([*numeric, *metrics])
            expressions.append(expression)
        for column, low, high in self.ranges:
            name = find_column(column, [*numeric, *metrics])
            if name in numeric and not (isinstance(low, float) or isinstance(high, float)):
                ranges.append(Range(name, low, high))
            else:
                chain = " <= ".join(str(part) for part in (low, "x", high) if part is not None)
                value = named.get(name) or Metric.of_column(name).expression
                expressions.append(Expression.parse(chain).substituted({"x": value}))
        for expression in expressions:
            expression.check_columns(numeric)
        return Condition(tuple(sorted(ranges, key=lambda each: each.column)), tuple(expressions))

    @property
    def columns(self) -> tuple[str, ...]:
        used = (name for expression in self.expressions for name in expression.columns)
        return tuple(dict.fromkeys([*(each.column for each in self.ranges), *used]))

    def mask(self, numbers: Numbers, count: int) -> NDArray[np.bool_]:
        """For each of `count` boards, whether it meets the condition."""
        is_met = np.ones(count, np.bool_)
        for column, low, high in self.ranges:
            if low is not None:
                is_met &= numbers(column) >= low
            if high is not None:
                is_met &= numbers(column) <= high
        for expression in self.expressions:
            is_met &= np.abs(expression.evaluate(numbers, count)) > 0  # which NaN is not
        return is_met

    def distance(self, numbers: Numbers, count: int) -> Floats:
        """For each board, by how much its comparisons fail, or 0 if it meets the condition."""
        distance = np.zeros(count)
        for column, low, high in self.ranges:
            distance += np.abs(numbers(column) - numbers(column).clip(low or 0, high))
        for expression in self.expressions:
            distance += _gap(expression.tree, True, partial(_value, expression, numbers, count))
        missed = np.where(np.isnan(distance), np.inf, np.maximum(distance, _JUST_MISSED))
        return np.where(self.mask(numbers, count), 0, missed)

    def thresholds(self) -> list[Threshold | None]:
        """Split it into comparisons that must all hold. A part of any other kind gives None."""
        parts: list[Threshold | None] = []
        for column, low, high in self.ranges:
            for operator, end in (">=", low), ("<=", high):
                if end is not None:
                    parts.append(Threshold(Expression.parse(column), operator, end))
        for expression in self.expressions:
            parts += map(as_threshold, _conjuncts(expression.tree))
        return parts

    @property
    def expression_texts(self) -> list[str]:
        """The expressions, with brackets where joining them by "and" would change an `or`."""
        if len(self.ranges) + len(self.expressions) == 1:
            return [str(each) for each in self.expressions]
        return [f"({each})" if _is_either(each.tree) else str(each) for each in self.expressions]

    def __bool__(self) -> bool:
        return bool(self.ranges or self.expressions)

    def __str__(self) -> str:
        return " and ".join([*map(str, self.ranges), *self.expression_texts])


def as_threshold(node: ast.expr) -> Threshold | None:
    """Return a comparison with a number on either side as a threshold, or else None."""
    if not isinstance(node, ast.Compare) or len(node.ops) > 1:
        return None
    if (operator := _OPERATORS.get(type(node.ops[0]))) is None:
        return None
    sides = (ast.unparse(side) for side in (node.left, *node.comparators))
    left, right = (Expression.parse(side, MAX_EXPANDED_LENGTH) for side in sides)
    if right.columns:
        left, right, operator = right, left, _MIRRORED[operator]
    if right.columns:
        return None
    value = float(right.evaluate(np.array, 1)[0])
    return Threshold(left, operator, value) if math.isfinite(value) else None


def _is_either(node: ast.expr) -> bool:
    is_or = isinstance(node, ast.BoolOp) and isinstance(node.op, ast.Or)
    return is_or or isinstance(node, ast.IfExp)


def _conjuncts(node: ast.expr) -> list[ast.expr]:
    """Split `a and b`, and a chain such as `1 < x < 5`, into the parts that must all hold."""
    match node:
        case ast.BoolOp(op=ast.And(), values=parts):
            return [conjunct for part in parts for conjunct in _conjuncts(part)]
        case ast.Compare(left=left, ops=operators, comparators=others):
            links = zip(pairwise([left, *others]), operators, strict=True)
            return [ast.Compare(a, [operator], [b]) for (a, b), operator in links]
    return [node]


def _gap(node: ast.expr, wanted: bool, value: Callable[[ast.expr], Floats]) -> Floats:
    """Measure how far a test is from being `wanted`. `and` adds gaps, and `or` takes the least."""
    match node:
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return _gap(operand, not wanted, value)
        case ast.BoolOp(op=op, values=parts):
            join = np.add if isinstance(op, ast.And) == wanted else np.fmin
            gaps: Floats = join.reduce([_gap(part, wanted, value) for part in parts])
            return gaps
        case ast.Compare(left=left, comparators=[right]):
            gap = np.abs(value(left) - value(right)) + _JUST_MISSED
            return np.where(value(node) == wanted, 0, gap)
        case ast.Compare():
            return _gap(ast.BoolOp(ast.And(), _conjuncts(node)), wanted, value)
    return _gap(ast.Compare(node, [ast.NotEq()], [ast.Constant(0)]), wanted, value)


def _value(expression: Expression, numbers: Numbers, count: int, part: ast.expr) -> Floats:
    return replace(expression, tree=part).evaluate(numbers, count).astype(np.float64)
