"""SQL over a run or a search's results, through DuckDB."""

import glob
import logging
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from bogglelab.analysis.duckdb_files import RunFiles
from bogglelab.analysis.memory import MemoryBudget
from bogglelab.analysis.run_variants import kept_note, open_run
from bogglelab.analysis.stored_rows import RunLocation, search_rows
from bogglelab.errors import InputError, RunError
from bogglelab.parallel import ThreadPool
from bogglelab.store.folder import RunFolder
from bogglelab.store.local import LocalStorage
from bogglelab.store.shard_files import check_shards
from bogglelab.store.word_table import word_tables

if TYPE_CHECKING:
    import pandas as pd
    from duckdb import DuckDBPyConnection

_BATCH_ROWS = 10_000
_FRAME_VECTORS = 64  # of 2,048 rows
_CHECKSUMMED_BOARDS = 2_000_000  # DuckDB ignores page checksums, so a small run is summed whole
_MAY_MEAN_WORDS = re.compile(r"\bwords\b|tables|_schema|duckdb_", re.IGNORECASE)

log = logging.getLogger(__name__)


class ResultSet(NamedTuple):
    """The result of a query, to be taken as it arrives: as rows, or as DataFrames."""

    names: list[str]
    rows: Iterator[tuple[Any, ...]]
    next_frame: Callable[[], "pd.DataFrame"]  # another way to take the rows; empty at the end


def query_frame(run: RunLocation, query: str) -> "pd.DataFrame":
    """Gather the result of a query into a DataFrame. Refuse one that would not fit in memory."""
    import pandas as pd

    budget = MemoryBudget("Add a LIMIT, or stream the rows with `bogglelab sql --csv`.")
    frames, size = [], 0
    with open_query(run, query) as result:
        while len(frame := result.next_frame()):
            frames.append(frame)
            size += frame.memory_usage(deep=True).sum()
            budget.check(f"just the first {sum(map(len, frames)):,} rows of the result", size)
    return pd.concat(frames or [frame], ignore_index=True)


@contextmanager
def open_query(run: RunLocation, query: str) -> Iterator[ResultSet]:
    """Stream the result of a query over the tables `boards` and `words`."""
    if not isinstance(query, str):
        raise InputError(f'The query is {query!r:.60}. Give text: "SELECT * FROM boards LIMIT 5".')
    try:
        import duckdb
    except ImportError:
        raise InputError("sql needs DuckDB. Install it with: pip install duckdb") from None
    pool = ThreadPool(1)  # since a thread that waits inside DuckDB misses Ctrl-C
    with (
        tempfile.TemporaryDirectory() as spill,  # DuckDB would use the current folder
        duckdb.connect(config={"temp_directory": spill}) as connection,
        pool.running(),
    ):
        connection.execute("SET enable_progress_bar = false")
        tables: AbstractContextManager[object]
        if (found := search_rows(run)) is None:
            tables, hint = _run_tables(connection, open_run(run), query), "are boards and words"
        else:
            tables, hint = nullcontext(connection.register("boards", found)), "are just boards"
        try:
            with tables:
                if not connection.extract_statements(query):
                    raise InputError("The query is empty. Try: SELECT * FROM boards LIMIT 5")
                cursor = pool.call(lambda: connection.execute(query))
                batches = iter(lambda: pool.call(partial(cursor.fetchmany, _BATCH_ROWS)), [])
                yield ResultSet(
                    [column[0] for column in cursor.description],
                    (row for batch in batches for row in batch),
                    lambda: pool.call(partial(cursor.fetch_df_chunk, _FRAME_VECTORS)),
                )
        except duckdb.CatalogException as error:
            raise InputError(f"{str(error).strip()}\nThe tables {hint}.") from error
        except duckdb.Error as error:
            kind = RunError if isinstance(error, duckdb.OperationalError) else InputError
            raise kind(str(error).strip()) from error
        finally:
            connection.interrupt()  # or closing would wait for the query to end


@contextmanager
def _run_tables(connection: "DuckDBPyConnection", folder: RunFolder, query: str) -> Iterator[None]:
    """Add a run's tables. If DuckDB then fails, find out whether the files are to blame."""
    import duckdb

    storage, output = folder.storage, folder.manifest.output
    shards = folder.finished_shards
    is_small = folder.boards_done <= _CHECKSUMMED_BOARDS
    check_shards(folder, shards, thorough=is_small)
    if kept := kept_note(folder):
        log.warning(f"{kept}, so the table boards is not a fair sample.")
    if _MAY_MEAN_WORDS.search(query):  # summing their counts takes a while
        connection.register("words", pa.concat_tables(word_tables(folder)))
    remote = None if isinstance(storage, LocalStorage) else RunFiles(storage, output.folder)
    if remote:
        connection.register_filesystem(remote)
    # DuckDB takes every local path as a pattern.
    root = f"{RunFiles.protocol}://" if remote else glob.escape(storage.path(""))
    try:
        if paths := [root + output.name_of(shard) for shard in shards]:
            connection.read_parquet(paths, hive_partitioning=False).create_view("boards")
        else:
            connection.register("boards", output.schema.empty_table())
        yield
    except (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException):
        raise
    except duckdb.Error:
        if remote and remote.failure:
            raise remote.failure from None
        check_shards(folder, shards, thorough=not is_small)
        raise
