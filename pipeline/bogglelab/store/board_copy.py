"""A run's own copy of a board file, in checked chunks that any worker can reach.

A chunk is a file of tile codes. Beside it, if the boards have bonuses, carried columns or gaps
in their ids, is an Arrow stream of those.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bogglelab.game.arrays import Integers
from bogglelab.game.arrow_arrays import to_arrow, to_numpy
from bogglelab.game.board import Boards
from bogglelab.game.sources import BoardFile
from bogglelab.spreadsheets import csv_lines
from bogglelab.store.damage import DamageError, read_decoded
from bogglelab.store.inputs import INPUTS
from bogglelab.store.storage import Storage

REJECTED = "rejected.csv"

_CHUNK_BYTES = 4 << 20
_TILES = ""  # no carried column has this name, nor "board_id" or "bonuses"


def index_name(source: BoardFile) -> str:
    """Return the file that lists the chunks of a board file's copy."""
    return f"{_stem(source)}.json"


def is_copy(name: str) -> bool:
    """Say whether a file of a run folder is named as a part of such a copy."""
    return bool(
        re.fullmatch(rf"{INPUTS}/boards-[0-9a-f]{{16}}(\.json|-\d{{8}}\.(tiles|arrow))", name)
    )


def save_boards(storage: Storage, source: BoardFile) -> None:
    """Copy a file's boards into the run. The index is written last, so a copy with one is whole."""
    size = _CHUNK_BYTES // source.shape.cells
    sums: dict[str, list[str]] = {}
    for number, chunk in enumerate(_rechunked(_tables(source), size)):
        files = {"tiles": _codes(chunk[_TILES]).tobytes()}
        if _has_extras(source):
            extras, sink = chunk.drop_columns(_TILES).combine_chunks(), pa.BufferOutputStream()
            options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
            with pa.ipc.new_stream(sink, extras.schema, options=options) as writer:
                writer.write_table(extras)
            files["arrow"] = sink.getvalue().to_pybytes()
        for kind, data in files.items():
            storage.write(_chunk_name(source, number, kind), data)
            sums.setdefault(_sums_key(kind), []).append(hashlib.sha256(data).hexdigest())
    index = {"digest": source.digest, "chunk_boards": size, **sums}
    storage.write(index_name(source), json.dumps(index).encode())


def save_rejected(storage: Storage, sources: Iterable[BoardFile]) -> None:
    """List the rows that were skipped, if any were. With several files, a column names each."""
    scans = {(source.name, source.digest): source.scan for source in sources if source.scan}
    header = ["line", "text", "reason"]
    if len(scans) > 1:
        header.append("file")
    rows = (
        (*row, name)[: len(header)] for (name, _), scan in scans.items() for row in scan.rejected()
    )
    if first := next(rows, None):
        with storage.writing(REJECTED) as file:
            for line in csv_lines(chain([header, first], rows)):
                file.write(f"{line}\n".encode(errors="replace"))
    elif scans:
        storage.delete([REJECTED])


class FileBoards:
    """Gives a file's boards by their number among the good ones, as a `Roller` gives them by id.

    It needs no run folder, but goes through the file from its start each time.
    """

    def __init__(self, source: BoardFile) -> None:
        self._source = source

    def boards(self, start: int, stop: int) -> Boards:
        source = self._source
        boards = Boards(source.shape, source.tiles, _codes(self._rows("tiles", start, stop)[0]))
        if source.own_bonuses:
            return replace(boards, bonuses=_codes(self._rows("arrow", start, stop)["bonuses"]))
        return boards

    def ids(self, start: int, stop: int) -> Integers:
        """The boards' positions in the file, where the skipped ones count too."""
        if self._source.skipped:
            return to_numpy(self._rows("arrow", start, stop)["board_id"])
        return np.arange(start, stop)

    def carried(self, start: int, stop: int) -> pa.Table | None:
        names = [name for name, _ in self._source.carried]
        return self._rows("arrow", start, stop).select(names) if names else None

    def _rows(self, kind: str, start: int, stop: int) -> pa.Table:
        return next(_rechunked(_tables(self._source), stop))[start:]


class StoredBoards(FileBoards):
    """The boards of a run's copy."""

    def __init__(self, storage: Storage, source: BoardFile) -> None:
        super().__init__(source)
        self._storage = storage
        self._size, self._sums = read_decoded(storage, index_name(source), self._decode_index)
        self._last_read: dict[str, tuple[int, pa.Table]] = {}

    def check(self) -> None:
        for kind, sums in self._sums.items():
            for number in range(len(sums)):
                self._chunk(kind, number)

    def _decode_index(self, data: bytes) -> tuple[int, dict[str, list[str]]]:
        index = json.loads(data)
        kinds = ["tiles", "arrow"] if _has_extras(self._source) else ["tiles"]
        sums = {kind: index[_sums_key(kind)] for kind in kinds}
        chunks = len(range(0, self._source.count, index["chunk_boards"]))
        if index["digest"] != self._source.digest or {*map(len, sums.values())} != {chunks}:
            raise ValueError("it lists other boards")
        return index["chunk_boards"], sums

    def _rows(self, kind: str, start: int, stop: int) -> pa.Table:
        size = self._size
        return pa.concat_tables(
            self._chunk(kind, number)[max(start - number * size, 0) : stop - number * size]
            for number in range(start // size, -(-stop // size))
        )

    def _chunk(self, kind: str, number: int) -> pa.Table:
        if kind not in self._last_read or self._last_read[kind][0] != number:
            name, cells = _chunk_name(self._source, number, kind), self._source.shape.cells
            data = read_decoded(self._storage, name, bytes)
            if hashlib.sha256(data).hexdigest() != self._sums[kind][number]:
                raise DamageError(self._storage, name)
            if kind == "tiles":
                column = _column(np.frombuffer(data, np.uint8).reshape(-1, cells))
                self._last_read[kind] = number, pa.Table.from_arrays([column], [_TILES])
            else:
                self._last_read[kind] = number, pa.ipc.open_stream(data).read_all()
        return self._last_read[kind][1]


def _has_extras(source: BoardFile) -> bool:
    return bool(source.own_bonuses or source.skipped or source.carried)


def _sums_key(kind: str) -> str:
    return "sha256" if kind == "tiles" else f"{kind}_sha256"


def _stem(source: BoardFile) -> str:
    return f"{INPUTS}/boards-{source.digest[:16]}"


def _chunk_name(source: BoardFile, number: int, kind: str) -> str:
    return f"{_stem(source)}-{number:08}.{kind}"


def _column(codes: NDArray[np.uint8]) -> pa.Array:
    """A byte for each cell, as one value for each board."""
    buffers = [None, pa.py_buffer(np.ascontiguousarray(codes))]
    return pa.Array.from_buffers(pa.binary(codes.shape[1]), len(codes), buffers)


def _codes(column: pa.ChunkedArray) -> NDArray[np.uint8]:
    whole, cells = pa.concat_arrays(column.chunks), column.type.byte_width
    return np.frombuffer(whole.buffers()[1], np.uint8, len(whole) * cells).reshape(-1, cells).copy()


def _tables(source: BoardFile) -> Iterator[pa.Table]:
    for ids, boards, carried in source.batches():
        columns = {_TILES: _column(boards.codes), "board_id": to_arrow(ids)}
        if carried is not None:
            columns |= dict(zip(carried.column_names, carried.columns, strict=True))
        if boards.bonuses is not None:
            columns["bonuses"] = _column(boards.bonuses)
        yield pa.Table.from_arrays([*columns.values()], [*columns])


def _rechunked(tables: Iterable[pa.Table], size: int) -> Iterator[pa.Table]:
    waiting = None
    for table in tables:
        waiting = table if waiting is None else pa.concat_tables([waiting, table])
        while len(waiting) >= size:
            yield waiting[:size]
            waiting = waiting[size:]
    if waiting:
        yield waiting
