"""The boards of a file, kept in a temporary file until a run has its own copy."""

import hashlib
import pickle
import tempfile
import weakref
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bogglelab.errors import RunError
from bogglelab.game.arrays import Integers
from bogglelab.game.board import BoardBatch, tile_set
from bogglelab.readers.board_parser import RejectedRow
from bogglelab.readers.carried_columns import TextColumn, TypedColumn
from bogglelab.readers.text import MEGABYTE


class _Spooled(NamedTuple):
    batch: BoardBatch
    lines: Integers  # where its boards stand in the file
    rejected: list[RejectedRow]  # since the part before


class SpooledBoards:
    """Boards that were read, with their other columns and the rows that were skipped.

    Pickling it gives None, since workers read the run's copy.
    """

    def __init__(self, path: Path | None, reading: str) -> None:
        """`reading` sums up the settings with which the file at `path` is read."""
        self._file = tempfile.SpooledTemporaryFile(32 * MEGABYTE)  # noqa: SIM115 (closed with self)
        weakref.finalize(self, self._file.close)
        self._starts: list[int] = []
        self._digests: dict[int, str] = {}
        self._path, self._reading = path, reading
        self.tiles: tuple[str, ...] = ()
        self.columns: dict[str, TextColumn | TypedColumn] = {}
        self.count = self.last_id = 0

    def add(self, batch: BoardBatch, lines: Integers, rejected: list[RejectedRow]) -> None:
        """Keep a batch, and the rows that were skipped since the last one."""
        if len(batch.ids):
            self.tiles = tile_set(self.tiles + batch.boards.tiles)
            self.count, self.last_id = self.count + len(batch.ids), int(batch.ids[-1])
        self._starts.append(self._file.tell())
        try:
            pickle.dump(_Spooled(batch, lines, rejected), self._file, pickle.HIGHEST_PROTOCOL)
        except OSError as error:
            where = tempfile.gettempdir()
            raise RunError(f"Cannot keep the boards in {where}: {error}. Set TMPDIR.") from error

    def settle_types(self) -> None:
        """Fix the type of each carried column, once every row is in."""
        for name, column in self.columns.items():
            column.settle(_cells(part.batch, name) for part in self._parts())

    def without(self, faults: Mapping[int, str]) -> "SpooledBoards":
        """Return a copy in which the boards with these ids are rejected, for those reasons."""
        copy = SpooledBoards(self._path, self._reading)
        copy.columns = self.columns
        for batch, lines, rejected in self._parts():
            is_bad = np.isin(batch.ids, list(faults))
            bad = zip(lines[is_bad], batch.boards.take(is_bad), batch.ids[is_bad], strict=True)
            rejected += [(int(line), str(board), faults[int(n)]) for line, board, n in bad]
            copy.add(batch.take(np.flatnonzero(~is_bad)), lines[~is_bad], sorted(rejected))
        return copy

    def tiles_alone(self) -> Iterator[BoardBatch]:
        """Yield the boards without their other columns, which is quicker than `batches`."""
        return (part.batch._replace(carried=None) for part in self._parts() if len(part.lines))

    def batches(self) -> Iterator[BoardBatch]:
        """Yield the boards, coded by all the file's tiles, with one type for each column."""
        for batch, lines, _ in self._parts():
            if len(lines):
                columns = {n: each.convert(_cells(batch, n)) for n, each in self.columns.items()}
                yield BoardBatch(batch.ids, batch.boards.recoded(self.tiles), as_table(columns))

    def rejected(self) -> Iterator[RejectedRow]:
        for part in self._parts():
            yield from part.rejected

    def line_of_type(self, column: str) -> int:
        return int(self.columns[column].changed_at)

    def hash_of_start(self, size: int) -> str | None:
        if self._path is None:
            return None
        start = hashlib.sha256(self._reading.encode())
        with suppress(OSError), self._path.open("rb") as file:
            while size and (block := file.read(min(size, MEGABYTE))):
                start.update(block)
                size -= len(block)
        return None if size else start.hexdigest()

    def digest(self, count: int) -> str:
        if count not in self._digests:
            self._digests[count] = self._digest(count)
        return self._digests[count]

    def _parts(self) -> Iterator[_Spooled]:
        for start in self._starts:
            self._file.seek(start)
            yield pickle.load(self._file)

    def _digest(self, count: int) -> str:
        """Hash the first boards, however they were written or cut into parts.

        Runs store it, so it must never change.
        """
        cells, extras = hashlib.sha256(), dict[Any, Any]()
        numbers: dict[int, int] = {}  # tiles, numbered as they first turn up
        done = last_id = 0
        for ids, boards, carried in self.batches():
            size, shape = min(count - done, len(ids)), boards.shape
            data, done = boards.codes[:size].tobytes(), done + size
            for code in sorted(range(len(self.tiles)), key=data.find):
                if code in data:
                    numbers.setdefault(code, len(numbers))
            cells.update(data.translate(bytes(numbers.get(code, 0) for code in range(256))))
            values = {}
            if carried is not None:
                values = {n: _as_bytes(carried[n].combine_chunks()[:size]) for n in self.columns}
            if boards.bonuses is not None:
                values["bonuses"] = boards.bonuses[:size].tobytes()
            values["board_id"] = ids[:size].astype("<i8").tobytes()
            for name, value in values.items():
                extras.setdefault(name, hashlib.sha256()).update(value)
            last_id = ids[size - 1] if size else last_id
        if last_id == count - 1:  # none was skipped
            del extras["board_id"]
        names = " ".join(self.tiles[code] for code in numbers)
        cells.update(f"{shape.rows} {shape.cols} {names}".encode())
        cells.update(b"".join(each.digest() for each in extras.values()))
        return cells.hexdigest()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()


def as_table(columns: dict[str, pa.Array]) -> pa.Table | None:
    """Join columns into a table, or return None if there are none."""
    return pa.Table.from_arrays(list(columns.values()), list(columns)) if columns else None


def _cells(batch: BoardBatch, name: str) -> pa.Array:
    if batch.carried is None or name not in batch.carried.column_names:
        return pa.nulls(len(batch.ids), pa.string())
    return batch.carried[name].combine_chunks()


def _as_bytes(column: pa.Array) -> bytes:
    try:
        texts = column.cast(pa.string(), safe=False)
    except pa.ArrowException:  # such as a list
        values = column.to_pylist()
        texts = pa.array([None if value is None else str(value) for value in values], pa.string())
    ended = pc.binary_join_element_wise(texts.fill_null("\0"), "", "\n")
    return bytes(ended.buffers()[2][: pc.sum(pc.binary_length(ended)).as_py() or 0])
