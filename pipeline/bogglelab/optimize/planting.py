"""Laying the required words on an empty board, since chance would never put them there."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from bogglelab.game.rollable import DiceMatcher
from bogglelab.optimize.goal import Goal

_TRIES = 20_000


def tilings(word: str, goal: Goal) -> Iterator[tuple[str, ...]]:
    """Each way to cut a word into the goal's tiles."""
    spellings = [(goal.rules.alphabet.fold(tile), tile) for tile in goal.tiles]

    @cache
    def openings(rest: str) -> list[tuple[str, str]]:
        cuts = [(tile, rest.removeprefix(s)) for s, tile in spellings if rest.startswith(s)]
        return [(tile, left) for tile, left in cuts if not left or openings(left)]

    def ways(rest: str) -> Iterator[tuple[str, ...]]:
        if not rest:
            yield ()
        for tile, left in openings(rest):
            yield from ((tile, *way) for way in ways(left))

    return ways(word)


class Planter:
    """Lays the required words by backtracking, in a random order so that each time differs."""

    def __init__(self, goal: Goal, rng: np.random.Generator) -> None:
        self._goal, self._rng = goal, rng
        self._dice = goal.dice and DiceMatcher(goal.dice.dice, goal.tiles)
        self._placed: dict[int, str] = {}
        self._furthest: dict[int, str] = {}
        self._tries_left = _TRIES

    def plant(self) -> dict[int, str] | None:
        """Tiles by cell: of all the words, or of some if that takes too long. None if they
        cannot fit."""
        if self._plant_from(0):
            return self._placed
        return None if self._tries_left > 0 else self._furthest

    def _plant_from(self, number: int) -> bool:
        if number == len(self._goal.required):
            return True
        if len(self._placed) > len(self._furthest):
            self._furthest = dict(self._placed)
        for tiles in tilings(self._goal.required[number], self._goal):
            if self._extend(number, tiles, []):
                return True
            if self._tries_left <= 0:
                break
        return False

    def _extend(self, number: int, tiles: tuple[str, ...], path: list[int]) -> bool:
        if len(path) == len(tiles):
            return self._plant_from(number + 1)
        self._tries_left -= 1
        if self._tries_left <= 0 or len(tiles) > self._goal.shape.cells:
            return False
        for cell in self._choices(tiles, path):
            is_new = cell not in self._placed
            self._placed[cell] = tiles[len(path)]
            if self._extend(number, tiles, [*path, cell]):
                return True
            if is_new:
                del self._placed[cell]
        return False

    def _choices(self, tiles: tuple[str, ...], path: list[int]) -> list[int]:
        """Cells that hold the next tile already, and then empty ones."""
        tile = tiles[len(path)]
        cells = [
            cell for cell in self._rng.permutation(self._near(path)).tolist() if cell not in path
        ]
        held = [cell for cell in cells if self._placed.get(cell) == tile]
        empty = [cell for cell in cells if cell not in self._placed]
        if self._dice and self._dice.bottleneck([*self._placed.values(), tile]):
            empty = []
        if self._goal.rules.adjacency == "none":
            return [*held, *empty][:1]  # any one is as good as the rest
        if 2 * len(tiles) > self._goal.shape.cells:  # a long word must leave no cell cut off
            empty.sort(key=lambda cell: sum(near not in path for near in self._near([cell])))
        return [*held, *empty]

    def _near(self, path: list[int]) -> tuple[int, ...]:
        shape, adjacency = self._goal.shape, self._goal.rules.adjacency
        if not path or adjacency == "none":
            return tuple(range(shape.cells))
        return self._goal.rules.topology(shape).neighbours[path[-1]]
