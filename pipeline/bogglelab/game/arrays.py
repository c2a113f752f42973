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
