"""Which cells of a board touch. The solvers, the search and the analyses all ask here."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product

import numpy as np
from numpy.typing import NDArray

from bogglelab.errors import InputError
from bogglelab.game.board import Shape

# A name from `ADJACENCIES`, or the pairs that touch, such as ("r0c0", "r0c1").
Adjacency = str | tuple[tuple[str, str], ...]
Steps = tuple[tuple[int, int], ...]  # (down, across)

_SIDES = ((-1, 0), (0, -1), (0, 1), (1, 0))

# The steps from a cell, for each row in turn. None lets any cell follow any other.
ADJACENCIES: dict[str, tuple[Steps, ...] | None] = {
    "standard": ((*_SIDES, (-1, -1), (-1, 1), (1, -1), (1, 1)),),
    "orthogonal": (_SIDES,),
    "none": None,
    "hex": ((*_SIDES, (-1, -1), (1, -1)), (*_SIDES, (-1, 1), (1, 1))),
}
CELL_CLASSES = ("corner", "edge", "inner")

_MOST_SYMMETRIES = 1024
_MOST_CELLS_TO_EXPLORE = 100
_MOST_TRIES = 100_000


@dataclass(frozen=True)
class Topology:
    """Cells are numbered row by row. Touching is mutual, and no cell touches itself."""

    shape: Shape
    adjacency: Adjacency = "standard"
    wrap: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.adjacency, str):
            for name in (name for pair in self.adjacency for name in pair):
                self._cell_named(name)
        elif self.adjacency not in ADJACENCIES:
            raise InputError(f'This version of bogglelab has no adjacency "{self.adjacency}".')
        elif self.wrap and self._steps and self.shape.rows % len(self._steps):
            raise InputError(
                f"rules.wrap with {self.adjacency} adjacency needs an even number of rows, "
                f"and a {self.shape} board has {self.shape.rows}."
            )

    @property
    def is_any_order(self) -> bool:
        """Whether tiles may be used in any order, so that `neighbours` has no use."""
        return isinstance(self.adjacency, str) and self._steps is None

    @property
    def is_hex(self) -> bool:
        """Whether odd rows sit half a cell to the right."""
        return len(self._steps or ()) == 2

    @cached_property
    def neighbours(self) -> tuple[tuple[int, ...], ...]:
        """For each cell, the cells that touch it."""
        touching: list[dict[int, None]] = [{} for _ in range(self.shape.cells)]
        for cell, other in self._links():
            if cell != other:
                touching[cell][other] = None
        return tuple(map(tuple, touching))

    @cached_property
    def shifts(self) -> tuple[tuple[int, int], ...]:
        """(distance, mask) pairs: each cell in the mask touches the one that much higher.

        On a 2×2 board, (1, 0b0101) joins cell 0 to 1, and cell 2 to 3.
        """
        masks = defaultdict[int, int](int)
        for cell, others in enumerate(self.neighbours):
            for other in others:
                if other > cell:
                    masks[other - cell] |= 1 << cell
        return tuple(sorted(masks.items()))

    @cached_property
    def symmetries(self) -> NDArray[np.int64]:
        """[symmetry, cell]: orders of the cells that leave a board's words as they are.

        The first changes nothing. A plain grid has its turns and reflections. Others also have
        whatever else keeps touching cells together, unless that is too much to list.
        """
        is_plain_grid = isinstance(self.adjacency, str) and not (self.wrap or self.is_hex)
        if not is_plain_grid and (orders := self._automorphisms()):
            return np.array(orders)
        links = set(self._links())
        views = dict.fromkeys(tuple(view.ravel().tolist()) for view in self._turns_and_slides())
        return np.array([o for o in views if all((o[a], o[b]) in links for a, b in links)])

    @cached_property
    def cell_classes(self) -> NDArray[np.int64]:
        """For each cell, its position in `CELL_CLASSES`. A wrapped board has only inner cells."""
        lines = zip(np.indices(self.shape).reshape(2, -1), self.shape, strict=True)
        inside = [(line > 0) & (line < size - 1) | self.wrap for line, size in lines]
        classes: NDArray[np.int64] = np.sum(inside, axis=0)
        return classes

    @property
    def _steps(self) -> tuple[Steps, ...] | None:
        return ADJACENCIES[self.adjacency] if isinstance(self.adjacency, str) else None

    def _links(self) -> Iterator[tuple[int, int]]:
        rows, cols = self.shape
        if not isinstance(self.adjacency, str):
            for pair in self.adjacency:
                a, b = map(self._cell_named, pair)
                yield from ((a, b), (b, a))
        elif steps := self._steps:
            for row, col in product(range(rows), range(cols)):
                for down, across in steps[row % len(steps)]:
                    if self.wrap or (0 <= row + down < rows and 0 <= col + across < cols):
                        yield row * cols + col, (row + down) % rows * cols + (col + across) % cols

    def _cell_named(self, name: str) -> int:
        row, col = map(int, name[1:].split("c"))
        if row >= self.shape.rows or col >= self.shape.cols:
            raise InputError(
                f"rules.adjacency names {name}, which a {self.shape} board lacks: "
                f"its last cell is r{self.shape.rows - 1}c{self.shape.cols - 1}."
            )
        return row * self.shape.cols + col

    def _turns_and_slides(self) -> Iterator[NDArray[np.int64]]:
        grid = np.arange(self.shape.cells).reshape(self.shape)
        can_slide = self.wrap and self.shape.cells <= _MOST_CELLS_TO_EXPLORE
        for slide in np.ndindex(self.shape if can_slide else (1, 1)):
            for side, turns in product((grid, grid.T), range(4)):
                if (view := np.rot90(side, turns)).shape == self.shape:
                    yield np.roll(view, slide, axis=(0, 1))

    def _automorphisms(self) -> list[tuple[int, ...]]:
        """Every order that keeps touching cells together, or none if there are too many."""
        near, tries = [set(cells) for cells in self.neighbours], iter(range(_MOST_TRIES))

        def completions(order: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
            if (cell := len(order)) == len(near):
                yield order
                return
            wanted = {order[other] for other in near[cell] if other < cell}
            for image in sorted(near[min(wanted)] if wanted else range(len(near))):
                fits = len(near[image]) == len(near[cell]) and near[image] & {*order} == wanted
                if image not in order and fits and next(tries, None) is not None:
                    yield from completions((*order, image))

        if len(near) > _MOST_CELLS_TO_EXPLORE:
            return []
        orders = list(islice(completions(()), _MOST_SYMMETRIES + 1))
        return orders if len(orders) <= _MOST_SYMMETRIES and next(tries, None) else []
