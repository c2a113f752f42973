"""Dice, weights and bags in one form, and rolls that remember which die lies where."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.errors import InputError
from bogglelab.explore.sampler.draws import (
    Codes,
    DiceKinds,
    Floats,
    Ints,
    RandomState,
    below,
    restock,
    weighted,
)
from bogglelab.game.alphabet import BLOCKED
from bogglelab.game.board import Boards, TileSet
from bogglelab.game.sources import Bag, Dice, Die, Letters, Source
from bogglelab.jit import kernel

MOST_CELLS = MOST_DICE = 1024

# For each source: the field with its contents, whether those are dice and not (tile, amount)
# pairs, and what a draw takes from an amount.
_FORMS = {
    Dice.key: ("dice", True, 1.0),
    Bag.key: ("counts", False, 1.0),
    Letters.key: ("weights", False, 0.0),
}


class Rolls(NamedTuple):
    """Boards, with all that chance decided about them. Each array is [board, cell]."""

    codes: Codes
    kinds: NDArray[np.int16]  # -1 in a fixed cell
    # Random bonuses go to the first cells in this order that are no holes. Without any it is empty.
    order: NDArray[np.int16]

    @classmethod
    def joined(cls, parts: list["Rolls"]) -> "Rolls":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, which: Ints) -> "Rolls":
        return Rolls._make(array.take(which, axis=0) for array in self)


class Supply:
    def __init__(self, source: Source, tiles: TileSet | None = None) -> None:
        """Codes are positions in `tiles`, which by default are the source's own."""
        self.source, self.tiles = source, tiles or source.tiles
        if source.key not in _FORMS:
            raise InputError(f"{source} were not made by chance. Set dice, letters or bag.")
        self._field, self.is_dice, depletion = _FORMS[source.key]
        self.contents = getattr(source, self._field)
        copies = [1 if self.is_dice else each[1] for each in self.contents]
        self.dice: list[Die] = [each if self.is_dice else each[:1] for each in self.contents]
        if source.shape.cells > MOST_CELLS or len(self.dice) > MOST_DICE:
            limit = f"at most {MOST_CELLS:,} cells and {MOST_DICE:,} dice"
            raise InputError(f"{source} are too large for questions of chance, which take {limit}.")
        sizes = np.array([len(die) for die in self.dice], np.int64)
        faces = np.zeros((len(sizes), sizes.max()), np.uint8)
        self.shows = np.zeros((len(sizes), len(self.tiles)))  # the chance of [kind, tile]
        for kind, die in enumerate(self.dice):
            faces[kind, : len(die)] = codes = [self.tiles.index(face) for face in die]
            self.shows[kind] = np.bincount(codes, minlength=len(self.tiles)) / len(die)
        self.kinds = DiceKinds(faces, sizes, np.array(copies, np.float64), depletion)
        self.open_cells = np.array(source.open_cells, np.int64)
        self.layout = np.zeros(source.shape.cells, np.uint8)  # the codes of fixed tiles
        for cell, tile in source.fixed:
            self.layout[cell] = self.tiles.index(tile)

    @property
    def shares(self) -> Floats:
        """The chance of each tile in an open cell."""
        shares: Floats = self.kinds.copies @ self.shows / self.kinds.copies.sum()
        return shares

    @property
    def setting(self) -> dict[str, Any]:
        """The key of [boards] that gives these dice, weights or this bag, with its value."""
        value = list(map("".join, self.dice)) if self.is_dice else dict(self.contents)
        return {self.source.key: value}

    def refilled(self, contents: Iterable[Any]) -> "Supply":
        """With other dice, or other (tile, amount) pairs."""
        changed: dict[str, Any] = {self._field: tuple(map(tuple, contents))}
        return Supply(replace(self.source, **changed), self.tiles)

    def roll(self, count: int, random: RandomState) -> Rolls:
        """From equal generators, sources that differ in a face give boards that differ in it."""
        codes = np.tile(self.layout, (count, 1))
        kinds = np.full(codes.shape, -1, np.int16)
        cells = np.arange(len(self.layout) if self.source.random_bonuses else 0, dtype=np.int16)
        rolls = Rolls(codes, kinds, np.tile(cells, (count, 1)))
        _roll(self.kinds, self.open_cells, np.empty(len(self.dice)), random, rolls)
        return rolls

    def boards(self, rolls: Rolls) -> Boards:
        source, bonuses = self.source, None
        if source.fixed_bonuses is not None:
            bonuses = np.tile(np.array(source.fixed_bonuses, np.uint8), (len(rolls.codes), 1))
        elif source.random_bonuses is not None:
            bonuses = np.zeros_like(rolls.codes)
            dealt = np.repeat(np.arange(1, 5, dtype=np.uint8), source.random_bonuses)
            hole = self.tiles.index(BLOCKED) if BLOCKED in self.tiles else -1
            _deal_bonuses(rolls, hole, dealt, bonuses)
        return Boards(source.shape, self.tiles, rolls.codes, bonuses)


@kernel
def _roll(
    kinds: DiceKinds, open_cells: Ints, left: Floats, random: RandomState, rolls: Rolls
) -> None:
    order = rolls.order
    for n in range(len(rolls.codes)):
        total = restock(left, kinds)
        for cell in open_cells:
            kind = rolls.kinds[n, cell] = weighted(left, total, random)
            left[kind] -= kinds.depletion
            total -= kinds.depletion
            rolls.codes[n, cell] = kinds.faces[kind, below(kinds.sizes[kind], random)]
        for place in range(1, order.shape[1]):
            other = below(place + 1, random)
            order[n, place], order[n, other] = order[n, other], order[n, place]


@kernel
def _deal_bonuses(rolls: Rolls, hole: int, dealt: Codes, bonuses: Codes) -> None:
    for n in range(len(bonuses)):
        done = 0
        for cell in rolls.order[n]:
            if done < len(dealt) and rolls.codes[n, cell] != hole:
                bonuses[n, cell] = dealt[done]
                done += 1
