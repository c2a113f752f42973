"""SQL over a run or a search's results, through DuckDB."""

import glob
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from bogglelab.analysis.duckdb_files import RunFiles
from bogglelab.analysis.memory import MemoryBudget
from bogglelab.analysis.passes import each_piece
from bogglelab.analysis.run_variants import kept_note, open_run
from bogglelab.analysis.sql_metrics import RowsView
from bogglelab.analysis.sql_types import restore_types, typed_columns, use_carried_zone
from bogglelab.analysis.stored_rows import RunLocation, found_rows, require_sound, rows_schema
from bogglelab.errors import InputError, RunError
from bogglelab.parallel import ThreadPool
from bogglelab.store.folder import RunFolder
from bogglelab.store.local import LocalStorage
from bogglelab.store.word_table import word_tables

if TYPE_CHECKING:
    import pandas as pd
    from duckdb import DuckDBPyConnection, Statement

_BATCH_ROWS = 10_000
_FRAME_VECTORS = 64  # of 2,048 rows
_MAY_MEAN_WORDS = re.compile(r"\bwords\b|tables|_schema|duckdb_", re.IGNORECASE)


class ResultSet(NamedTuple):
    """The result of a query, to be taken as it arrives: as rows, or as DataFrames."""

    names: list[str]
    rows: Iterator[tuple[Any, ...]]
    next_frame: Callable[[], "pd.DataFrame"]  # another way to take the rows; empty at the end
    stored: pa.Schema  # of the rows that were queried


def query_frame(run: RunLocation, query: str) -> "pd.DataFrame":
    """Gather the result of a query into a DataFrame. Refuse one that would not fit in memory."""
    import pandas as pd

    from bogglelab.results.frames import arrays_as_lists

    budget = MemoryBudget("Add a LIMIT, or stream the rows with `bogglelab sql --csv`.")
    frames, size = [], 0
    with open_query(run, query) as result:
        while len(frame := result.next_frame()):
            frames.append(frame)
            size += frame.memory_usage(deep=True).sum()
            budget.check(f"just the first {sum(map(len, frames)):,} rows of the result", size)
    frame = pd.concat(frames or [frame], ignore_index=True)
    for name in frame.columns[frame.dtypes == "object"]:
        frame[name] = arrays_as_lists(frame[name])
    restore_types(frame, result.stored)
    return frame


@contextmanager
def open_query(run: RunLocation, query: str) -> Iterator[ResultSet]:
    """Stream the result of a query over the tables `boards` (or `kept`) and `words`."""
    if not isinstance(query, str):
        raise InputError(f'The query is {query!r:.60}. Give text: "SELECT * FROM boards LIMIT 5".')
    try:
        import duckdb
    except ImportError:
        raise InputError("sql needs DuckDB. Install it with: pip install duckdb") from None
    pool = ThreadPool(1)  # since a thread that waits inside DuckDB misses Ctrl-C
    with (
        tempfile.TemporaryDirectory() as scratch,
        duckdb.connect(config=_settings(scratch)) as connection,
        pool.running(),
    ):
        connection.execute("SET enable_progress_bar = false")
        tables: AbstractContextManager[RowsView | None]
        if (found := found_rows(run)) is None:
            folder = open_run(run)
            tables, stored = _run_tables(connection, folder, query), rows_schema(folder)
            hint = _tables_hint(folder)
        else:
            connection.register("boards", found)
            tables, stored = nullcontext(), found.schema
            hint = "The tables are just boards."
        try:
            with tables as view:
                if not (statements := connection.extract_statements(query)):
                    raise InputError("The query is empty. Try: SELECT * FROM boards LIMIT 5")
                for statement in statements:
                    cursor = pool.call(partial(_execute, connection, statement, view))
                batches = iter(lambda: pool.call(partial(cursor.fetchmany, _BATCH_ROWS)), [])
                yield ResultSet(
                    [column[0] for column in cursor.description],
                    (row for batch in batches for row in batch),
                    lambda: pool.call(partial(cursor.fetch_df_chunk, _FRAME_VECTORS)),
                    stored,
                )
        except duckdb.CatalogException as error:
            raise InputError(f"{str(error).strip()}\n{hint}") from error
        except duckdb.Error as error:
            kind = RunError if isinstance(error, duckdb.OperationalError) else InputError
            raise kind(str(error).strip()) from error
        finally:
            connection.interrupt()  # or closing would wait for the query to end


def _execute(
    connection: "DuckDBPyConnection", statement: "Statement", view: RowsView | None
) -> "DuckDBPyConnection":
    """Execute a statement, with whichever metrics it turns out to need."""
    import duckdb

    while True:
        try:
            return connection.execute(statement)
        except duckdb.BinderException as error:  # which comes before any work
            if view is None or not view.add_metrics_named_by(error):
                raise


def _settings(scratch: str) -> dict[str, Any]:
    """DuckDB's settings. An extension is native code, so none is fetched or loaded unasked."""
    return {
        "temp_directory": scratch,  # or it would spill into the current folder
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "custom_extension_repository": scratch,  # where INSTALL finds nothing
    }


def _tables_hint(folder: RunFolder) -> str:
    if kept := kept_note(folder):
        return (
            f"The tables are kept and words. {kept}, which are no fair sample, so it has no table "
            "boards. `bogglelab summary` and the table words cover every board."
        )
    return "The tables are boards and words."


@contextmanager
def _run_tables(
    connection: "DuckDBPyConnection", folder: RunFolder, query: str
) -> Iterator[RowsView | None]:
    """Add the tables of a run that the query may use. A failure of S3 is raised as itself."""
    import duckdb

    is_words_only = _uses_only_words(connection, query)
    if _MAY_MEAN_WORDS.search(query):  # summing their counts takes a while
        connection.register("words", pa.concat_tables(word_tables(folder)))
    remote = None
    if not isinstance(folder.storage, LocalStorage):
        remote = RunFiles(folder.storage, folder.manifest.output.folder)
        connection.register_filesystem(remote)
    try:
        if is_words_only:
            yield None
        else:
            _check_rows(folder)
            yield _add_rows(connection, folder)
    except duckdb.Error:
        if remote and remote.failure:
            raise remote.failure from None
        raise


def _uses_only_words(connection: "DuckDBPyConnection", query: str) -> bool:
    """Say whether a query plainly needs no rows, which saves checking their files."""
    import duckdb

    try:
        return connection.get_table_names(query) == {"words"}
    except duckdb.Error:
        return False


def _check_rows(folder: RunFolder) -> None:
    """Raise DamageError unless every finished shard is sound."""
    check = partial(require_sound, folder)
    list(each_piece(check, folder.finished_shards, f"Checking the files of {folder}"))


def _add_rows(connection: "DuckDBPyConnection", folder: RunFolder) -> RowsView:
    """Add the table of a run's rows, which is named as their folder is: boards, or kept."""
    storage, output, schema = folder.storage, folder.manifest.output, rows_schema(folder)
    use_carried_zone(connection, schema)
    if folder.finished_shards:
        root = f"{RunFiles.protocol}://"
        if isinstance(storage, LocalStorage):
            root = glob.escape(storage.path(""))  # DuckDB takes every local path as a pattern
        paths = [root + output.name_of(shard) for shard in folder.finished_shards]
        rows = connection.read_parquet(paths, hive_partitioning=False)
        stored = typed_columns(connection, schema)
    else:
        rows, stored = connection.from_arrow(schema.empty_table()), "*"
    return RowsView(connection, folder, rows, stored)
