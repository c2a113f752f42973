"""Dice, weights and bags in one form, and rolls that remember which die lies where."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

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
    """A random source as arrays that kernels can roll. Weights and bags become one-faced dice."""

    def __init__(self, source: Source, tiles: TileSet | None = None) -> None:
        """Codes are positions in `tiles`, which by default are the source's own."""
        self.source, self.tiles = source, tiles or source.tiles
        if not isinstance(source, Dice | Bag | Letters):
            raise InputError(f"{source} were not made by chance. Set dice, letters or bag.")
        self.is_dice = isinstance(source, Dice)
        self.amounts: dict[str, float] = (
            {} if isinstance(source, Dice) else {**source.config_value()}
        )
        self.dice: list[Die] = [(tile,) for tile in self.amounts]
        copies = list(self.amounts.values())
        if isinstance(source, Dice):
            self.dice, copies = list(source.dice), [1] * len(source.dice)
        depletion = 0.0 if isinstance(source, Letters) else 1.0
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

    def with_dice(self, dice: Iterable[Iterable[str]]) -> "Supply":
        """Return the supply with other dice."""
        assert isinstance(self.source, Dice)
        return Supply(replace(self.source, dice=tuple(map(tuple, dice))), self.tiles)

    def with_amounts(self, amounts: Mapping[str, float]) -> "Supply":
        """Return the supply with other weights, or other counts in its bag."""
        pairs = tuple((tile, amount) for tile, amount in sorted(amounts.items()) if amount)
        if isinstance(self.source, Letters):
            return Supply(replace(self.source, weights=pairs), self.tiles)
        assert isinstance(self.source, Bag)
        counts = tuple((tile, round(count)) for tile, count in pairs)
        return Supply(replace(self.source, counts=counts), self.tiles)

    def roll(self, count: int, random: RandomState) -> Rolls:
        """Roll boards. From equal generators, sources that differ in one face differ only in it."""
        codes = np.tile(self.layout, (count, 1))
        kinds = np.full(codes.shape, -1, np.int16)
        cells = np.arange(len(self.layout) if self.source.random_bonuses else 0, dtype=np.int16)
        rolls = Rolls(codes, kinds, np.tile(cells, (count, 1)))
        _roll(self.kinds, self.open_cells, np.empty(len(self.dice)), random, rolls)
        return rolls

    def boards(self, rolls: Rolls) -> Boards:
        """Turn rolls into boards, with their bonuses."""
        source, bonuses = self.source, None
        if source.fixed_bonuses is not None:
            bonuses = np.tile(np.array(source.fixed_bonuses, np.uint8), (len(rolls.codes), 1))
        elif source.random_bonuses is not None:
            bonuses = np.zeros_like(rolls.codes)
            dealt = source.random_bonuses.codes()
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
