"""Array helpers that the readers and the solvers share: text as numbers, and ranges."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

CodePoints = NDArray[np.uint8 | np.uint32]
Integers = NDArray[np.int64]


def to_code_points(text: str) -> CodePoints:
    """The text as numbers, of one byte each if it is ASCII."""
    if text.isascii():
        return np.frombuffer(text.encode(), np.uint8)
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def encoding_of(code_points: CodePoints) -> str:
    """What decodes the array's bytes back into text."""
    return "ascii" if code_points.itemsize == 1 else "utf-32-le"


def ranges(starts: NDArray[Any], sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    """The numbers in several ranges, one range after another."""
    shifts: NDArray[np.int64] = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
    return shifts + np.arange(len(shifts))


def look_up(table: NDArray[Any], positions: NDArray[np.integer]) -> NDArray[Any]:
    """Return `table.take(positions)`, for a table of bytes. Byte positions are far quicker."""
    if positions.itemsize > 1:
        return table.take(positions)
    found = bytearray(positions.tobytes()).translate(table.tobytes()[:256].ljust(256))
    return np.frombuffer(found, table.dtype).reshape(positions.shape)


def distinct(positions: NDArray[np.integer], size: int) -> list[int]:
    """List the values that occur in an array of positions below `size`, in ascending order."""
    if positions.itemsize > 1:
        return list(map(int, np.flatnonzero(np.bincount(positions.ravel()))))
    data = positions.tobytes()
    return [position for position in range(min(size, 256)) if position in data]
