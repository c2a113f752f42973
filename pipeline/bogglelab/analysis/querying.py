"""SQL over a run, through DuckDB."""

import logging
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from bogglelab.analysis.outcome import Run, kept_note, open_run
from bogglelab.analysis.rows import dataset
from bogglelab.errors import InputError, RunError
from bogglelab.store.damage import DamageError
from bogglelab.store.folder import RunFolder
from bogglelab.store.word_table import word_tables

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_BATCH_ROWS = 10_000
_MAY_MEAN_WORDS = re.compile(r"\bwords\b|tables|_schema|duckdb_", re.IGNORECASE)
_SCAN_FAILED = re.compile(r"(?:arrow_scan: \S+ failed\(\)|as 'boards' failed): (.*)")

logger = logging.getLogger(__name__)


class ResultSet(NamedTuple):
    names: list[str]
    batches: Iterator[pa.RecordBatch]


@contextmanager
def query(run: Run, sql: str) -> Iterator[ResultSet]:
    """Stream the result of a query over the tables `boards` and `words`.

    The tables are handed over as Arrow data, so no name of a folder or variant enters any SQL.
    """
    try:
        import duckdb
    except ImportError:
        raise InputError("sql needs DuckDB. Install it with: pip install duckdb") from None
    folder = open_run(run)
    with (
        tempfile.TemporaryDirectory() as spill,  # DuckDB would use the current folder
        duckdb.connect(config={"temp_directory": spill}) as connection,
    ):
        connection.execute("SET enable_progress_bar = false")
        _register_tables(connection, folder, sql)
        with _explained(folder):
            if not connection.extract_statements(sql):
                raise InputError("The query is empty. Try: SELECT * FROM boards LIMIT 5")
            relation = connection.sql(sql)  # None for a statement with no result, such as COPY
            reader = None if relation is None else relation.to_arrow_reader(_BATCH_ROWS)
        if reader is None:
            yield ResultSet([], iter([]))
        else:
            yield ResultSet(reader.schema.names, _batches(reader, folder))


def _register_tables(connection: "DuckDBPyConnection", folder: RunFolder, sql: str) -> None:
    shards = (shard for entry in folder.entries for shard in folder.finished(entry))
    connection.register("boards", dataset(folder, shards))
    if kept := kept_note(folder):
        logger.warning(f"{kept}, so the table boards is not a fair sample.")
    if _MAY_MEAN_WORDS.search(sql):  # summing their counts takes a while
        connection.register("words", pa.concat_tables(word_tables(folder)))


def _batches(reader: pa.RecordBatchReader, folder: RunFolder) -> Iterator[pa.RecordBatch]:
    with _explained(folder):
        yield from reader


@contextmanager
def _explained(folder: RunFolder) -> Iterator[None]:
    """Once rows stream, DuckDB's errors arrive as Arrow's, so only their text tells them apart."""
    import duckdb

    try:
        yield
    except (duckdb.Error, pa.ArrowException, OSError, RuntimeError) as error:
        message = str(error).strip()
        if isinstance(error.__cause__, KeyboardInterrupt):
            raise error.__cause__ from None
        if unreadable := _SCAN_FAILED.search(message):
            fault = f"holds a file that cannot be read ({unreadable[1]})"
            raise DamageError(folder.storage, folder.manifest.output.folder, fault) from error
        if message.startswith(("Out of Memory", "IO Error")):
            raise RunError(message) from error
        if "Table with name" in message:
            message += "\nThe tables are boards and words."
        raise InputError(message) from None
