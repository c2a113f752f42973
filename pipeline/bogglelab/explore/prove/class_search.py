"""Searches one class for the boards that may reach a threshold.

A *class* is a set of tiles for each cell, and holds every board that takes one from each.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.explore.prove import terms
from bogglelab.explore.prove.arena import MAX_SLOTS, Arena, ArenaFullError
from bogglelab.explore.prove.branches import (
    FINISHED,
    Choices,
    Cursor,
    branch_and_bound,
    build_tree,
)
from bogglelab.explore.prove.classes import BoardClass, halves
from bogglelab.explore.prove.spelled_words import Patterns, group_by_pattern, spell_words
from bogglelab.explore.prove.vectors import LANES, UNBOUNDED
from bogglelab.explore.search.goal import Goal
from bogglelab.game.arrays import Integers
from bogglelab.game.board import LETTER_FACTORS, WORD_FACTORS
from bogglelab.game.rollable import DiceMatcher
from bogglelab.solver.scores import word_points

_MOST_UNITS = UNBOUNDED // 2  # in a threshold, which leaves room to tell higher bounds apart
_BOARDS_AT_ONCE = 8192

Atoms = tuple[tuple[int, ...], ...]


class _Grouped(NamedTuple):
    """The spellings in the order of their patterns, with what they are worth."""

    patterns: Patterns
    worth: terms.Worth
    weights: Integers  # [pattern]: about the points of all its words


class Prover:
    """What the searches of all a goal's classes share. It serves one search at a time.

    `atoms` are sets of tiles that most classes keep together, and `memory` is in bytes.
    """

    def __init__(self, goal: Goal, atoms: Atoms, memory: int) -> None:
        source, rules = goal.source, goal.rules
        self.goal, self.arena, self._atoms = goal, Arena(memory), atoms
        self.cells = [cell for cell in range(source.shape.cells) if cell not in source.holes]
        touching = [goal.topology.neighbours[cell] for cell in self.cells]
        self.neighbours = np.array(
            [sum(1 << n for n, cell in enumerate(self.cells) if cell in each) for each in touching]
        )
        self._matcher = DiceMatcher(goal.dice, source.tiles)
        self.dice = self._matcher.tables()
        self._words = spell_words(rules, source.tiles, len(self.cells))
        self._worth = self._worth_of_words()
        self.grouped = lru_cache(2)(self._grouped)

    def atoms_of(self, tiles_by_cell: BoardClass) -> Atoms:
        """Divide the usual atoms wherever a class parts their tiles."""
        atoms: dict[object, list[int]] = {}
        for number, atom in enumerate(self._atoms):
            for tile in atom:
                cells = tuple(tile in tiles for tiles in tiles_by_cell)
                atoms.setdefault((number, cells), []).append(tile)
        return tuple(map(tuple, atoms.values()))

    def unit_for(self, threshold: int) -> int:
        """Choose how many points a bound counts as one."""
        exact = self._worth.unit
        return exact * max(math.ceil(threshold / exact / _MOST_UNITS), 1)

    def are_rollable(self, boards: NDArray[np.uint8]) -> NDArray[np.bool_]:
        if not self.goal.dice:
            return np.ones(len(boards), np.bool_)
        return np.asarray(self._matcher.unmatched(boards[:, self.goal.source.open_cells]) == 0)

    def _worth_of_words(self) -> terms.Worth:
        """Find what each spelling is worth, and the largest unit in which that is exact."""
        rules, bonuses = self.goal.rules, self.goal.source.fixed_bonuses
        _, values, lengths = self._words
        no_pairs = np.zeros((0, 2), np.int64)
        if self.goal.objective.text == "word_count":
            return terms.Worth(1, np.ones_like(lengths), values[:0], no_pairs, no_pairs)
        if bonuses and any(bonuses):
            ratios = np.array([factor.as_integer_ratio() for factor in rules.multipliers])
            factors = np.array([LETTER_FACTORS, WORD_FACTORS]).T[[bonuses[n] for n in self.cells]]
            points = np.array(rules.points)[lengths]
            return terms.Worth(1, points, values, ratios[lengths], np.ascontiguousarray(factors))
        points = word_points(rules, lengths, values.sum(axis=1, dtype=np.int64))
        return terms.Worth(int(np.gcd.reduce(points)) or 1, points, values[:0], no_pairs, no_pairs)

    def _grouped(self, atoms: Atoms) -> _Grouped:
        patterns, worth = group_by_pattern(self._words, atoms), self._worth
        worth = worth._replace(points=worth.points[patterns.rows])
        if len(worth.factors):
            values, multipliers = worth.values[patterns.rows], worth.multipliers[patterns.rows]
            worth = worth._replace(values=values, multipliers=multipliers)
        points = worth.points + worth.values.sum(axis=1) if len(worth.factors) else worth.points
        sums = np.append(0, np.cumsum(np.minimum(points // worth.unit, UNBOUNDED)))
        return _Grouped(patterns, worth, np.diff(sums[patterns.starts]))


class ClassSearch:
    """The search of one class. It can stop after any step, and say what is left of the class."""

    def __init__(self, prover: Prover, board_class: BoardClass, threshold: int) -> None:
        self._prover, self._class = prover, board_class
        self._unit = prover.unit_for(threshold)
        self._cells = prover.cells  # in the order of their slots
        self._lanes = [board_class[cell] for cell in self._cells]  # [slot]: its tiles
        lanes, nodes = np.zeros((2, MAX_SLOTS), np.int64)
        self._cursor = Cursor(np.zeros(1, np.int64), lanes, nodes, np.zeros(MAX_SLOTS, np.int16))
        self._choices: Choices | None = None
        self.terms = 0
        self.is_over = False  # because it is finished, or has run out of memory

    @property
    def is_built(self) -> bool:
        return self._choices is not None

    def step(self, threshold: int) -> NDArray[np.uint8]:
        """Search for a moment, and return the boards whose bound reaches the threshold."""
        prover = self._prover
        if all(len(tiles) == 1 for tiles in self._class):  # so no tree is needed, however large
            self._cursor.depth[0], self.is_over = FINISHED, True
            board = np.array([[tile for (tile,) in self._class]], np.uint8)
            return board[prover.are_rollable(board)]
        found, count = (
            np.empty((_BOARDS_AT_ONCE, len(self._cells)), np.int16),
            np.zeros(1, np.int64),
        )
        cutoff = min(-(-threshold // self._unit), UNBOUNDED) - 1
        try:
            if self._choices is None:
                self._choices = self._build()
            branch_and_bound(prover.arena.words, self._choices, self._cursor, cutoff, found, count)
            self.is_over = self._cursor.depth[0] == FINISHED
        except ArenaFullError:
            self.is_over = True
        boards = np.tile(np.array([tiles[0] for tiles in self._class], np.uint8), (count[0], 1))
        boards[:, self._cells] = found[: count[0]]
        return boards

    def remainder(self) -> list[BoardClass]:
        """Return the boards that are not yet searched, as classes that get smaller.

        If the memory filled before any was searched, they are the two halves of the class.
        """
        left, decided = [], list(self._class)
        for slot in range(self._cursor.depth[0] + 1):
            cell, tiles, lane = self._cells[slot], self._lanes[slot], self._cursor.lanes[slot]
            if tiles[lane:]:
                left.append((*decided[:cell], tuple(sorted(tiles[lane:])), *decided[cell + 1 :]))
            decided[cell] = tiles[lane - 1 : lane]
        if self.is_over and left == [self._class]:
            return halves(self._class, next(n for n in self._cells if len(self._class[n]) > 1))
        return left

    def _build(self) -> Choices:
        """Order the cells, list and sort the terms, and build their tree."""
        prover, arena = self._prover, self._prover.arena
        atoms = prover.atoms_of(self._class)
        patterns, worth, weights = prover.grouped(atoms)
        # For each cell that is not a hole, the numbers of its atoms.
        held = [[n for n, a in enumerate(atoms) if a[0] in self._class[c]] for c in prover.cells]
        atom_cells = np.zeros(len(atoms), np.int64)
        for position, numbers in enumerate(held):
            atom_cells[numbers] |= 1 << position

        third = len(arena.pool) // 3
        stack = arena.pool[third : 3 * third].reshape(-1, 2)
        paths = terms.Paths(arena.pool[:third], np.zeros(len(weights) + 1, np.int64))
        by_set, levels = np.zeros(1 << len(held), np.int64), np.zeros(MAX_SLOTS + 2, np.int64)
        terms.trace_paths(
            patterns, prover.neighbours, atom_cells, stack, levels, paths, weights, by_set
        )

        order = self._busiest_first(by_set)
        self._cells = [prover.cells[position] for position in order]
        self._lanes = [
            tuple(tile for n in held[position] for tile in atoms[n]) for position in order
        ]
        if np.diff(paths.ends) @ np.diff(patterns.starts) >= len(arena.keys):
            raise ArenaFullError
        placing = _placing(order, held, atoms)
        seen = np.full(2 << terms.SEEN_BITS, -1)
        worth = worth._replace(unit=self._unit)
        self.terms = terms.list_terms(
            patterns, paths, placing, worth, stack.ravel(), seen, arena.keys, arena.points
        )
        count = terms.sort_terms(arena.keys[: self.terms], arena.points, len(order), arena.pool)
        arena.reset()
        self._cursor.nodes[0] = build_tree(arena.words, count)

        tiles = np.zeros((len(order), LANES), np.int16)
        for slot, own in enumerate(self._lanes):
            tiles[slot, 1 : 1 + len(own)] = own
        fixed = len(order) - len(prover.goal.source.open_cells)
        return Choices(np.array(list(map(len, self._lanes))), tiles, fixed, prover.dice)

    def _busiest_first(self, weight_by_set: Integers) -> list[int]:
        """Order the cells: those of the layout, those with one tile, and then by their words."""
        cells, open_cells = self._prover.cells, self._prover.goal.source.open_cells

        def rank(position: int) -> tuple[bool, bool, int]:
            weight = weight_by_set.reshape(-1, 2, 1 << position)[:, 1].sum()
            cell = cells[position]
            return cell in open_cells, len(self._class[cell]) > 1, -weight

        return sorted(range(len(cells)), key=rank)


def _placing(order: list[int], held: list[list[int]], atoms: Atoms) -> terms.Placing:
    """Give each cell its slot's digit, and number its tiles from 1, atom by atom."""
    shifts = 60 - 4 * np.argsort(order)
    first_lanes = np.zeros((len(atoms), MAX_SLOTS), np.int64)
    for position, numbers in enumerate(held):
        sizes = np.array([len(atoms[n]) for n in numbers])
        first_lanes[numbers, position] = (1 + np.cumsum(sizes) - sizes) << shifts[position]
    return terms.Placing(shifts, first_lanes)
