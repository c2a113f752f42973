"""SQL over a run, through DuckDB."""

import logging
import re
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from bogglelab.analysis.duckdb_files import paths_for
from bogglelab.analysis.outcome import Run, kept_note, open_run
from bogglelab.errors import InputError, RunError
from bogglelab.store.damage import DamageError
from bogglelab.store.folder import RunFolder
from bogglelab.store.word_table import word_tables

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Batch = list[tuple[Any, ...]]

_BATCH_ROWS = 10_000
_STORED_FILE = re.compile(r"(?:boards|kept)/[0-9-]+\.parquet")
_MAY_MEAN_WORDS = re.compile(r"\bwords\b|tables|_schema|duckdb_", re.IGNORECASE)

logger = logging.getLogger(__name__)


class ResultSet(NamedTuple):
    names: list[str]
    batches: Iterator[Batch]


@contextmanager
def query(run: Run, sql: str) -> Iterator[ResultSet]:
    """Stream the result of a query over the tables `boards` and `words`."""
    try:
        import duckdb
    except ImportError:
        raise InputError("sql needs DuckDB. Install it with: pip install duckdb") from None
    folder = open_run(run)
    with (
        tempfile.TemporaryDirectory() as spill,  # DuckDB would use the current folder
        duckdb.connect(config={"temp_directory": spill}) as connection,
        ThreadPoolExecutor(1) as worker,  # a thread that waits inside DuckDB misses Ctrl-C
    ):
        connection.execute("SET enable_progress_bar = false")
        try:
            _add_tables(connection, folder, sql)
            if not connection.extract_statements(sql):
                raise InputError("The query is empty. Try: SELECT * FROM boards LIMIT 5")
            cursor = worker.submit(connection.execute, sql).result()
            batches = iter(lambda: worker.submit(cursor.fetchmany, _BATCH_ROWS).result(), [])
            yield ResultSet([column[0] for column in cursor.description], batches)
        except duckdb.Error as error:
            raise _explained(error, folder) from error
        finally:
            connection.interrupt()  # or closing would wait for the query to end


def _add_tables(connection: "DuckDBPyConnection", folder: RunFolder, sql: str) -> None:
    output = folder.manifest.output
    names = [output.name_of(shard) for entry in folder.entries for shard in folder.finished(entry)]
    if names:
        paths = paths_for(connection, folder.storage, names)
        connection.read_parquet(paths, hive_partitioning=False).create_view("boards")
    else:
        connection.register("boards", output.schema.empty_table())
    if kept := kept_note(folder):
        logger.warning(f"{kept}, so the table boards is not a fair sample.")
    if _MAY_MEAN_WORDS.search(sql):  # summing their counts takes a while
        connection.register("words", pa.concat_tables(word_tables(folder)))


def _explained(error: Exception, folder: RunFolder) -> Exception:
    import duckdb

    message = str(error).strip()
    if stored := _STORED_FILE.search(message):
        return DamageError(folder.storage, stored[0], "cannot be read")
    if type(error) is duckdb.Error:  # its Parquet decoder's errors have no class, and name no file
        rows = folder.manifest.output.folder
        return DamageError(folder.storage, rows, f"may hold a damaged file ({message})")
    if isinstance(error, duckdb.OperationalError):
        return RunError(message)
    if "Table with name" in message:
        message += "\nThe tables are boards and words."
    return InputError(message)
