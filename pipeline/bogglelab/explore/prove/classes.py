"""Divides a goal's boards into classes, and keeps one of each set that symmetry exchanges."""

import math
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np

from bogglelab.errors import InputError
from bogglelab.explore.prove.buckets import MOST_IN_A_BUCKET, Buckets, count_pairs, fit_buckets
from bogglelab.explore.prove.spelled_words import spell_words
from bogglelab.explore.search.goal import Goal
from bogglelab.game.arrays import Integers

BoardClass = tuple[tuple[int, ...], ...]  # for each cell, the codes of its tiles in order

MAX_POSITIONS = 10**10

_MOST_CELLS_FOR_TWO_BUCKETS = 9  # on a larger board, only corners have two, and other cells three
_CORNER_NEIGHBOURS = 3
_MOST_LEFT_WHOLE = 12  # tiles in a cell of a larger board
# A few classes of very many boards would leave workers idle, so they are divided further.
_FEWEST_POSITIONS, _MANY_BOARDS = 32, 10**10


class Classes:
    """Every way to pick one bucket for each cell, numbered by its *position*.

    The positions are in a scrambled order, so that any range of them is a fair sample.
    """

    def __init__(self, buckets: Sequence[Buckets], views: Integers) -> None:
        """`views` are the symmetries, as orders of the cells."""
        self.buckets, self._views = buckets, views
        self._sizes = [len(each) for each in buckets]
        self.positions = math.prod(self._sizes)
        self._stride = round(self.positions * (math.sqrt(5) - 1) / 2)
        while math.gcd(self._stride, self.positions) != 1:
            self._stride += 1

    def at(self, position: int) -> BoardClass | None:
        """Return a position's class, or None if a symmetric one stands for it."""
        number, picks = position * self._stride % self.positions, []
        for size in self._sizes:
            number, pick = divmod(number, size)
            picks.append(pick)
        if picks != min(np.array(picks)[self._views].tolist()):
            return None
        return tuple(own[pick] for own, pick in zip(self.buckets, picks, strict=True))

    @cached_property
    def count(self) -> int:
        """How many positions have a class, by Burnside's lemma."""

        def unchanged(view: list[int]) -> int:
            ways, unseen = 1, set(view)
            while unseen:
                cell = unseen.pop()
                ways *= self._sizes[cell]
                while (cell := view[cell]) in unseen:
                    unseen.remove(cell)
            return ways

        return sum(map(unchanged, self._views.tolist())) // len(self._views)

    @cached_property
    def atoms(self) -> Buckets:
        """The sets of tiles that share a bucket in every cell."""
        every = list(dict.fromkeys(bucket for own in self.buckets for bucket in own))
        atoms: dict[object, list[int]] = {}
        for tile in sorted({tile for bucket in every for tile in bucket}):
            atoms.setdefault(tuple(tile in bucket for bucket in every), []).append(tile)
        return tuple(map(tuple, atoms.values()))


def choose_buckets(goal: Goal) -> list[Buckets]:
    """Divide each cell's tiles into buckets. Cells that a symmetry exchanges get the same ones."""
    source, allowed = goal.source, goal.cell_codes
    pairs = count_pairs(spell_words(goal.rules, source.tiles, goal.usable_cells).tiles)
    every_tile = tuple(sorted({tile for cell in source.open_cells for tile in allowed[cell]}))
    fitted = cache(lambda count: fit_buckets(pairs, every_tile, count))
    degrees = [len(set(cells) - set(source.holes)) for cells in goal.topology.neighbours]
    is_small = goal.usable_cells <= _MOST_CELLS_FOR_TWO_BUCKETS

    def buckets_of(tiles: tuple[int, ...], degree: int) -> Buckets:
        if len(tiles) <= (MOST_IN_A_BUCKET if is_small else _MOST_LEFT_WHOLE):
            return (tiles,)
        whole = fitted(2 if is_small or degree <= _CORNER_NEIGHBOURS else 3)
        parts = (tuple(tile for tile in bucket if tile in tiles) for bucket in whole)
        return tuple(filter(None, parts))

    buckets = list(map(buckets_of, allowed, degrees))
    if math.prod(map(len, allowed)) >= _MANY_BOARDS:
        for degree in sorted(set(degrees), reverse=True):
            if math.prod(map(len, buckets)) < _FEWEST_POSITIONS:
                buckets = [
                    _each_halved(own) if degrees[cell] == degree else own
                    for cell, own in enumerate(buckets)
                ]
    if math.prod(map(len, buckets)) > MAX_POSITIONS:
        raise InputError(
            f"With {len(every_tile)} tiles, {source.shape} boards fall into over {MAX_POSITIONS:,} "
            "classes, which is the limit for `prove`. Use a smaller board, or --cells."
        )
    return buckets


def halves(board_class: BoardClass, cell: int) -> list[BoardClass]:
    """Divide a class in two, by the tiles of one cell."""
    parts = _each_halved((board_class[cell],))
    return [(*board_class[:cell], part, *board_class[cell + 1 :]) for part in parts]


def _each_halved(buckets: Buckets) -> Buckets:
    parts = (part for bucket in buckets for part in (bucket[::2], bucket[1::2]))
    return tuple(filter(None, parts))
