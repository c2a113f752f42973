"""Laying the required words on an empty board, since chance would never put them there."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache

import numpy as np

from bogglelab.explore.search.goal import Goal
from bogglelab.game.rollable import DiceMatcher

_TRIES = 20_000

Pieces = tuple[str, ...]  # of a word, one for each tile on its path


def cuts(word: str, pieces: Collection[str]) -> Iterator[Pieces]:
    """Each way to cut a word into those pieces."""

    @cache
    def openings(rest: str) -> list[tuple[str, str]]:
        starts = [(piece, rest[len(piece) :]) for piece in pieces if rest.startswith(piece)]
        return [(piece, left) for piece, left in starts if not left or openings(left)]

    def ways(rest: str) -> Iterator[Pieces]:
        if not rest:
            yield ()
        for piece, left in openings(rest):
            yield from ((piece, *way) for way in ways(left))

    return ways(word)


class WordPlacer:
    """Lays the required words by backtracking, in a random order so that each time differs."""

    def __init__(self, goal: Goal, rng: np.random.Generator) -> None:
        self._goal, self._rng = goal, rng
        self._dice = DiceMatcher(goal.dice, goal.source.tiles) if goal.dice else None
        self._fixed, self._supply = dict(goal.source.fixed), set(goal.source.supply())
        self._placed: dict[int, str] = {}
        self._furthest: dict[int, str] = {}
        self._tries_left = _TRIES

    def plant(self) -> dict[int, str] | None:
        """Tiles for open cells: of all the words, or of some if that takes too long. None if
        they cannot fit."""
        if self._plant_from(0):
            return self._placed
        return None if self._tries_left > 0 else self._furthest

    def _plant_from(self, number: int) -> bool:
        if number == len(self._goal.required):
            return True
        if len(self._placed) > len(self._furthest):
            self._furthest = dict(self._placed)
        for pieces in cuts(self._goal.required[number], self._goal.tiles_by_spelling):
            if self._extend(number, pieces, []):
                return True
            if self._tries_left <= 0:
                break
        return False

    def _extend(self, number: int, pieces: Pieces, path: list[int]) -> bool:
        if len(path) == len(pieces):
            return self._plant_from(number + 1)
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

    def _choices(self, pieces: Pieces, path: list[int]) -> list[tuple[int, str]]:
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
