"""Read back the text that `roll` and runs write, ten times as fast as the general parser."""

import numpy as np
import pyarrow as pa
from numpy import uint64 as u64
from numpy.typing import NDArray

from bogglelab.game.alphabet import Alphabet
from bogglelab.game.board import MAX_TILES, Boards, Shape
from bogglelab.jit import kernel

_SLASH, _SMALL_A, _SMALL_Z = b"/az"


def from_stored_form(texts: pa.LargeStringArray, shape: Shape, alphabet: Alphabet) -> Boards | None:
    """None unless each text is exactly what `board_strings` writes for a board of that shape,
    with tiles of one or two ASCII letters."""
    _, ends, data = texts.buffers()
    if texts.null_count or min(shape) == 1:
        return None
    # Copies, so that one compiled kernel serves whether or not Arrow's memory is writable.
    offsets = np.frombuffer(ends, np.int64, len(texts) + 1, 8 * texts.offset)
    text = np.append(np.frombuffer(data, np.uint8)[offsets[0] : offsets[-1]], np.zeros(2, np.uint8))
    pairs, codes = np.zeros(MAX_TILES, np.uint16), np.empty((len(texts), *shape), np.uint8)
    count = _read(text, offsets - offsets[0], np.zeros(1 << 16, np.uint8), pairs, codes)
    found = [bytes(divmod(pair, 256)).rstrip(b"\0") for pair in pairs[:count].tolist()]
    try:
        tiles = [tile.decode("ascii") for tile in found]
        if not tiles or any(alphabet.tile(tile) != tile for tile in tiles):
            return None
    except ValueError:
        return None
    in_order = tuple(sorted(tiles))
    recoded = codes.tobytes().translate(bytes([0, *map(in_order.index, tiles)]).ljust(256))
    return Boards(shape, in_order, np.frombuffer(recoded, np.uint8).reshape(len(texts), -1))


@kernel
def _read(
    text: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    numbers: NDArray[np.uint8],  # [a tile's two bytes]: its number, from 1, in order of appearance
    pairs: NDArray[np.uint16],  # the bytes of each tile in that order
    grids: NDArray[np.uint8],
) -> int:
    """Fill `grids` with the tiles' numbers. Gives how many tiles there are, or 0 on a mismatch."""
    boards, rows, cols = grids.shape
    at, count = u64(0), 0
    for board in range(boards):
        end = u64(offsets[board + 1])
        for row in range(rows):
            for col in range(cols):
                if at >= end:
                    return 0
                pair, at = u64(text[at]) << u64(8), at + u64(1)
                if _SMALL_A <= text[at] <= _SMALL_Z:
                    pair, at = pair | u64(text[at]), at + u64(1)
                if not numbers[pair]:
                    if count == len(pairs):
                        return 0
                    pairs[count], count = pair, count + 1
                    numbers[pair] = count
                grids[board, row, col] = numbers[pair]
            if row + 1 < rows:
                if text[at] != _SLASH:
                    return 0
                at += u64(1)
        if at != end:
            return 0
    return count
