"""Integers and words between NumPy and Arrow, with no Python object for each.

pyarrow's own conversions import pandas, which would add a third to a worker's start.
"""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bogglelab.game.arrays import Integers
from bogglelab.game.words import WordList


def to_arrow(values: NDArray[np.number], valid: NDArray[np.bool_] | None = None) -> pa.Array:
    """Wrap an array of numbers for Arrow, with a null wherever `valid` is false."""
    bitmap = None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
    data = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [bitmap, data])


def to_numpy(column: pa.ChunkedArray) -> Integers:
    """Return a column as one array. It must be int64, with no nulls."""
    chunks = [
        np.frombuffer(chunk.buffers()[1], np.int64, len(chunk), 8 * chunk.offset)
        for chunk in column.chunks
        if len(chunk)
    ]
    return chunks[0] if len(chunks) == 1 else np.concatenate([np.zeros(0, np.int64), *chunks])


def word_array(words: WordList) -> pa.StringArray:
    """Return the words as an Arrow array, in the order of their ids."""
    text = np.frombuffer(words.text.encode(), np.uint8)
    is_end = text == ord("\n")
    offsets = np.zeros(len(words) + 1, np.int32)
    offsets[1:] = np.flatnonzero(is_end) - np.arange(len(words))
    buffers = pa.py_buffer(offsets), pa.py_buffer(text[~is_end])
    return pa.StringArray.from_buffers(len(words), *buffers)
