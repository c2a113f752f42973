"""Lays the required words on an empty board, since chance would never put them there."""

from collections.abc import Sequence

import numpy as np

from bogglelab.explore.search.goal import Goal
from bogglelab.game.rollable import DiceMatcher
from bogglelab.game.tiling import Cut

_TRIES = 20_000


class WordPlacer:
    """Lays the required words by backtracking, in a random order so that each time differs."""

    def __init__(self, goal: Goal, rng: np.random.Generator) -> None:
        self._goal, self._rng = goal, rng
        self._dice = DiceMatcher(goal.dice, goal.source.tiles) if goal.dice else None
        self._fixed, self._supply = dict(goal.source.fixed), set(goal.source.supply())
        self._placed: dict[int, str] = {}
        self._furthest: dict[int, str] = {}
        self._tries_left = _TRIES

    def place(self) -> dict[int, str] | None:
        """Choose tiles for open cells that spell the words, or return None if they cannot fit.

        If that takes too long, the tiles spell only some of the words.
        """
        if self._place_from(0):
            return self._placed
        return None if self._tries_left > 0 else self._furthest

    def _place_from(self, number: int) -> bool:
        if number == len(self._goal.required):
            return True
        if len(self._placed) > len(self._furthest):
            self._furthest = dict(self._placed)
        for pieces in self._goal.tiling.cuts(self._goal.required[number]):
            if self._extend(number, pieces, []):
                return True
            if self._tries_left <= 0:
                break
        return False

    def _extend(self, number: int, pieces: Cut, path: list[int]) -> bool:
        if len(path) == len(pieces):
            return self._place_from(number + 1)
        self._tries_left -= 1
        if self._tries_left <= 0 or len(pieces) > self._goal.usable_cells:
            return False
        for cell, tile in self._choices(pieces, path):
            if is_new := cell not in self._placed and cell not in self._fixed:
                self._placed[cell] = tile
            if self._extend(number, pieces, [*path, cell]):
                return True
            if is_new:
                del self._placed[cell]
        return False

    def _choices(self, pieces: Cut, path: list[int]) -> list[tuple[int, str]]:
        """The next step's cell and tile: cells that spell the piece already, then empty ones."""
        tiles, board = self._goal.tiles_by_spelling[pieces[len(path)]], self._fixed | self._placed
        cells = [c for c in self._shuffled(self._near(path)) if c not in path]
        empty = [cell for cell in cells if cell not in board]
        is_long = 2 * len(pieces) > self._goal.usable_cells
        if is_long and not self._goal.topology.is_any_order:  # it must leave no cell cut off
            empty.sort(key=lambda cell: sum(near not in path for near in self._near([cell])))
        choices = [(cell, board[cell]) for cell in cells if board.get(cell) in tiles]
        choices += [(cell, tile) for tile in filter(self._can_add, tiles) for cell in empty]
        if self._goal.topology.is_any_order:  # for each tile, its first cell is as good as any
            firsts = {tile: cell for cell, tile in reversed(choices)}
            return [(cell, tile) for cell, tile in choices if firsts[tile] == cell]
        return choices

    def _can_add(self, tile: str) -> bool:
        is_scarce = self._dice and self._dice.bottleneck([*self._placed.values(), tile])
        return tile in self._supply and not is_scarce

    def _shuffled(self, cells: Sequence[int]) -> list[int]:
        return [cells[place] for place in self._rng.permutation(len(cells))]

    def _near(self, path: list[int]) -> Sequence[int]:
        topology = self._goal.topology
        if not path or topology.is_any_order:
            return range(topology.shape.cells)
        return topology.neighbours[path[-1]]
