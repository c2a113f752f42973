"""A run's rows, streamed from a disk or from S3. Each file is checked against its receipt."""

import os
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from bogglelab.errors import RunError
from bogglelab.game.arrow_arrays import to_numpy
from bogglelab.results.expressions import Values
from bogglelab.store.damage import DECODING_ERRORS
from bogglelab.store.folder import SEARCH_ROWS, RunFolder
from bogglelab.store.locations import storage_at
from bogglelab.store.shard_files import open_shard
from bogglelab.store.shards import Shard

if TYPE_CHECKING:
    from pyarrow.dataset import Expression

RunLocation = str | os.PathLike[str] | RunFolder


def read_rows(
    folder: RunFolder, shards: Iterable[Shard], columns: list[str], condition: "Expression | None"
) -> Iterator[pa.Table]:
    """Yield the rows that meet a condition, in order, a row group at a time. No table is empty."""
    import pyarrow.dataset as ds  # slow to import, but it skips row groups by their statistics

    form, output = ds.ParquetFileFormat(page_checksum_verification=True), folder.manifest.output
    schema = output.schema
    for shard in shards:
        with open_shard(folder, shard), folder.storage.open(output.name_of(shard)) as file:
            for group in form.make_fragment(file).split_by_row_group(condition, schema):
                if table := group.to_table(schema, columns, condition):
                    yield table


def read_range(
    folder: RunFolder, shards: Sequence[Shard], columns: list[str], boards: range
) -> pa.Table:
    """Read the rows of consecutive finished boards, in a run that kept every row."""
    tables = []
    first = bisect_right(shards, boards.start, key=lambda shard: shard.stop)
    last = bisect_right(shards, boards.stop - 1, key=lambda shard: shard.start)
    for shard in shards[first:last]:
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
    data = pa.BufferReader(storage.read(SEARCH_ROWS))
    try:
        parquet = pq.ParquetFile(data, page_checksum_verification=True)
        return parquet.read().replace_schema_metadata(parquet.metadata.metadata)
    except DECODING_ERRORS as error:
        raise RunError(f"{storage.shown(SEARCH_ROWS)} is damaged. Search again.") from error


def numbers_of(column: pa.ChunkedArray) -> Values:
    """A numeric column in NumPy: as integers if it can be, and else with NaN for an empty cell."""
    if not column.null_count and (pa.types.is_signed_integer(column.type) or column.type == "bool"):
        return to_numpy(column if column.type == "int64" else column.cast("int64"))
    floats: Values = column.cast("float64", safe=False).to_numpy()
    return floats
