"""Integers and words between NumPy and Arrow, with no Python object for each.

pyarrow's own conversions import pandas, which would add a third to a worker's start.
"""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bogglelab.game.arrays import Integers
from bogglelab.game.words import WordList


def to_arrow(values: NDArray[np.number]) -> pa.Array:
    """Wrap an array of numbers for Arrow."""
    data = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, data])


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


class WordViews:
    """Spells words by their ids, twice as fast as Arrow's `take`.

    A word's view has 16 bytes and holds most words whole, so it costs one miss of the cache.
    """

    def __init__(self, words: WordList) -> None:
        _, views, *self._texts = word_array(words).cast(pa.string_view()).buffers()
        # Id -1 picks the last, which is empty.
        self._views = np.append(np.frombuffer(views, "V16", len(words)), np.zeros(1, "V16"))

    def take(self, ids: NDArray[np.integer]) -> pa.StringArray:
        """Return the words with these ids, and null for -1."""
        is_valid = np.packbits(ids >= 0, bitorder="little")
        buffers = [pa.py_buffer(is_valid), pa.py_buffer(self._views.take(ids)), *self._texts]
        return pa.Array.from_buffers(pa.string_view(), len(ids), buffers).cast(pa.string())
