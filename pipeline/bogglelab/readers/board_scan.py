"""One pass over a file or a stream of boards, which is kept aside until a run has copied it."""

import hashlib
import logging
import pickle
import tempfile
import weakref
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bogglelab.errors import InputError, RunError
from bogglelab.game.arrays import Integers
from bogglelab.game.arrow_arrays import to_arrow
from bogglelab.game.board import BoardBatch, Shape, tile_set
from bogglelab.game.sources import BoardFile
from bogglelab.messages import counted, excerpt
from bogglelab.readers.board_arrays import as_arrow
from bogglelab.readers.board_items import parse_batch
from bogglelab.readers.board_parser import BoardParser
from bogglelab.readers.board_tables import RawBoards
from bogglelab.readers.tables import position_in
from bogglelab.readers.text import MEGABYTE

RejectedRow = tuple[int, str, str]  # the line, the text and the reason

# Text is a number only where nothing is lost: 007 and an id of twenty digits stay text.
_WHOLE = r"-?(0|[1-9]\d{0,17})"
_TYPES_OF_TEXT = {
    pa.int64(): _WHOLE,
    pa.float64(): r"-?(0|[1-9]\d{0,14}|(0|[1-9]\d*)?\.\d+|\d+(\.\d+)?e[-+]?\d\d?|inf|nan)",
    pa.bool_(): "true|false",
}

log = logging.getLogger(__name__)


class SpooledBoards:
    """Boards that were read, kept in a temporary file. Pickling it gives None."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(32 * MEGABYTE)  # noqa: SIM115 (closed with self)
        weakref.finalize(self, self._file.close)
        self._starts: list[int] = []
        self.tiles: tuple[str, ...] = ()
        self.types: dict[str, pa.DataType] = {}

    def add(self, batch: BoardBatch, rejected: list[RejectedRow]) -> None:
        """Keep a batch, and the rows that were skipped since the last one."""
        self.tiles = tile_set(self.tiles + batch.boards.tiles)
        self._starts.append(self._file.tell())
        try:
            pickle.dump((batch, rejected), self._file, pickle.HIGHEST_PROTOCOL)
        except OSError as error:
            where = tempfile.gettempdir()
            raise RunError(f"Cannot keep the boards in {where}: {error}. Set TMPDIR.") from error

    def widen_types(self, carried: dict[str, pa.Array], *, is_typed: bool) -> None:
        """Make each carried column's type wide enough for these values too."""
        for name, values in carried.items():
            kind = _type_of(values, is_typed)
            self.types[name] = _common_type(self.types.get(name, kind), kind)

    def batches(self) -> Iterator[BoardBatch]:
        """Yield the boards, coded by all the file's tiles, with one type for each column."""
        for (ids, boards, carried), _ in self._records():
            columns = {}
            for name, kind in self.types.items():
                values = pa.nulls(len(ids))
                if carried is not None and name in carried.column_names:
                    values = carried[name].combine_chunks()
                columns[name] = _as_type(values, kind)
            yield BoardBatch(ids, boards.recoded(self.tiles), _table(columns))

    def rejected(self) -> Iterator[RejectedRow]:
        for _, rejected in self._records():
            yield from rejected

    def _records(self) -> Iterator[tuple[BoardBatch, list[RejectedRow]]]:
        for start in self._starts:
            self._file.seek(start)
            yield pickle.load(self._file)

    def digest(self, count: int) -> str:
        """A hash of the first boards, however they were written or cut into parts.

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
                values = {
                    name: _as_bytes(carried[name].combine_chunks()[:size]) for name in self.types
                }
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


def scan_boards(
    chunks: Iterable[RawBoards],
    parser: BoardParser,
    name: str,
    path: Path | None = None,
    *,
    skip: bool = False,
    carry: bool | tuple[str, ...] = (),
    taken: Collection[str] = (),
) -> BoardFile:
    """Read and check boards of one shape. A carried column whose name is `taken` is renamed."""
    scan, shape, waiting = SpooledBoards(), None, list[RejectedRow]()
    seen = count = last_id = 0
    first_fault, has_bonuses = None, False
    for raw in chunks:
        batches, faults = parse_batch(raw, parser)
        shape = shape or _commonest_shape(batches)
        for where, boards, _ in batches:
            if boards.shape != shape:
                reason = f"it is {boards.shape}, and a run takes boards of one shape, here {shape}"
                faults |= dict.fromkeys(where.tolist(), reason)
        if faults and not skip:
            advice = ' To go on without such boards, set boards.on_bad = "skip".'
            raise raw.error(min(faults), faults[min(faults)], advice)
        waiting += [(raw.numbers[n], _text(raw.item(n)), faults[n]) for n in sorted(faults)]
        first_fault = first_fault or next(iter(waiting), None)

        if good := [batch for batch in batches if batch.boards.shape == shape]:
            where, boards, _ = _in_order(good)
            carried = _carried_columns(raw, _carried(raw, carry, parser, name), taken, where)
            scan.widen_types(carried, is_typed=not raw.is_text)
            if count and has_bonuses != (boards.bonuses is not None):
                raise InputError(f"Only some of the files in {name} have a column of bonuses.")
            scan.add(BoardBatch(seen + where, boards, _table(carried)), waiting)
            count, waiting, has_bonuses = count + len(where), [], boards.bonuses is not None
            last_id, no_boards = seen + int(where[-1]), boards.take(slice(0))
        seen += len(raw.items)

    if not count or not shape:
        why = f" The first is {excerpt(first_fault[1])}: {first_fault[2]}." if first_fault else ""
        raise InputError(f"{name} holds no boards that can be read.{why}")
    if first_fault:
        scan.add(BoardBatch.numbered(no_boards), waiting)
        _, text, reason = first_fault
        log.warning(
            "%s: skipped %s of %s, such as %s: %s. A run lists them in rejected.csv.",
            name,
            f"{seen - count:,}",
            counted(seen, "board"),
            excerpt(text),
            reason,
        )
    scan.types = {key: pa.string() if t == pa.null() else t for key, t in scan.types.items()}
    return BoardFile(
        shape,
        scan.tiles,
        count,
        scan.digest(count),
        name,
        path,
        columns=tuple((key, _type_name(kind)) for key, kind in scan.types.items()),
        own_bonuses=has_bonuses,
        skipped=last_id + 1 - count,
        scan=scan,
    )


def _commonest_shape(batches: list[BoardBatch]) -> Shape | None:
    counts = Counter[Shape]()
    for batch in batches:
        counts[batch.boards.shape] += len(batch.ids)
    return max(counts, key=lambda shape: (counts[shape], shape.cells), default=None)


def _in_order(batches: list[BoardBatch]) -> BoardBatch:
    joined = BoardBatch.concatenated(batches)
    return joined if len(batches) == 1 else joined.take(np.argsort(joined.ids))


def _carried_columns(
    raw: RawBoards, headings: list[str], taken: Collection[str], where: Integers
) -> dict[str, pa.Array]:
    """Take some rows of the columns to carry, under the names that they will have in the run."""
    columns = {}
    for heading in headings:
        values = raw.others[heading]()
        if raw.is_text:
            values = [text or None for text in values]
        columns[_free_name(heading, taken, headings)] = as_arrow(values).take(to_arrow(where))
    return columns


def _table(columns: dict[str, pa.Array]) -> pa.Table | None:
    return pa.Table.from_arrays(list(columns.values()), list(columns)) if columns else None


def _carried(
    batch: RawBoards, carry: bool | tuple[str, ...], parser: BoardParser, name: str
) -> list[str]:
    """The headings of the columns to carry. Bonuses that count have a column of their own."""
    headings = list(batch.others)
    if carry is not True:
        if carry and not headings:
            raise InputError("boards.carry needs a table, with a header and a column of boards.")
        headings = [headings[position_in(headings, column, name)] for column in carry or ()]
    return [h for h in dict.fromkeys(headings) if not parser.bonuses or h != batch.bonus_heading]


def _type_name(kind: pa.DataType) -> str:
    """Name an Arrow type. One with no name, such as a time with a zone, is serialised."""
    try:
        pa.type_for_alias(str(kind))
    except ValueError:
        return f"arrow:{pa.schema({'': kind}).serialize().to_pybytes().hex()}"
    return str(kind)


def _text(item: object) -> str:
    return "" if item is None else str(item)


def _free_name(heading: str, taken: Collection[str], others: Collection[str]) -> str:
    """Add `_in` to a heading until it clashes with no column. SQL ignores case, so this does."""
    headings = [other.lower() for other in others]
    name, is_twin = heading, headings.index(heading.lower()) != list(others).index(heading)
    while name.lower() in taken or (name.lower() in headings and (is_twin or name != heading)):
        name += "_in"
    return name


def _type_of(column: pa.Array, is_typed: bool) -> pa.DataType:
    """The type in which to keep a column."""
    kind = getattr(column.type, "value_type", None) if pa.types.is_dictionary(column.type) else None
    kind = kind or column.type
    if column.null_count == len(column) and not is_typed:
        return pa.null()
    for number, pattern in {} if is_typed else _TYPES_OF_TEXT.items():
        if pc.all(pc.match_substring_regex(column, f"(?i)^({pattern})$")).as_py():
            return number
    return pa.string() if kind in (pa.large_string(), pa.string_view()) else kind


def _common_type(a: pa.DataType, b: pa.DataType) -> pa.DataType:
    with suppress(pa.ArrowException):
        schemas = [pa.schema({"": kind}) for kind in (a, b)]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    return pa.string()


def _as_type(column: pa.Array, kind: pa.DataType) -> pa.Array:
    try:
        return column.cast(kind, safe=False)
    except pa.ArrowException:  # such as a list among text
        return pa.array([None if value is None else str(value) for value in column.to_pylist()])


def _as_bytes(column: pa.Array) -> bytes:
    texts = _as_type(column, pa.string()).cast(pa.string()).fill_null("\0")
    ended = pc.binary_join_element_wise(texts, "", "\n")
    return bytes(ended.buffers()[2][: pc.sum(pc.binary_length(ended)).as_py() or 0])
