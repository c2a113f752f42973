"""Writes Parquet as cheaply as pandas, Polars and DuckDB can all still read it."""

import hashlib
import inspect
import io
from collections.abc import Iterable, Mapping
from typing import IO, Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from bogglelab.results.columns import TAG_ENDINGS, every_column

FOOTER_KEY = b"bogglelab"

# Small tables, as `keep` leaves them, wait until they fill a row group.
_GROUP_ROWS = 1 << 15
_GROUP_BYTES = 8 << 20

# Later versions of pyarrow end a page at 20,000 rows, which is a tenth slower to write.
_LIMITS_PAGES = "max_rows_per_page" in inspect.signature(pq.ParquetWriter).parameters
_WHOLE_PAGES = {"max_rows_per_page": 1 << 17} if _LIMITS_PAGES else {}


class Receipt(NamedTuple):
    """The rows, size and checksum that a finished file must have."""

    rows: int
    bytes: int
    sha256: str


class ParquetWriter:
    """A file that is written a table at a time. The same tables always give the same bytes."""

    def __init__(self, file: IO[bytes], schema: pa.Schema, footer: Mapping[bytes, str]) -> None:
        self._sink, self._footer = _Sink(file), footer
        self._writer = pq.ParquetWriter(self._sink, schema, **_options(schema))
        self._waiting: list[pa.Table] = []
        self._rows = self._waiting_rows = self._waiting_bytes = 0

    def __enter__(self) -> "ParquetWriter":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        with self._writer:
            if failure:
                return
            self._write_group()
            self._writer.add_key_value_metadata(self._footer)
        self._sink.drain()

    @property
    def receipt(self) -> Receipt:
        return Receipt(self._rows, self._sink.tell(), self._sink.checksum.hexdigest())

    def write(self, table: pa.Table) -> None:
        if len(table):
            self._waiting.append(table)
            self._waiting_rows += len(table)
            self._waiting_bytes += table.get_total_buffer_size()
        if self._waiting_rows >= _GROUP_ROWS or self._waiting_bytes >= _GROUP_BYTES:
            self._write_group()

    def _write_group(self) -> None:
        if self._waiting:
            self._writer.write_table(pa.concat_tables(self._waiting))
            self._sink.drain()
        self._rows += self._waiting_rows
        self._waiting, self._waiting_rows, self._waiting_bytes = [], 0, 0


def open_parquet(file: IO[bytes] | pa.Buffer) -> pq.ParquetFile:
    """Open a file so that each page is checked as it is read.

    Read it with `use_threads=False`. One of Arrow's threads that still holds a Python file when
    Python exits aborts the process, which is also why nothing is read ahead.
    """
    return pq.ParquetFile(file, page_checksum_verification=True, pre_buffer=False)


def write_parquet(
    file: IO[bytes], schema: pa.Schema, tables: Iterable[pa.Table], footer: Mapping[bytes, str]
) -> Receipt:
    """Write tables as one Parquet file, and return its receipt."""
    with ParquetWriter(file, schema, footer) as out:
        for table in tables:
            out.write(table)
    return out.receipt


def _options(schema: pa.Schema) -> dict[str, Any]:
    known = every_column()
    known["word"] = known["longest_word"]
    known = {
        f.name: known[f.name]
        for f in schema
        if f.name in known and known[f.name].type in str(f.type)
    }
    encodings = {name: column.encoding for name, column in known.items() if column.encoding}
    # A weighted tag's sums hardly repeat, so a dictionary would only cost time.
    weighted = [f.name for f in schema if f.type == "double" and f.name.endswith(TAG_ENDINGS)]
    encodings |= dict.fromkeys(weighted, "PLAIN")
    return {
        "compression": "zstd",
        "compression_level": 1,
        "column_encoding": encodings,
        "use_dictionary": [*(n for n in schema.names if n not in encodings), "words.list.element"],
        "write_statistics": [n for n in schema.names if n not in known or known[n].statistics],
        "write_batch_size": 8192,
        "write_page_checksum": True,
        "store_schema": False,
        **_WHOLE_PAGES,
    }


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
