"""For many boards at once: how many tiles of each the dice cannot show."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.board import TileSet
from bogglelab.game.sources import Dice
from bogglelab.jit import inline, kernel

_NONE = -1


class _Carriers(NamedTuple):
    dice: NDArray[np.int64]  # those that carry each tile…
    starts: NDArray[np.int64]  # …and where each tile's begin


class _Hand(NamedTuple):
    showing: NDArray[np.int64]  # [die]: a tile, or _NONE
    freed_die: NDArray[np.int64]  # [tile]: the die that this tile would give up…
    freed_for: NDArray[np.int64]  # …and the tile that would get it; _NONE if not yet reached
    queue: NDArray[np.int64]


class Shortfall:
    def __init__(self, dice: Dice, tiles: TileSet) -> None:
        carriers = [[n for n, die in enumerate(dice.dice) if tile in die] for tile in tiles]
        starts = np.cumsum([0, *map(len, carriers)])
        self._carriers = _Carriers(np.concatenate(carriers).astype(np.int64), starts)
        self._hand = _Hand(np.empty(len(dice.dice), np.int64), *np.empty((3, len(tiles)), np.int64))

    def of(self, codes: NDArray[np.uint8]) -> NDArray[np.int64]:
        unshown = np.zeros(len(codes), np.int64)
        _count_unshown(codes, self._carriers, self._hand, unshown)
        return unshown


@kernel
def _count_unshown(
    codes: NDArray[np.uint8], carriers: _Carriers, hand: _Hand, unshown: NDArray[np.int64]
) -> None:
    for board in range(len(codes)):
        hand.showing.fill(_NONE)
        for cell in range(codes.shape[1]):
            unshown[board] += not _show(codes[board, cell], carriers, hand)


@inline
def _show(wanted: int, carriers: _Carriers, hand: _Hand) -> bool:
    """Search breadth first for a chain of tiles that can each move over, ending at a free die."""
    hand.freed_for.fill(_NONE)
    hand.queue[0], hand.freed_for[wanted] = wanted, wanted
    taken, queued = 0, 1
    while taken < queued:
        tile, taken = hand.queue[taken], taken + 1
        for at in range(carriers.starts[tile], carriers.starts[tile + 1]):
            die = carriers.dice[at]
            other = hand.showing[die]
            if other == _NONE:
                hand.showing[die] = tile
                while tile != wanted:
                    hand.showing[hand.freed_die[tile]] = hand.freed_for[tile]
                    tile = hand.freed_for[tile]
                return True
            if hand.freed_for[other] == _NONE:
                hand.freed_die[other], hand.freed_for[other] = die, tile
                hand.queue[queued], queued = other, queued + 1
    return False
