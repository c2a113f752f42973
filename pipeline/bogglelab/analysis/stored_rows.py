"""A run's rows, streamed from a disk or from S3. Each file is checksummed before it is read."""

import json
import logging
import os
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bogglelab.errors import RunError
from bogglelab.game.arrow_arrays import to_numpy
from bogglelab.results.expressions import Values
from bogglelab.results.metrics import Metric, columns_of, require_stored
from bogglelab.store.damage import DECODING_ERRORS
from bogglelab.store.folder import PROOF_ROWS, SEARCH_ROWS, RunFolder
from bogglelab.store.locations import storage_at
from bogglelab.store.parquet import open_parquet
from bogglelab.store.shard_files import check_shard, matches_receipt, open_shard
from bogglelab.store.shards import Shard

if TYPE_CHECKING:
    from pyarrow.dataset import Expression

RunLocation = str | os.PathLike[str] | RunFolder

log = logging.getLogger(__name__)

_SOUND: WeakKeyDictionary[RunFolder, set[Shard]] = WeakKeyDictionary()


def require_sound(folder: RunFolder, shard: Shard) -> None:
    """Raise DamageError unless every byte of a shard is as written. Each is checked only once.

    Page checksums are not enough: they leave out the headers and the footer, and DuckDB ignores
    them.
    """
    sound = _SOUND.setdefault(folder, set())
    if shard in sound:
        return
    if not matches_receipt(folder, shard) and not check_shard(folder, shard, thorough=True):
        # Another version of pyarrow wrote it, so only the checksums of its pages can vouch for it.
        with open_shard(folder, shard) as parquet:
            for group in range(parquet.num_row_groups):
                parquet.read_row_group(group, use_threads=False)
    sound.add(shard)


def rows_schema(folder: RunFolder) -> pa.Schema:
    """Return the schema of a run's rows, with pandas' own types for periods and intervals."""
    if any(column.type.startswith("arrow:") for column in folder.manifest.output.columns):
        import pandas as pd

        pa.array(pd.PeriodIndex([], freq="D"))  # the first use of one registers them with Arrow
    return folder.manifest.output.schema


def readable_schema(folder: RunFolder) -> pa.Schema:
    """Return the schema of a run's rows and of its metrics, which can be read as if stored."""
    metrics = folder.manifest.metrics.values()
    fields = (pa.field(m.name, pa.bool_() if m.is_share else pa.float64()) for m in metrics)
    return pa.schema([*rows_schema(folder), *fields])


def metric_column(metric: Metric, rows: pa.Table) -> pa.Array:
    """Compute a metric from rows that hold its columns. It is null where it has no value."""
    values = metric.values(lambda name: numbers_of(rows[name]), len(rows)).astype(np.float64)
    return pa.array(values != 0 if metric.is_share else values, mask=np.isnan(values))


def read_typed(
    folder: RunFolder, names: Sequence[str], read: Callable[[list[str]], pa.Table]
) -> pa.Table:
    """Return stored columns and metrics, in their own types. `read` reads stored columns."""
    schema = readable_schema(folder)
    metrics = {
        name: folder.manifest.metrics[name] for name in names if name in folder.manifest.metrics
    }
    stored = [*(name for name in names if name not in metrics), *columns_of(metrics.values())]
    rows = read(list(dict.fromkeys(stored)) or ["board_id"])
    for name, metric in metrics.items():
        rows = rows.append_column(name, metric_column(metric, rows))
    # The files hold a duration or a period as a number, and a time in UTC.
    return rows.select(names).cast(pa.schema([schema.field(name) for name in names]))


def require_computable(folder: RunFolder, names: Iterable[str]) -> None:
    """Refuse any of these names that is a metric of a column that the run did not store."""
    stored = [column.name for column in folder.manifest.output.columns]
    for name in names:
        if name in folder.manifest.metrics:
            require_stored(folder.manifest.metrics[name], stored)


def read_rows(
    folder: RunFolder, shards: Iterable[Shard], columns: list[str], condition: "Expression | None"
) -> Iterator[pa.Table]:
    """Yield the rows that meet a condition, in order, a row group at a time. No table is empty."""
    tested = _columns_in(condition, readable_schema(folder))
    needed = list(dict.fromkeys([*columns, *tested]))
    require_computable(folder, needed)

    def read(parquet: pq.ParquetFile, group: int, names: list[str]) -> pa.Table:
        return read_typed(folder, names, partial(parquet.read_row_group, group, use_threads=False))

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


def found_rows(run: RunLocation) -> pa.Table | None:
    """Read the boards of a search or a proof, or return None if the folder holds neither."""
    if isinstance(run, RunFolder):
        return None
    storage = storage_at(run)
    name = next(filter(storage.exists, (SEARCH_ROWS, PROOF_ROWS)), None)
    if name is None:
        return None
    data = pa.py_buffer(storage.read(name))
    try:
        parquet = open_parquet(data)
        rows = parquet.read(use_threads=False).replace_schema_metadata(parquet.metadata.metadata)
        attrs = json.loads(rows.schema.metadata[b"PANDAS_ATTRS"])
    except DECODING_ERRORS as error:
        raise RunError(f"{storage.shown(name)} is damaged. Run its command again.") from error
    if attrs.get("proved") is False:
        log.warning("The proof in %s is unfinished: these are its boards so far.", storage.label)
    return rows


def numbers_of(column: pa.ChunkedArray) -> Values:
    """A numeric column in NumPy: as integers if it can be, and else with NaN for an empty cell."""
    if not column.null_count and (pa.types.is_signed_integer(column.type) or column.type == "bool"):
        return to_numpy(column if column.type == "int64" else column.cast("int64"))
    floats: Values = column.cast("float64", safe=False).to_numpy()
    return floats
