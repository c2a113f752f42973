"""A run's rows, streamed a row group at a time from a local disk or S3."""

from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa
import pyarrow.dataset as ds
from pyarrow import fs

from bogglelab.store.damage import DamageError
from bogglelab.store.folder import RunFolder
from bogglelab.store.local import LocalStorage
from bogglelab.store.shards import Shard


def dataset(folder: RunFolder, shards: Iterable[Shard]) -> ds.Dataset:
    """Each file is named outright, so `[` in a path is no pattern and `=` is no partition."""
    checked = ds.ParquetFragmentScanOptions(page_checksum_verification=True)
    return ds.FileSystemDataset.from_paths(
        [folder.path(shard) for shard in shards],
        schema=folder.manifest.output.schema,
        format=ds.ParquetFileFormat(default_fragment_scan_options=checked),
        filesystem=_arrow_file_system(folder),
    )


def read_rows(
    folder: RunFolder,
    shards: Iterable[Shard],
    columns: Sequence[str],
    condition: ds.Expression | None = None,
) -> Iterator[pa.Table]:
    """In the order of the shards and of the ids. No table is empty."""
    schema = folder.manifest.output.schema
    for shard in shards:
        try:
            (file,) = dataset(folder, [shard]).get_fragments()
            for group in file.split_by_row_group(condition, schema):
                if table := group.to_table(schema, list(columns), condition):
                    yield table
        except (OSError, pa.ArrowInvalid) as error:
            name, reason = folder.manifest.output.name_of(shard), str(error).partition("\n")[0]
            raise DamageError(folder.storage, name, f"cannot be read ({reason})") from error


def _arrow_file_system(folder: RunFolder) -> fs.FileSystem:
    if isinstance(folder.storage, LocalStorage):
        return fs.LocalFileSystem()  # reads without holding the GIL
    return fs.PyFileSystem(fs.FSSpecHandler(folder.fs))
