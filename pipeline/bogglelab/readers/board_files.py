"""Files of boards: text, CSV, JSON, Parquet or a run folder. All are streamed."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.board import Boards
from bogglelab.readers.board_items import in_order
from bogglelab.readers.board_layout import boards_in_text
from bogglelab.readers.board_parser import BoardParser
from bogglelab.readers.board_tables import RawBoards, in_table, numbered
from bogglelab.readers.tables import CHUNK, ColumnChoice
from bogglelab.readers.text import read_blocks


def read_boards(
    path: Path,
    alphabet: Alphabet,
    *,
    rows: int | None = None,
    cols: int | None = None,
    column: ColumnChoice | None = None,
    encoding: str | None = None,
    bonuses: bool = False,
) -> Iterator[Boards]:
    """The file's boards in order, in bounded chunks of one shape each."""
    parser = BoardParser(alphabet, rows, cols, column, bonuses)
    return in_order(in_file(path, parser, encoding), parser)


def in_file(path: Path, parser: BoardParser, encoding: str | None) -> Iterator[RawBoards]:
    """Yield the boards of a file or a folder as they are written. Refuse one that has none."""
    if files := _parquet_files(path):
        batches: Iterator[RawBoards] = (
            batch for file in files for batch in _in_parquet(file, parser)
        )
    else:
        pages = parser.alphabet.encodings
        blocks = read_blocks(path, what="board file", encoding=encoding, code_pages=pages)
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


def _in_parquet(path: Path, parser: BoardParser) -> Iterator[RawBoards]:
    import pyarrow as pa  # slow to import
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as stream, pq.ParquetFile(stream) as file:
            header = [name for name in file.schema_arrow.names if not name.startswith("__index")]

            # A reader for the whole file would hold on to every row group that it has read.
            groups = (file.iter_batches(CHUNK, [n], header) for n in range(file.num_row_groups))
            parts = numbered((part.columns for part in chain.from_iterable(groups)), 1)
            yield from in_table(header, parts, path, f"{path}, row", parser)
    except (OSError, UnicodeError, pa.ArrowException) as error:
        raise InputError(f"Cannot read {path} as Parquet: {error}") from error
