"""What a set of dice can show. Each die shows one face, so this is bipartite matching."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.alphabet import Alphabet
from bogglelab.game.sources import Die
from bogglelab.game.tiling import Cut, Tiling
from bogglelab.jit import inline, kernel

_NONE = -1


class MatchTables(NamedTuple):
    """Which dice carry each tile, and the state of a matching."""

    carriers: NDArray[np.int64]  # the dice that carry each tile…
    starts: NDArray[np.int64]  # …and where each tile's begin
    showing: NDArray[np.int64]  # [die]: a tile, or _NONE
    queue: NDArray[np.int64]
    freed_die: NDArray[np.int64]  # [tile]: the die that it would give up…
    freed_for: NDArray[np.int64]  # …and the tile that would get it; _NONE if not reached


class DiceMatcher:
    """Gives each wanted tile a die of its own. `tiles` lists all that may be asked about."""

    def __init__(self, dice: Sequence[Collection[str]], tiles: Sequence[str]) -> None:
        self._tiles, self._dice_count = tiles, len(dice)
        self._codes = {tile: code for code, tile in enumerate(tiles)}
        carriers = [[n for n, die in enumerate(dice) if tile in die] for tile in tiles]
        self._carriers = np.array([die for some in carriers for die in some], np.int64)
        self._starts = np.cumsum([0, *map(len, carriers)], dtype=np.int64)

    def unmatched(self, codes: NDArray[np.integer]) -> NDArray[np.int64]:
        """For each row of tile codes, count the tiles that are left without a die."""
        return self._match(np.ascontiguousarray(codes, np.int16), stop_at_first=False)[0]

    def bottleneck(self, tiles: Iterable[str]) -> set[str]:
        """Find tiles that together need more dice than carry them. Empty if all can be shown."""
        codes = np.array([[self._codes[tile] for tile in tiles]], np.int16)
        unmatched, freed_for = self._match(codes, stop_at_first=True)
        if not unmatched[0]:
            return set()
        return {self._tiles[code] for code in np.flatnonzero(freed_for != _NONE).tolist()}

    def tables(self) -> MatchTables:
        """Return what a kernel needs, with new scratch arrays, so that threads can share us."""
        queue, freed_die, freed_for = np.empty((3, len(self._tiles)), np.int64)
        showing = np.empty(self._dice_count, np.int64)
        return MatchTables(self._carriers, self._starts, showing, queue, freed_die, freed_for)

    def _match(
        self, codes: NDArray[np.int16], *, stop_at_first: bool
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        unmatched, tables = np.zeros(len(codes), np.int64), self.tables()
        _match_rows(tables, codes, stop_at_first, unmatched)
        return unmatched, tables.freed_for


def bottleneck(dice: Sequence[Die], tiles: Collection[str]) -> set[str]:
    """Find tiles that together need more dice than carry them. Empty if all can be shown."""
    return DiceMatcher(dice, sorted(set(tiles))).bottleneck(tiles)


class Speller:
    """Says whether some faces, on at most `cells` of the dice, spell a folded word."""

    # The answer ignores where tiles lie, so it holds under any of these rules.
    SUPPORTED_RULES = frozenset(
        {
            "adjacency",
            "wrap",
            "min_length",
            "max_length",
            "scoring",
            "letter_values",
            "length_multiplier",
            "alphabet",
        }
    )

    def __init__(self, dice: Sequence[Die], alphabet: Alphabet, cells: int | None = None) -> None:
        carried = [{piece for face in die for piece in alphabet.spellings(face)} for die in dice]
        pieces = sorted(set().union(*carried))
        self._tiling, self._matcher = Tiling(pieces), DiceMatcher(carried, pieces)
        self._cells = cells or len(dice)

    def __call__(self, word: str) -> bool:
        return self._tiling.has_cut(word, self._can_show)

    def _can_show(self, pieces: Cut) -> bool:
        return len(pieces) <= self._cells and not self._matcher.bottleneck(pieces)


@kernel
def _match_rows(
    tables: MatchTables, codes: NDArray[np.int16], stop_at_first: bool, unmatched: NDArray[np.int64]
) -> None:
    for row in range(len(codes)):
        unmatched[row] = count_unmatched(tables, codes[row], stop_at_first)


@inline
def count_unmatched(tables: MatchTables, codes: NDArray[np.int16], stop_at_first: bool) -> int:
    """Match tiles to dice by augmenting paths, and count the tiles that are left without one.

    For each tile, it searches breadth first for a chain of tiles that can each move to another die,
    and that ends at a free die.
    """
    carriers, starts, showing, queue, freed_die, freed_for = tables
    showing.fill(_NONE)
    unmatched = 0
    for cell in range(len(codes)):
        tile = wanted = codes[cell]
        freed_for.fill(_NONE)
        queue[0] = freed_for[wanted] = wanted
        taken, queued, free = 0, 1, _NONE
        while free == _NONE and taken < queued:
            tile, taken = queue[taken], taken + 1
            for at in range(starts[tile], starts[tile + 1]):
                other = showing[carriers[at]]
                if other == _NONE:
                    free = carriers[at]
                    break
                if freed_for[other] == _NONE:
                    freed_die[other], freed_for[other] = carriers[at], tile
                    queue[queued], queued = other, queued + 1
        if free == _NONE:
            unmatched += 1
            if stop_at_first:
                break
            continue
        showing[free] = tile
        while tile != wanted:
            showing[freed_die[tile]] = freed_for[tile]
            tile = freed_for[tile]
    return unmatched
