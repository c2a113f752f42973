"""Paths on a board: counting those that spell something, and drawing them evenly."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.explore.sampler.draws import Floats, Ints, RandomState, weighted
from bogglelab.game.topology import Topology
from bogglelab.jit import inline, kernel
from bogglelab.solver.limits import Pause

Flags = NDArray[np.bool_]
CellIndexes = NDArray[np.int16]

_MOST_LISTED = 1 << 15
_MOST_STEPS_TO_LIST = 1 << 23
_GROWN_AT_ONCE = 1 << 11
_MOST_STEPS_TO_GROW = 1 << 25
_MOST_KEPT = 1 << 17
_FEWEST_EFFECTIVE = 100


class PathFinder(NamedTuple):
    """Which cells touch, and scratch arrays for one search. Paths start from an extra cell."""

    neighbours: CellIndexes  # [cell, n]
    degrees: Ints
    is_any_order: bool
    path: Ints
    tried: Ints  # at each step, how many neighbours
    used: Flags
    steps_left: Ints  # one number

    @classmethod
    def on(cls, topology: Topology) -> "PathFinder":
        cells = range(topology.shape.cells)
        touching = [cells] * len(cells) if topology.is_any_order else topology.neighbours
        neighbours = np.zeros((len(cells) + 1, len(cells)), np.int16)
        for cell, others in enumerate([*touching, cells]):
            neighbours[cell, : len(others)] = others
        degrees = np.array([*map(len, touching), len(cells)], np.int64)
        path, tried = np.zeros((2, len(degrees)), np.int64)
        used, steps_left = np.zeros(len(degrees), np.bool_), np.zeros(1, np.int64)
        return cls(neighbours, degrees, topology.is_any_order, path, tried, used, steps_left)

    def touching(self) -> Flags:
        """Return a matrix that says, for each pair of cells, whether they touch."""
        cells = len(self.degrees) - 1
        flags = np.zeros((cells, cells), np.bool_)
        for cell in range(cells):
            flags[cell, self.neighbours[cell, : self.degrees[cell]]] = True
        return flags


class PathSample(NamedTuple):
    """How many paths there are of some kind, and an even sample of them."""

    number: float
    sample: CellIndexes  # [path, step]
    variance: float = 0.0  # of `number`, relative to its square; infinite if little is known
    effective_size: float = math.inf  # of the sample, which is infinite if it holds every path
    work: int = 0  # the steps that it took to find them


def find_paths(
    finder: PathFinder, allowed: Flags, error: float, random: RandomState, pause: Pause
) -> PathSample:
    """The paths that keep to `allowed[step, cell]`, counted to a relative standard `error`.

    A few are listed. Many are grown at random and weighted, by Rosenbluth's method.
    """
    touching, prospects = finder.touching(), allowed.astype(np.float64)
    for step in reversed(range(len(allowed) - 1)):  # the chance that a random walk keeps to it
        prospects[step] *= touching @ prospects[step + 1] / np.maximum(finder.degrees[:-1], 1)

    cells = allowed.shape[1]

    def grow() -> tuple[CellIndexes, Floats]:
        paths = np.empty((_GROWN_AT_ONCE, len(allowed)), np.int16)
        weights = np.empty(_GROWN_AT_ONCE)
        _grow_paths(finder, prospects, np.empty(cells), random, paths, weights)
        return paths, weights

    trial_paths, trial_weights = grow()
    work = trial_paths.size
    if trial_weights.mean() < 2 * _MOST_LISTED:  # or to try listing them would be wasted
        listed = np.empty((_MOST_LISTED, len(allowed)), np.int16)
        finder.steps_left[0] = _MOST_STEPS_TO_LIST
        every_cell, steps = np.arange(cells, dtype=np.int16), np.arange(len(allowed))
        count = _list_paths(finder, every_cell, steps, prospects > 0, listed)
        work += _MOST_STEPS_TO_LIST - int(finder.steps_left[0])
        if count < len(listed) and finder.steps_left[0] > 0:
            return PathSample(count, listed[:count].copy(), work=work)

    kept_paths: list[CellIndexes] = []
    kept_weights: list[Floats] = []
    grown, total, squares, variance = 0, 0.0, 0.0, math.inf
    while work < _MOST_STEPS_TO_GROW and (variance > error**2 or total**2 < 1000 * squares):
        pause()
        paths, weights = grow()
        grown, total, squares = (
            grown + len(weights),
            total + weights.sum(),
            squares + float(weights @ weights),
        )
        work += paths.size
        variance = max(squares / total**2 - 1 / grown, 0) if total else math.inf
        if sum(map(len, kept_weights)) < 4 * _MOST_KEPT:
            kept_paths.append(paths[weights > 0])
            kept_weights.append(weights[weights > 0])
    if not total:
        return PathSample(0, trial_paths[:0], math.inf, work=work)
    weights = np.concatenate(kept_weights)
    effective = weights.sum() ** 2 / (weights @ weights)
    size = min(math.ceil(effective), _MOST_KEPT)
    chosen = np.searchsorted(np.cumsum(weights), (np.arange(size) + 0.5) * weights.sum() / size)
    variance = variance if effective >= _FEWEST_EFFECTIVE else math.inf
    return PathSample(total / grown, np.concatenate(kept_paths)[chosen], variance, size / 2, work)


@inline
def count_paths(
    finder: PathFinder,
    board: CellIndexes,
    pieces: Ints,
    spells: Flags,
    most: int,
    listed: CellIndexes,
) -> int:
    """Count, up to `most`, the paths whose tiles spell the pieces, and list those that fit.

    `spells` is [piece, tile]. In any order, equal pieces take their cells in rising order only.
    """
    path, tried, used = finder.path, finder.tried, finder.used
    count = depth = steps = 0
    path[0], tried[0] = len(board), 0
    while depth >= 0:
        here, piece, n = path[depth], pieces[depth], tried[depth]
        if finder.is_any_order and depth and piece == pieces[depth - 1] and n <= here:
            n = here + 1
        while n < finder.degrees[here]:
            cell = finder.neighbours[here, n]
            if spells[piece, board[cell]] & ~used[cell]:
                break
            n += 1
        steps += 1
        if n == finder.degrees[here] or count == most or steps > finder.steps_left[0]:
            used[here] = False
            depth -= 1
            continue
        tried[depth], path[depth + 1] = n + 1, finder.neighbours[here, n]
        if depth + 1 < len(pieces):
            depth += 1
            used[path[depth]], tried[depth] = True, 0
            continue
        if count < len(listed):
            for step in range(len(pieces)):
                listed[count, step] = path[step + 1]
        count += 1
    finder.steps_left[0] -= steps
    return count


@kernel
def _list_paths(
    finder: PathFinder, cells: CellIndexes, steps: Ints, allowed: Flags, listed: CellIndexes
) -> int:
    return count_paths(finder, cells, steps, allowed, len(listed), listed)


@kernel
def _grow_paths(
    finder: PathFinder,
    prospects: Floats,
    choices: Floats,
    random: RandomState,
    paths: CellIndexes,
    weights: Floats,
) -> None:
    """Grow random paths. Each one's weight is one over its chance, or 0 if it got stuck."""
    for n in range(len(paths)):
        here, weight = len(choices), 1.0
        for step in range(len(prospects)):
            total, degree = 0.0, finder.degrees[here]
            for k in range(degree):
                cell = finder.neighbours[here, k]
                choices[k] = prospects[step, cell] * ~finder.used[cell]
                total += choices[k]
            if total == 0:
                weight = 0.0
                break
            k = weighted(choices[:degree], total, random)
            weight *= total / choices[k]
            here = paths[n, step] = finder.neighbours[here, k]
            finder.used[here] = True
        weights[n] = weight
        for cell in range(len(choices)):
            finder.used[cell] = False
