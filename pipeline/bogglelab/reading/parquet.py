"""Boards from a Parquet file, a folder of them, or a run folder."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from bogglelab.errors import InputError
from bogglelab.game.board import Boards
from bogglelab.reading.board_lines import HEADING
from bogglelab.reading.board_parser import BoardParser
from bogglelab.reading.boards import CHUNK, parse_batch


def read_parquet(path: Path, parser: BoardParser) -> Iterator[Boards]:
    for file in _files(path):
        try:
            yield from _read_file(file, parser)
        except (OSError, UnicodeError, pa.ArrowException) as error:
            raise InputError(f"Cannot read {file} as Parquet: {error}") from error


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    folder = path
    if (path / "manifest.json").exists():
        folder = path / ("kept" if (path / "kept").is_dir() else "boards")
    files = sorted(
        file
        for file in folder.rglob("*")
        if file.suffix.lower() in (".parquet", ".pq")
        and file.is_file()
        and not any(part.startswith(("_", ".")) for part in file.relative_to(folder).parts)
    )
    if not files:
        raise InputError(
            f"{folder} holds no Parquet files. Name a file of boards, or a run folder."
        )
    return files


def _read_file(path: Path, parser: BoardParser) -> Iterator[Boards]:
    with path.open("rb") as stream, pq.ParquetFile(stream) as file:
        names = file.schema_arrow.names
        column = _board_column(names, path)
        parser = replace(parser, stored={"board_id", "board", "longest_word"} <= set(names))
        row = 1
        # A reader for the whole file would hold on to every row group that it has read.
        for group in range(file.num_row_groups):
            for batch in file.iter_batches(CHUNK, [group], [column], use_threads=False):
                items = _items(batch.column(0))
                yield from parse_batch(
                    items, parser, lambda n: f"{path}, row {n}", range(row, row + len(items))
                )
                row += len(items)


def _items(column: pa.Array) -> list[object]:
    if pa.types.is_binary(column.type) or pa.types.is_dictionary(column.type):
        column = column.cast(pa.string())
    items: list[object] = column.to_pylist()
    return items


def _board_column(names: list[str], path: Path) -> str:
    if "board" in names:
        return "board"
    named = [name for name in names if HEADING.fullmatch(name.strip())]
    candidates = named or [name for name in names if not name.startswith("__index")]
    if len(candidates) != 1:
        columns = ", ".join(names[:20])
        raise InputError(f'{path} needs a column named "board". Its columns are: {columns}.')
    return candidates[0]
