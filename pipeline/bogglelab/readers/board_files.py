"""Files of boards: text, CSV, JSON, Parquet or a run folder. All are streamed."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from bogglelab.errors import InputError
from bogglelab.readers.board_layout import boards_in_text
from bogglelab.readers.board_parser import BoardParser
from bogglelab.readers.board_tables import RawBoards, board_column, table_part
from bogglelab.readers.dataframes import COLUMNS_OF_OUR_ROWS
from bogglelab.readers.tables import is_heading, position_in, rows_at_once
from bogglelab.readers.text import read_blocks


def in_file(path: Path, parser: BoardParser, encoding: str | None) -> Iterator[RawBoards]:
    """Yield the boards of a file or a folder as they are written. Refuse one that has none."""
    if files := _parquet_files(path):
        batches: Iterator[RawBoards] = (
            batch for file in files for batch in _in_parquet(file, _partitions(file, path), parser)
        )
    else:
        blocks = read_blocks(path, what="board file", encoding=encoding, alphabet=parser.alphabet)
        batches = boards_in_text(blocks, path, parser)
    if (first := next(batches, None)) is None:
        raise InputError(f"{path} holds no boards. Write one a line, like CATS/QuIEN/ROLP/MUGE.")
    yield first
    yield from batches


def _parquet_files(path: Path) -> list[Path]:
    try:
        if path.is_file():
            with path.open("rb") as file:
                is_parquet = file.read(5) == b"PAR1\x15" or path.suffix.lower() == ".parquet"
                return [path] if is_parquet else []
        if not path.is_dir():
            return []
    except OSError:
        return []  # the text reader says why
    if (path / "manifest.json").exists():
        path /= "kept" if (path / "kept").is_dir() else "boards"
    files = sorted(
        file
        for file in path.rglob("*")
        if file.suffix.lower() in (".parquet", ".pq")
        and file.is_file()
        and not any(part.startswith(("_", ".")) for part in file.relative_to(path).parts)
    )
    if not files:
        raise InputError(f"{path} holds no Parquet files. Name a file of boards, or a run folder.")
    return files


def _partitions(file: Path, folder: Path) -> dict[str, str]:
    """Read the columns that a Hive folder keeps in its names, such as `day=2031-01-05/`."""
    names = (name.partition("=") for name in file.relative_to(folder).parts[:-1])
    values = {unquote(key): unquote(value) for key, equals, value in names if equals}
    return {key: value.replace("__HIVE_DEFAULT_PARTITION__", "") for key, value in values.items()}


def _in_parquet(path: Path, partitions: dict[str, str], parser: BoardParser) -> Iterator[RawBoards]:
    import pyarrow as pa  # slow to import
    import pyarrow.parquet as pq

    options = {"page_checksum_verification": True, "pre_buffer": False, "buffer_size": 1 << 16}
    try:
        with pa.OSFile(str(path)) as stream, pq.ParquetFile(stream, **options) as file:
            yield from _parquet_rows(file, path, partitions, parser)
    except (OSError, UnicodeError, pa.ArrowException) as error:
        problem = f"Cannot read {path} as Parquet: {str(error).strip().rstrip('.')}."
        if not getattr(error, "errno", None):  # which only a failure to reach the file has
            problem += " It is damaged, or is another kind of file."
        raise InputError(problem) from error


def _parquet_rows(
    file: Any, path: Path, partitions: dict[str, str], parser: BoardParser
) -> Iterator[RawBoards]:
    """Read the column of boards, and only those others that are wanted."""
    if not file.metadata.num_rows:
        return
    names = [name for name in file.schema_arrow.names if not name.startswith("__index")]

    def first_cells(column: int) -> Any:
        return next(file.iter_batches(30, columns=[names[column]])).column(0)

    board = names[board_column(names, first_cells, parser, path)]
    carried = names if parser.carry is True else parser.carry or ()
    for heading in carried:
        position_in([*names, *partitions], heading, path)
    others = (n for n in names if any(is_heading(n, wanted) for wanted in (*carried, "bonuses")))
    wanted = list(dict.fromkeys([board, *others]))
    partitions = {key: value for key, value in partitions.items() if key not in names}
    done = 0
    # A reader for the whole file would hold on to every row group that it has read.
    for group in range(file.num_row_groups):
        for rows in file.iter_batches(rows_at_once(len(wanted)), [group], wanted):
            cells = [
                *map(rows.column, wanted),
                *([text] * len(rows) for text in partitions.values()),
            ]
            numbers = range(done + 1, (done := done + len(rows)) + 1)
            part = table_part([*wanted, *partitions], 0, cells.__getitem__, f"{path}, row", numbers)
            yield replace(part, is_stored=COLUMNS_OF_OUR_ROWS.issubset(names), untyped=partitions)
