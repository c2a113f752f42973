"""The columns of a row. Readers use this too, so it must not import the solver."""

import numpy as np
import pyarrow as pa

from bogglelab.game.words import WordList

LENGTH_COLUMNS = (*(f"words_{length}" for length in range(1, 10)), "words_10_plus")

WORD_LIST = pa.list_(pa.field("element", pa.string()))

# int64 throughout: smaller types overflow in an analyst's arithmetic, and save nothing on disk.
_FIELDS = (
    pa.field("board_id", pa.int64(), nullable=False),
    pa.field("board", pa.string(), nullable=False),
    pa.field("word_count", pa.int64(), nullable=False),
    pa.field("score", pa.int64(), nullable=False),
    pa.field("longest_word", pa.string()),
    pa.field("longest_length", pa.int64(), nullable=False),
    *(pa.field(name, pa.int64(), nullable=False) for name in LENGTH_COLUMNS),
)


def row_schema(*, words: bool = False) -> pa.Schema:
    return pa.schema([*_FIELDS, pa.field("words", WORD_LIST)] if words else _FIELDS)


def word_array(words: WordList) -> pa.StringArray:
    """The words by id, made without a Python string for each."""
    text = np.frombuffer(words.text.encode(), np.uint8)
    is_end = text == ord("\n")
    offsets = np.zeros(len(words) + 1, np.int32)
    offsets[1:] = np.flatnonzero(is_end) - np.arange(len(words))
    return pa.StringArray.from_buffers(
        len(words), pa.py_buffer(offsets), pa.py_buffer(text[~is_end])
    )
