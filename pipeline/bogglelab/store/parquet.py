"""Tables into one Parquet file, as cheaply as pandas, Polars and DuckDB all allow."""

import hashlib
import io
from collections.abc import Iterable, Mapping
from typing import IO, Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from bogglelab.results.columns import LENGTH_COLUMNS

FOOTER_KEY = b"bogglelab"

# Small tables, as `keep` leaves them, wait until they fill a row group.
_GROUP_ROWS = 1 << 15
_GROUP_BYTES = 8 << 20

# Chosen by measurement. A dictionary costs half as much again for integers, and twice as much
# for boards. Columns that are nearly all zero compress fastest as they are.
_ENCODINGS = {
    **dict.fromkeys(
        ["board_id", "word_count", "score", "longest_length", *LENGTH_COLUMNS],
        "DELTA_BINARY_PACKED",
    ),
    **dict.fromkeys(["words_1", "words_2", "words_9", "words_10_plus"], "PLAIN"),
    **dict.fromkeys(["board", "longest_word", "word"], "DELTA_LENGTH_BYTE_ARRAY"),
}
_NEVER_FILTERED_BY_RANGE = {"board", "longest_word", "words", *LENGTH_COLUMNS}


class Receipt(NamedTuple):
    """What a file must be."""

    rows: int
    bytes: int
    sha256: str


def write_parquet(
    file: IO[bytes], schema: pa.Schema, tables: Iterable[pa.Table], footer: Mapping[bytes, str]
) -> Receipt:
    """The same tables always give the same bytes."""
    sink, rows = _Sink(file), 0
    with pq.ParquetWriter(sink, schema, **_options(schema)) as writer:
        for group in _row_groups(tables):
            writer.write_table(group)
            sink.drain()
            rows += len(group)
        writer.add_key_value_metadata(footer)
    sink.drain()
    return Receipt(rows, sink.tell(), sink.checksum.hexdigest())


def _options(schema: pa.Schema) -> dict[str, Any]:
    others = [name for name in schema.names if name not in _ENCODINGS]
    return {
        "compression": "zstd",
        "compression_level": 1,
        "column_encoding": {name: _ENCODINGS[name] for name in schema.names if name in _ENCODINGS},
        "use_dictionary": [*others, "words.list.element"],
        "write_statistics": [n for n in schema.names if n not in _NEVER_FILTERED_BY_RANGE],
        "write_batch_size": 8192,
        "write_page_checksum": True,
        "store_schema": False,
    }


def _row_groups(tables: Iterable[pa.Table]) -> Iterable[pa.Table]:
    waiting: list[pa.Table] = []
    rows = size = 0
    for table in filter(len, tables):
        waiting.append(table)
        rows, size = rows + len(table), size + table.get_total_buffer_size()
        if rows >= _GROUP_ROWS or size >= _GROUP_BYTES:
            yield pa.concat_tables(waiting)
            waiting, rows, size = [], 0, 0
    if waiting:
        yield pa.concat_tables(waiting)


class _Sink(io.RawIOBase):
    """Holds pyarrow's output until it is drained, so that a full disk is our error to report."""

    def __init__(self, file: IO[bytes]) -> None:
        self.checksum = hashlib.sha256()
        self._file = file
        self._parts: list[bytes] = []
        self._size = 0

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._parts.append(bytes(data))
        self._size += len(data)
        return len(data)

    def tell(self) -> int:
        return self._size

    def drain(self) -> None:
        for part in self._parts:
            self.checksum.update(part)
            self._file.write(part)
        self._parts.clear()
