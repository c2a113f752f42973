"""One pass over a file or a stream of boards, which makes the source of a run."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from bogglelab.errors import InputError
from bogglelab.game.arrays import Integers
from bogglelab.game.arrow_arrays import to_arrow
from bogglelab.game.board import BoardBatch, Shape
from bogglelab.game.sources import BoardFile, FileState
from bogglelab.messages import counted, excerpt
from bogglelab.readers.board_items import parse_batch
from bogglelab.readers.board_parser import BoardParser, RejectedRow
from bogglelab.readers.board_spool import SpooledBoards, as_table
from bogglelab.readers.board_tables import RawBoards
from bogglelab.readers.carried_columns import TextColumn, TypedColumn
from bogglelab.readers.tables import is_heading, position_in

log = logging.getLogger(__name__)


def scan_boards(
    chunks: Iterable[RawBoards],
    parser: BoardParser,
    name: str,
    path: Path | None = None,
    taken: Collection[str] = (),
) -> BoardFile:
    """Read and check boards of one shape. A carried column whose name is `taken` is renamed."""
    file = path if path and path.is_file() else None  # a pipe or a folder has no bytes to compare
    size = file.stat().st_size if file else 0
    settings = astuple(parser.alphabet), parser.rows, parser.cols, parser.column, parser.carry
    spool = SpooledBoards(file, repr((*settings, parser.skips)))
    shapes, shape, waiting, headings = (
        Counter[Shape](),
        None,
        list[RejectedRow](),
        dict[str, None](),
    )
    seen, first_fault, last = 0, None, None
    for raw in chunks:
        batches, faults = parse_batch(raw, parser)
        for batch in batches:
            shapes[batch.boards.shape] += len(batch.ids)
        shape = shape or _commonest(shapes)
        for where, boards, _ in batches:
            if boards.shape != shape:
                reason = f"it is {boards.shape}, and a run takes boards of one shape, here {shape}"
                faults |= dict.fromkeys(where.tolist(), reason)
        if faults and not parser.skips:
            advice = ' To go on without such boards, set boards.on_bad = "skip".'
            raise raw.error(min(faults), faults[min(faults)], advice)
        rejected = [(raw.numbers[n], _text(raw.item(n)), faults[n]) for n in sorted(faults)]
        first_fault = first_fault or next(iter(rejected), None)
        waiting += rejected
        headings |= dict.fromkeys(raw.others)

        if good := [batch for batch in batches if batch.boards.shape == shape]:
            where, boards, _ = _in_order(good)
            if last and (last.boards.bonuses is None) != (boards.bonuses is None):
                raise InputError(f"Only some of the files in {name} have a column of bonuses.")
            lines = _as_array(raw.numbers)[where]
            carried = _carried(raw, where, lines, parser, taken, spool)
            last = BoardBatch(seen + where, boards, carried)
            spool.add(last, lines, _drained(waiting, parser.left_out))
        seen += len(raw.items)

    if not last or not shape:
        why = f" The first is {excerpt(first_fault[1])}: {first_fault[2]}." if first_fault else ""
        raise InputError(f"{name} holds no boards that can be read.{why}")
    _check_choices(name, shape, shapes, parser, list(headings))
    if rest := _drained(waiting, parser.left_out):
        spool.add(BoardBatch.numbered(last.boards.take(slice(0))), lines[:0], rest)
    if first_fault:
        _note_skipped(name, seen - spool.count, seen, *first_fault[1:])
    spool.settle_types()
    columns = tuple((key, _type_name(column.type)) for key, column in spool.columns.items())
    has_bonuses = last.boards.bonuses is not None
    source = BoardFile(shape, (), 0, "", name, path, columns=columns, own_bonuses=has_bonuses)
    return _holding(source, spool, size)


def without_boards(source: BoardFile, faults: Mapping[int, str]) -> BoardFile:
    """Reject some of a file's boards, by their ids, for faults that only solving them shows."""
    assert isinstance(source.scan, SpooledBoards)
    spool = source.scan.without(faults)
    if not spool.count:
        raise InputError(
            f"{source.name} holds no boards that can be solved: {faults[min(faults)]}."
        )
    log.warning(
        "%s: skipped %s, since %s. A run lists them in rejected.csv.",
        source.name,
        counted(len(faults), "board"),
        faults[min(faults)],
    )
    return _holding(source, spool, source.state.size if source.state else 0)


def _holding(source: BoardFile, spool: SpooledBoards, size: int) -> BoardFile:
    """Describe the boards of a spool, which were read from a file of at least `size` bytes."""
    state = None
    if size and source.path and (start := spool.hash_of_start(size)):
        with source.path.open("rb") as file:
            file.seek(size - 1)
            is_last_row_whole = file.read(2) == b"\n"
        before_last = "" if is_last_row_whole else spool.digest(spool.count - 1)
        state = FileState(size, start, before_last)
    return replace(
        source,
        found_tiles=spool.tiles,
        count=spool.count,
        digest=spool.digest(spool.count),
        skipped=spool.last_id + 1 - spool.count,
        scan=spool,
        state=state,
    )


def _check_choices(
    name: str, shape: Shape, shapes: Counter[Shape], parser: BoardParser, headings: list[str]
) -> None:
    """Check against the whole file what was decided from its first part."""
    if (commonest := _commonest(shapes)) and shapes[commonest] > shapes[shape]:
        raise InputError(
            f"{name} starts with {shape} boards, but has more that are {commonest}. "
            "A run takes one shape: choose it with boards.rows and boards.cols."
        )
    for column in () if isinstance(parser.carry, bool) else parser.carry:
        if not headings:
            raise InputError("boards.carry needs a table, with a header and a column of boards.")
        position_in(headings, column, name)


def _note_skipped(name: str, skipped: int, total: int, text: str, reason: str) -> None:
    log.warning(
        "%s: skipped %s of %s, such as %s: %s. A run lists them in rejected.csv.",
        name,
        f"{skipped:,}",
        counted(total, "board"),
        excerpt(text),
        reason,
    )


def _as_array(numbers: Sequence[int]) -> Integers:
    if isinstance(numbers, range):
        return np.arange(numbers.start, numbers.stop)
    return np.array(numbers, np.int64)


def _commonest(shapes: Counter[Shape]) -> Shape | None:
    return max(shapes, key=lambda shape: (shapes[shape], shape.cells), default=None)


def _in_order(batches: list[BoardBatch]) -> BoardBatch:
    joined = BoardBatch.concatenated(batches)
    return joined if len(batches) == 1 else joined.take(np.argsort(joined.ids))


def _drained(*lists: list[RejectedRow]) -> list[RejectedRow]:
    """Empty the lists, and return their rows in the order of their lines."""
    rows = sorted(row for each in lists for row in each)
    for each in lists:
        each.clear()
    return rows


def _carried(
    raw: RawBoards,
    where: Integers,
    lines: Integers,
    parser: BoardParser,
    taken: Collection[str],
    spool: SpooledBoards,
) -> pa.Table | None:
    """Take some rows of the columns to carry, under the names that they will have in the run."""
    headings = list(raw.others)
    if parser.carry is not True:
        present = [c for c in parser.carry or () if any(is_heading(h, c) for h in headings)]
        headings = list(dict.fromkeys(headings[position_in(headings, c, "")] for c in present))
    if parser.bonuses:  # which have a column of their own
        headings = [heading for heading in headings if heading != raw.bonus_heading]

    columns = {}
    for heading in headings:
        name, cells = free_name(heading, taken, headings), raw.others[heading]()
        if name not in spool.columns:
            is_text = heading in raw.untyped
            spool.columns[name] = TextColumn(raw.has_decimal_commas) if is_text else TypedColumn()
        if len(where) < len(cells):  # a row that is skipped has no say in the type
            is_array = isinstance(cells, pa.Array)
            cells = cells.take(to_arrow(where)) if is_array else [cells[n] for n in where.tolist()]
        columns[name] = spool.columns[name].add(cells, lines)
    return as_table(columns)


def _type_name(kind: pa.DataType) -> str:
    """Name an Arrow type. One with no name, such as a time with a zone, is serialised."""
    try:
        pa.type_for_alias(str(kind))
    except ValueError:
        return f"arrow:{pa.schema({'': kind}).serialize().to_pybytes().hex()}"
    return str(kind)


def _text(item: object) -> str:
    return "" if item is None else str(item)


def free_name(heading: str, taken: Collection[str], others: Collection[str]) -> str:
    """Add `_in` to a heading until it clashes with no column. SQL ignores case, so this does."""
    headings = [other.lower() for other in others]
    name, is_twin = heading, headings.index(heading.lower()) != list(others).index(heading)
    while name.lower() in taken or (name.lower() in headings and (is_twin or name != heading)):
        name += "_in"
    return name.encode(errors="backslashreplace").decode()
