"""Boards in their stored form, with no Python string per board."""

import numpy as np
import pyarrow as pa
from numpy import uint64 as u64
from numpy.typing import NDArray

from bogglelab.game.board import Boards
from bogglelab.jit import kernel

_SLASH = ord("/")


def board_strings(boards: Boards) -> pa.StringArray:
    """Encode boards in their stored form, with no Python object for each."""
    encoded = [tile.encode() for tile in boards.tiles]
    sizes = np.array([len(tile) for tile in encoded], np.uint64)
    width = int(sizes.max(initial=1))
    spellings = np.array(encoded, f"S{width}").view(np.uint8).reshape(-1, width)
    text = np.empty(len(boards) * (boards.shape.cells * width + boards.shape.rows), np.uint8)
    offsets = np.zeros(len(boards) + 1, np.int64)
    grids = np.require(boards.codes, requirements=["C", "W"]).reshape(len(boards), *boards.shape)
    _spell(grids, spellings, sizes, text, offsets)
    buffers = pa.py_buffer(offsets), pa.py_buffer(text[: offsets[-1]])
    return pa.LargeStringArray.from_buffers(len(boards), *buffers).cast(pa.string())


@kernel
def _spell(
    grids: NDArray[np.uint8],
    spellings: NDArray[np.uint8],
    sizes: NDArray[np.uint64],
    text: NDArray[np.uint8],
    offsets: NDArray[np.int64],
) -> None:
    count, rows, cols = grids.shape
    end = u64(0)
    for n in range(count):
        for row in range(rows):
            for col in range(cols):
                code, at = grids[n, row, col], u64(1)
                text[end] = spellings[code, 0]
                while at < sizes[code]:
                    text[end + at] = spellings[code, at]
                    at += u64(1)
                end += at
            text[end] = _SLASH
            end += u64(1)
        end -= u64(rows > 1)  # only a single row keeps its slash
        offsets[n + 1] = end
