"""A run's rows, streamed from a disk or from S3. Each file is checksummed before it is read."""

import hashlib
import os
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import pyarrow as pa
import pyarrow.parquet as pq

from bogglelab.errors import RunError
from bogglelab.game.arrow_arrays import to_numpy
from bogglelab.results.expressions import Values
from bogglelab.store.damage import DECODING_ERRORS, decoding
from bogglelab.store.folder import SEARCH_ROWS, RunFolder
from bogglelab.store.locations import storage_at
from bogglelab.store.parquet import open_parquet
from bogglelab.store.shard_files import check_shard, open_shard
from bogglelab.store.shards import Shard

if TYPE_CHECKING:
    from pyarrow.dataset import Expression

RunLocation = str | os.PathLike[str] | RunFolder

_BLOCK_BYTES = 8 << 20
_SOUND: WeakKeyDictionary[RunFolder, set[Shard]] = WeakKeyDictionary()


def require_sound(folder: RunFolder, shard: Shard) -> None:
    """Raise DamageError unless every byte of a shard is as written. Each is checked only once.

    Page checksums are not enough: they leave out the headers and the footer, and DuckDB ignores
    them.
    """
    sound = _SOUND.setdefault(folder, set())
    if shard in sound:
        return
    if not _matches_receipt(folder, shard) and not check_shard(folder, shard, thorough=True):
        # Another version of pyarrow wrote it, so only the checksums of its pages can vouch for it.
        with open_shard(folder, shard) as parquet:
            for group in range(parquet.num_row_groups):
                parquet.read_row_group(group, use_threads=False)
    sound.add(shard)


def _matches_receipt(folder: RunFolder, shard: Shard) -> bool:
    """Checksum a file against the receipt in the sums, which saves reading the shard's tally."""
    name, checksum = folder.manifest.output.name_of(shard), hashlib.sha256()
    with decoding(folder.storage, name), folder.storage.open(name) as file:
        while block := file.read(_BLOCK_BYTES):
            checksum.update(block)
    return checksum.hexdigest() == folder.receipt(shard).sha256


def rows_schema(folder: RunFolder) -> pa.Schema:
    """Return the schema of a run's rows, with pandas' own types for periods and intervals."""
    if any(column.type.startswith("arrow:") for column in folder.manifest.output.columns):
        import pandas as pd

        pa.array(pd.PeriodIndex([], freq="D"))  # the first use of one registers them with Arrow
    return folder.manifest.output.schema


def read_rows(
    folder: RunFolder, shards: Iterable[Shard], columns: list[str], condition: "Expression | None"
) -> Iterator[pa.Table]:
    """Yield the rows that meet a condition, in order, a row group at a time. No table is empty."""
    schema = rows_schema(folder)
    tested = _columns_in(condition, schema)
    needed = list(dict.fromkeys([*columns, *tested]))

    def read(parquet: pq.ParquetFile, group: int, names: list[str]) -> pa.Table:
        # The files hold a duration or a period as a number, and a time in UTC.
        types = pa.schema([schema.field(name) for name in names])
        return parquet.read_row_group(group, names, use_threads=False).select(names).cast(types)

    for shard in shards:
        require_sound(folder, shard)
        with open_shard(folder, shard) as parquet:
            for group in range(parquet.num_row_groups):
                if tested and not len(read(parquet, group, tested).filter(condition)):
                    continue
                table = read(parquet, group, needed)
                if condition is not None:
                    table = table.filter(condition)
                if len(table):
                    yield table.select(columns)


def _columns_in(condition: "Expression | None", schema: pa.Schema) -> list[str]:
    """List the columns that a condition uses. Arrow tells that only by failing without them."""
    if condition is None:
        return []
    used, empty = [], schema.empty_table()
    for name in schema.names:
        try:
            empty.drop_columns(name).filter(condition)
        except pa.ArrowInvalid:
            used.append(name)
    return used


def read_range(
    folder: RunFolder, shards: Sequence[Shard], columns: list[str], boards: range
) -> pa.Table:
    """Read the rows of consecutive finished boards, in a run that kept every row."""
    tables = []
    first = bisect_right(shards, boards.start, key=lambda shard: shard.stop)
    last = bisect_right(shards, boards.stop - 1, key=lambda shard: shard.start)
    for shard in shards[first:last]:
        require_sound(folder, shard)
        with open_shard(folder, shard) as parquet:
            stop, footer = shard.start, parquet.metadata
            for group in range(footer.num_row_groups):
                start, stop = stop, stop + footer.row_group(group).num_rows
                if start < boards.stop and boards.start < stop:
                    rows = parquet.read_row_group(group, columns, use_threads=False)
                    tables.append(rows[max(boards.start - start, 0) : boards.stop - start])
    # Arrow's allocator reuses its memory, where NumPy's would take fresh pages each time.
    return pa.concat_tables(tables).combine_chunks()


def search_rows(run: RunLocation) -> pa.Table | None:
    """Read what `search --out` wrote there, or return None if the folder holds no search."""
    if isinstance(run, RunFolder) or not (storage := storage_at(run)).exists(SEARCH_ROWS):
        return None
    data = pa.py_buffer(storage.read(SEARCH_ROWS))
    try:
        parquet = open_parquet(data)
        return parquet.read(use_threads=False).replace_schema_metadata(parquet.metadata.metadata)
    except DECODING_ERRORS as error:
        raise RunError(f"{storage.shown(SEARCH_ROWS)} is damaged. Search again.") from error


def numbers_of(column: pa.ChunkedArray) -> Values:
    """A numeric column in NumPy: as integers if it can be, and else with NaN for an empty cell."""
    if not column.null_count and (pa.types.is_signed_integer(column.type) or column.type == "bool"):
        return to_numpy(column if column.type == "int64" else column.cast("int64"))
    floats: Values = column.cast("float64", safe=False).to_numpy()
    return floats
