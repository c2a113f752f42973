"""A source as a table of amounts, which `design` may change."""

import numpy as np

from bogglelab.errors import InputError
from bogglelab.explore.sampler.draws import Floats
from bogglelab.explore.sampler.supply import Supply
from bogglelab.game.board import tile_set
from bogglelab.game.rules import Rules
from bogglelab.game.sources import Source

Change = dict[str, str | float | None]  # "die", "from" and "to", and without dice an "amount"

_LEAST_WEIGHT = 0.25  # in hundredths, of a letter that may not vanish
_SPECK = 1e-3


class TileAmounts:
    """The amounts that `design` starts from, and their limits.

    `start[group, tile]` counts the faces of each die, the tiles of a bag, or hundredths of the
    weight.
    """

    def __init__(self, source: Source, rules: Rules, *, every_letter: bool) -> None:
        letters = [
            t for t in map(rules.alphabet.tile, rules.alphabet.letters) if _has_value(t, rules)
        ]
        self.tiles = tile_set([*source.tiles, *letters])
        supply = self.supply = Supply(source, self.tiles)
        if not source.open_cells:
            raise InputError("boards.layout leaves no cell to fill, so there is nothing to design.")
        self.is_dice, self.is_whole = supply.is_dice, bool(supply.kinds.depletion)
        self._unit = 1 if self.is_whole else supply.kinds.copies.sum() / 100
        if self.is_dice:
            self.start: Floats = np.round(supply.shows * supply.kinds.sizes[:, None])
        else:
            self.start = (supply.kinds.copies @ supply.shows)[None] / self._unit
        # Holes, blanks and either/or tiles may go, but would be too easy a thing to add.
        is_plain = np.array([tile.isalpha() for tile in self.tiles])
        supplied = self.start.any(axis=0)
        may_add = np.isin(self.tiles, letters) | is_plain & supplied
        self.most = np.where(may_add, self.start.sum(axis=1, keepdims=True), self.start)
        least = np.minimum(self.start.sum(axis=0), 1 if self.is_whole else _LEAST_WEIGHT)
        self.least = np.where(is_plain & every_letter, least, 0)  # of each tile, in all

    def supply_for(self, amounts: Floats) -> Supply:
        """Return the supply that has these amounts."""
        if self.is_dice:
            dice = [list(die) for die in self.supply.dice]
            for group, old, new, amount in self._moves(amounts):
                for _ in range(round(amount)):  # in place, so that other faces roll as they did
                    dice[group][dice[group].index(old)] = new
            return self.supply.with_dice(dice)
        table = dict(self.supply.amounts)
        for n in np.flatnonzero(np.abs(amounts - self.start) >= _SPECK).tolist():
            table[self.tiles[n]] = self._in_users_units(amounts[0, n])
        return self.supply.with_amounts(table)

    def changes(self, amounts: Floats) -> list[Change]:
        """List the changes: one for each face, or without dice one for each pair of tiles."""
        changes: list[Change] = []
        for group, old, new, amount in self._moves(amounts):
            if self.is_dice:
                die = "".join(self.supply.dice[group])
                changes += [{"die": die, "from": old, "to": new} for _ in range(round(amount))]
            else:
                moved = self._in_users_units(amount)
                changes.append({"die": None, "from": old, "to": new, "amount": moved})
        return changes

    def _in_users_units(self, amount: float) -> float:
        if self.is_whole:
            return round(amount)
        return float(f"{amount * self._unit:.4g}") if amount >= _SPECK else 0

    def _moves(self, amounts: Floats) -> list[tuple[int, str, str, float]]:
        moves = []
        for group, gains in enumerate(amounts - self.start):
            while (amount := min(-gains.min(), gains.max())) >= _SPECK:
                old, new = gains.argmin(), gains.argmax()
                moves.append((group, self.tiles[old], self.tiles[new], float(amount)))
                gains[[old, new]] += amount, -amount
        return moves


def _has_value(tile: str, rules: Rules) -> bool:
    try:
        rules.require_values([tile])
    except InputError:
        return False
    return True
