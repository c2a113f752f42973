"""The one way to read a shard's rows, which first checks that the file is that shard.

That check costs a file's size and its footer. `matches_receipt` checks all of its bytes.
"""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from bogglelab.game.arrow_arrays import to_numpy
from bogglelab.results.tally import Histogram
from bogglelab.store.damage import DamageError, decoding
from bogglelab.store.folder import RunFolder
from bogglelab.store.parquet import FOOTER_KEY, Receipt, open_parquet
from bogglelab.store.shards import Shard

# Small files are often of one size, so without a name in its footer one is checksummed.
_SMALL_BYTES = 4 << 20
_BLOCK_BYTES = 8 << 20
_THIS_WRITER = f"parquet-cpp-arrow version {pa.cpp_version}"


@contextmanager
def open_shard(folder: RunFolder, shard: Shard) -> Iterator[pq.ParquetFile]:
    """Open a finished shard. A failure to decode it, inside the block too, is a `DamageError`."""
    name = folder.manifest.output.name_of(shard)
    with decoding(folder.storage, name), folder.storage.open(name) as file:
        yield _checked(folder, shard, file, thorough=False)[0]


def check_shard(folder: RunFolder, shard: Shard, *, thorough: bool = False) -> bool:
    """Raise unless the file is this shard. `thorough` also checksums all of it.

    Returns False for a file that has other bytes than its receipt's, as another version of pyarrow
    writes them, but whose rows agree with its tally.
    """
    name = folder.manifest.output.name_of(shard)
    with decoding(folder.storage, name), folder.storage.open(name) as file:
        return _checked(folder, shard, file, thorough=thorough)[1]


def matches_receipt(folder: RunFolder, shard: Shard) -> bool:
    """Checksum a file against the receipt in the sums, which saves reading the shard's tally."""
    name = folder.manifest.output.name_of(shard)
    with decoding(folder.storage, name), folder.storage.open(name) as file:
        return _checksum(file) == folder.receipt(shard).sha256


def check_shards(folder: RunFolder, shards: Sequence[Shard], *, thorough: bool = False) -> None:
    """Raise DamageError unless each file is its shard."""
    list(folder.storage.map(lambda shard: check_shard(folder, shard, thorough=thorough), shards))


def damaged_shards(folder: RunFolder) -> dict[Shard, DamageError]:
    """Find the shards whose size shows them to be damaged, without opening the others."""
    sizes = folder.storage.sizes(folder.manifest.output.folder)

    def damage(shard: Shard) -> DamageError | None:
        try:
            if sizes.get(shard.file_name) != folder.receipt(shard).bytes:
                check_shard(folder, shard)
        except DamageError as error:
            return error
        return None

    shards = folder.finished_shards
    found = zip(shards, folder.storage.map(damage, shards), strict=True)
    return {shard: error for shard, error in found if error}


def holds_exactly(parquet: pq.ParquetFile, tables: Iterable[pa.Table]) -> bool:
    """Compare a file's rows with `tables`, a batch at a time, since they may not fit in memory."""
    stored = parquet.iter_batches(use_threads=False)
    waiting = parquet.schema_arrow.empty_table()
    for expected in tables:
        while len(waiting) < len(expected) and (batch := next(stored, None)) is not None:
            waiting = pa.concat_tables([waiting, pa.Table.from_batches([batch])])
        if not are_equal(waiting.slice(0, len(expected)), expected):
            return False
        waiting = waiting.slice(len(expected))
    return not len(waiting) and next(stored, None) is None


def are_equal(ours: pa.Table, theirs: pa.Table) -> bool:
    """Say whether two tables would be stored as the same values, NaN included."""
    return bool(ours.equals(theirs) or _as_stored(ours) == _as_stored(theirs))


def _as_stored(table: pa.Table) -> str:
    # Parquet keeps a duration as a plain number, and a time without its zone.
    file = pa.BufferOutputStream()
    pq.write_table(table, file, store_schema=False)
    return repr(open_parquet(file.getvalue()).read(use_threads=False).to_pylist())


def _checked(
    folder: RunFolder, shard: Shard, file: IO[bytes], *, thorough: bool
) -> tuple[pq.ParquetFile, bool]:
    storage, name = folder.storage, folder.manifest.output.name_of(shard)
    size, receipt = file.seek(0, os.SEEK_END), folder.receipt(shard)
    if thorough or size != receipt.bytes:  # the copy in the sums may be out of date
        receipt = folder.tallies(shard).receipt(shard)
    fault = "does not match its checksum"
    if size != receipt.bytes:
        fault = f"has {size:,} bytes instead of {receipt.bytes:,}"

    with decoding(storage, name, fault):
        parquet = open_parquet(file)
        footer = parquet.metadata
        is_summed = thorough or (FOOTER_KEY not in (footer.metadata or {}) and size <= _SMALL_BYTES)
        if size == receipt.bytes and is_summed and _checksum(file) == receipt.sha256:
            return parquet, True
        if not _is_of_shard(folder, shard, footer):
            raise DamageError(storage, name, "belongs to another run or shard")
        if size == receipt.bytes and not is_summed:
            return parquet, True
        is_another_writers = size != receipt.bytes or footer.created_by != _THIS_WRITER
        if is_another_writers and _agrees_with_tally(folder, shard, parquet, receipt):
            return parquet, False
    raise DamageError(storage, name, fault)


def _is_of_shard(folder: RunFolder, shard: Shard, footer: pq.FileMetaData) -> bool:
    """Whether a footer is this shard's. Version 1.0 wrote no name, but settings and statistics."""
    notes, output = footer.metadata or {}, folder.manifest.output
    if FOOTER_KEY in notes:
        return bool(json.loads(notes[FOOTER_KEY]) == folder.tallies(shard).header([shard]))
    if json.loads(notes[b"PANDAS_ATTRS"]) != output.attrs:
        return False
    name, tally = folder.entries[shard.variant].name, folder.tallies(shard).tally([shard])
    expected = {"board_id": (shard.start, shard.stop - 1), "variant": (name, name)}
    for column in ("score", "word_count"):
        expected[column] = tuple(tally.histograms[column].values[[0, -1]].tolist())
    for index, column in enumerate(footer.schema.names):
        groups = map(footer.row_group, range(footer.num_row_groups if column in expected else 0))
        found = [group.column(index).statistics for group in groups]
        if found and all(each and each.has_min_max for each in found):
            low, high = min(each.min for each in found), max(each.max for each in found)
            least, most = expected[column]
            if not (least <= low <= high <= most if output.keep else (low, high) == (least, most)):
                return False
    return True


def _checksum(file: IO[bytes]) -> str:
    file.seek(0)
    checksum = hashlib.sha256()
    while block := file.read(_BLOCK_BYTES):
        checksum.update(block)
    return checksum.hexdigest()


def _agrees_with_tally(
    folder: RunFolder, shard: Shard, parquet: pq.ParquetFile, receipt: Receipt
) -> bool:
    """Whether the rows are as many as the receipt says, and all among the tallied boards."""

    def counter(histogram: Histogram) -> Counter[int]:
        return Counter(dict(zip(histogram.values.tolist(), histogram.counts.tolist(), strict=True)))

    tallied = folder.tallies(shard).tally([shard]).histograms
    return parquet.metadata.num_rows == receipt.rows and all(
        counter(Histogram.of(to_numpy(parquet.read([name], use_threads=False)[name])))
        <= counter(tallied[name])
        for name in ("score", "word_count")
    )
