"""What a set of dice can show. Each die shows one face, so this is bipartite matching."""

import re
from collections.abc import Collection, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.alphabet import Alphabet
from bogglelab.game.sources import Die
from bogglelab.jit import kernel

_NONE = -1


class DiceMatcher:
    """Gives each wanted tile a die of its own. `tiles` are those to be asked about. One thread."""

    def __init__(self, dice: Sequence[Collection[str]], tiles: Sequence[str]) -> None:
        self._tiles, self._codes = tiles, {tile: code for code, tile in enumerate(tiles)}
        carriers = [[n for n, die in enumerate(dice) if tile in die] for tile in tiles]
        self._tables = (
            np.array([die for some in carriers for die in some], np.int64),
            np.cumsum([0, *map(len, carriers)], dtype=np.int64),
            np.empty(len(dice), np.int64),
            *np.empty((3, len(tiles)), np.int64),
        )

    def unmatched(self, codes: NDArray[np.integer]) -> NDArray[np.int64]:
        """For each row of tile codes, how many of its tiles are left without a die."""
        counts = np.zeros(len(codes), np.int64)
        _match(np.ascontiguousarray(codes, np.int16), counts, False, *self._tables)
        return counts

    def bottleneck(self, tiles: Iterable[str]) -> set[str]:
        """Tiles that between them need more dice than carry them. Empty if all can be shown."""
        codes = np.array([[self._codes[tile] for tile in tiles]], np.int16)
        _match(codes, counts := np.zeros(1, np.int64), True, *self._tables)
        reached = (self._tables[-1] != _NONE).nonzero()[0] if counts[0] else ()
        return {self._tiles[code] for code in reached}


def bottleneck(dice: Sequence[Die], tiles: Collection[str]) -> set[str]:
    """Tiles that between them need more dice than carry them. Empty if all can be shown."""
    return DiceMatcher(dice, sorted(set(tiles))).bottleneck(tiles)


class Speller:
    """Says whether some faces, on at most `cells` of the dice, spell a folded word."""

    def __init__(self, dice: Sequence[Die], alphabet: Alphabet, cells: int | None = None) -> None:
        carried = [{piece for face in die for piece in alphabet.spellings(face)} for die in dice]
        self._pieces = {piece for pieces in carried for piece in pieces}
        self._matcher, self._cells = DiceMatcher(carried, sorted(self._pieces)), cells or len(dice)
        self._long = sorted(piece for piece in self._pieces if len(piece) > 1)
        self._before_long = re.compile("|".join([*(f"(?={piece})" for piece in self._long), "$"]))

    def __call__(self, word: str) -> bool:
        """Try each way to cut the word into faces, but only one order of the same faces."""
        todo: list[tuple[list[str], str]] = [([], word)]
        seen = set()
        while todo:
            used, rest = todo.pop()
            single = next(self._before_long.finditer(rest)).start()
            used, rest = sorted([*used, *rest[:single]]), rest[single:]
            if len(used) > self._cells or not self._pieces.issuperset(used):
                continue
            if tuple(used) not in seen and not self._matcher.bottleneck(used):
                if not rest:
                    return True
                seen.add(tuple(used))
                starts = filter(rest.startswith, [rest[0], *self._long])
                todo += [([*used, piece], rest[len(piece) :]) for piece in starts]
        return False


@kernel
def _match(
    codes: NDArray[np.int16],
    unmatched: NDArray[np.int64],
    stop_at_first: bool,
    carriers: NDArray[np.int64],  # the dice that carry each tile…
    starts: NDArray[np.int64],  # …and where each tile's begin
    showing: NDArray[np.int64],  # [die]: a tile, or _NONE
    queue: NDArray[np.int64],
    freed_die: NDArray[np.int64],  # [tile]: the die that it would give up…
    freed_for: NDArray[np.int64],  # …and the tile that would get it; _NONE if not reached
) -> None:
    """For each tile, search breadth first for a chain of tiles that can each move to another
    die, ending at a free one."""
    for row in range(len(codes)):
        showing.fill(_NONE)
        for cell in range(codes.shape[1]):
            tile = wanted = codes[row, cell]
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
                unmatched[row] += 1
                if stop_at_first:
                    return
                continue
            showing[free] = tile
            while tile != wanted:
                showing[freed_die[tile]] = freed_for[tile]
                tile = freed_for[tile]
