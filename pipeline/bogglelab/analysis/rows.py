"""A run's rows, streamed a row group at a time from a local disk or S3."""

from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa
import pyarrow.dataset as ds

from bogglelab.store.damage import DamageError
from bogglelab.store.folder import RunFolder
from bogglelab.store.shards import Shard

_FORMAT = ds.ParquetFileFormat(page_checksum_verification=True)


def read_rows(
    folder: RunFolder,
    shards: Iterable[Shard],
    columns: Sequence[str],
    condition: ds.Expression | None = None,
) -> Iterator[pa.Table]:
    """Yield the shards' rows in order, a row group at a time. No table is empty."""
    schema = folder.manifest.output.schema
    for shard in shards:
        name = folder.manifest.output.name_of(shard)
        try:
            with folder.storage.open(name) as file:
                for group in _FORMAT.make_fragment(file).split_by_row_group(condition, schema):
                    if table := group.to_table(schema, list(columns), condition):
                        yield table
        except (OSError, pa.ArrowInvalid) as error:
            reason = str(error).partition("\n")[0]
            raise DamageError(folder.storage, name, f"cannot be read ({reason})") from error
