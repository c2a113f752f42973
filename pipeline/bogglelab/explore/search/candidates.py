"""How near boards come to a goal."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from bogglelab.explore.search.goal import Goal
from bogglelab.explore.search.symmetry import PackedBoards, unpacked
from bogglelab.game.alphabet import BLOCKED
from bogglelab.game.board import Boards
from bogglelab.game.rollable import DiceMatcher
from bogglelab.game.words import WordList
from bogglelab.results.columns import extras_for
from bogglelab.results.expressions import Condition, Expression
from bogglelab.results.scored_batch import ScoredBatch
from bogglelab.solver.limits import Pause, no_pause
from bogglelab.solver.solver import Method, Solver

Floats = NDArray[np.float64]
Keys = NDArray[np.uint64]

_JUST_MISSED = 1e-9  # the distance of 5 from `> 5`


@dataclass(frozen=True, eq=False)
class Candidates:
    """Boards, a row each, with how well they meet the goal."""

    cells: PackedBoards
    keys: Keys
    faults: NDArray[np.int64]  # tiles not rollable, required words missing, forbidden words held
    distance: Floats  # from what `keep` asks for
    value: Floats  # of the objective

    @classmethod
    def empty(cls, cells: int) -> "Candidates":
        keys, faults = np.empty(0, np.uint64), np.empty(0, np.int64)
        return cls(np.empty((0, cells), np.uint16), keys, faults, np.empty(0), np.empty(0))

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, which: slice | NDArray[np.integer] | NDArray[np.bool_]) -> "Candidates":
        return Candidates(*(column[which] for column in vars(self).values()))

    def joined(self, other: "Candidates") -> "Candidates":
        columns = zip(vars(self).values(), vars(other).values(), strict=True)
        return Candidates(*map(np.concatenate, columns))

    def valid(self) -> "Candidates":
        return self.take((self.faults == 0) & (self.distance == 0) & (self.value > -np.inf))

    def highest(self, count: int) -> "Candidates":
        return self.take(np.lexsort((self.keys, -self.value))[:count])


class Evaluator:
    """Scores boards and measures how far they are from a goal. For one thread."""

    def __init__(
        self, goal: Goal, method: Method, pause: Pause = no_pause, shown: tuple[str, ...] = ()
    ) -> None:
        """`shown` names columns to work out beside those that the goal needs."""
        self._goal, self._pause = goal, pause
        self._solver = Solver(goal.rules, method, extras_for([*goal.columns, *shown]))
        self._required = Solver(goal.tracing(WordList.of(goal.required)), method)
        self._forbidden = Solver(goal.tracing(goal.forbidden), method)
        self._dice = DiceMatcher(goal.dice, goal.source.tiles) if goal.dice else None

    def prepare(self, cells: PackedBoards) -> None:
        boards = unpacked(cells, self._goal.source)
        self._solver.prepare(boards)
        self._faults(boards.take(slice(1)))

    def __call__(
        self, cells: PackedBoards, keys: Keys, most_faults: int | None = None
    ) -> Candidates:
        """Boards with more than `most_faults` are left out, and so need no scoring."""
        faults = self._faults(unpacked(cells, self._goal.source))
        if most_faults is not None:
            hopeful = faults <= most_faults
            cells, keys, faults = cells[hopeful], keys[hopeful], faults[hopeful]
        return Candidates(cells, keys, faults, *self._measures(self.solved(cells)))

    def solved(self, cells: PackedBoards, *, words: bool = False) -> ScoredBatch:
        boards = unpacked(cells, self._goal.source)
        scores = self._solver.score(boards, words=words, pause=self._pause)
        return ScoredBatch(np.arange(len(boards)), boards, scores, self._goal.rules)

    def confirms(self, solved: ScoredBatch, values: Floats) -> bool:
        """Whether the boards all meet the goal, with those values of its objective."""
        distance, value = self._measures(solved)
        return not (self._faults(solved.boards).any() or distance.any() or (value != values).any())

    def _measures(self, solved: ScoredBatch) -> tuple[Floats, Floats]:
        value = _evaluated(self._goal.objective, solved, self._goal.objective.tree)
        return distance_from(self._goal.keep, solved), np.where(np.isnan(value), -np.inf, value)

    def _faults(self, boards: Boards) -> NDArray[np.int64]:
        goal, faults = self._goal, np.zeros(len(boards), np.int64)
        if self._dice:
            faults += self._dice.unmatched(boards.codes[:, goal.source.open_cells])
        if goal.source.random_bonuses and BLOCKED in boards.tiles:
            faults += np.sum(
                boards.codes == boards.tiles.index(BLOCKED), 1, where=boards.bonuses != 0
            )
        boards = replace(boards, bonuses=None)
        if goal.required:
            # A lost word is far harder to win back than a fault of another kind is to mend.
            held = self._required.score(boards, pause=self._pause).word_count
            faults += (len(goal.required) - held) * boards.shape.cells
        if goal.forbidden:
            faults += self._forbidden.score(boards, pause=self._pause).word_count
        return faults


def distance_from(keep: Condition, solved: ScoredBatch) -> Floats:
    """0 for the boards that `keep` takes. For the rest, by how much its comparisons fail."""
    distance = np.zeros(len(solved))
    for column, low, high in keep.ranges:
        numbers = solved.numbers(column)
        distance += np.abs(numbers - numbers.clip(low or 0, high))
    for condition in keep.conditions:
        distance += _gap(condition.tree, True, partial(_evaluated, condition, solved))
    missed = np.where(np.isnan(distance), np.inf, np.maximum(distance, _JUST_MISSED))
    return np.where(keep.mask(solved.numbers, len(solved)), 0, missed)


def _gap(node: ast.expr, wanted: bool, value: Callable[[ast.expr], Floats]) -> Floats:
    """How far a condition is from being true, or false: `and` adds gaps, `or` takes the least."""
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
        case ast.Compare(left=left, ops=ops, comparators=others):
            links = zip(pairwise([left, *others]), ops, strict=True)
            chain = ast.BoolOp(ast.And(), [ast.Compare(a, [op], [b]) for (a, b), op in links])
            return _gap(chain, wanted, value)
    return _gap(ast.Compare(node, [ast.NotEq()], [ast.Constant(0)]), wanted, value)


def _evaluated(expression: Expression, solved: ScoredBatch, part: ast.expr) -> Floats:
    return replace(expression, tree=part).evaluate(solved.numbers, len(solved)).astype(np.float64)
