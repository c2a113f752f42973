"""Boards that a person typed, or that a program holds in memory."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, groupby, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.board import Board, BoardBatch, Boards, Shape
from bogglelab.game.codec import decode_board, decode_boards
from bogglelab.messages import excerpt
from bogglelab.readers.board_layout import boards_in_text
from bogglelab.readers.board_parser import BoardParser, Grid
from bogglelab.readers.board_tables import RawBoards, board_column, table_part
from bogglelab.readers.dataframes import as_column
from bogglelab.readers.json_values import is_json
from bogglelab.readers.tables import CHUNK, batched

_FEW = 50  # boards that do not repay setting up arrays


def parse_board(
    text: str, alphabet: Alphabet, *, rows: int | None = None, cols: int | None = None
) -> Board:
    """One board: on one line, as a grid over several, or as JSON."""
    parser = BoardParser(alphabet, rows, cols)
    try:
        return next(iter(_encoded([_grid(text, parser)], parser)))
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"Cannot read the board {excerpt(text)}: {error}.") from error


def parse_boards(
    items: Iterable[Any],
    alphabet: Alphabet,
    *,
    rows: int | None = None,
    cols: int | None = None,
    bonuses: Iterable[Any] | None = None,
    is_stored: bool = False,
) -> Iterator[Boards]:
    """Parse each item as one board, and yield them in order, in bounded chunks of one shape.

    `is_stored` says that bogglelab wrote them, so that "Ing/Ers" is two tiles and not six.
    """
    columns = [("board", items)]
    if bonuses is not None:
        columns.append(("bonuses", bonuses))
    parser = BoardParser(alphabet, rows, cols, "board", bonuses=True)
    return in_order(in_memory(columns, parser, is_stored=is_stored), parser)


def read_as_written(items: Any, *, is_stored: bool) -> Boards | None:
    """Parse boards of one shape with no rules, so that Q stays Q. None if there are none."""
    alphabet = Alphabet(keep_letters=_letters_beyond_ascii(items), q_is_qu=False)
    chunks = list(parse_boards(items, alphabet, is_stored=is_stored))
    shapes = list(dict.fromkeys(chunk.shape for chunk in chunks))
    if len(shapes) > 1:
        raise InputError(f"The boards are both {shapes[0]} and {shapes[1]}. Give one shape.")
    return Boards.concatenated(chunks) if chunks else None


def _letters_beyond_ascii(items: Any) -> str:
    import pyarrow as pa  # slow to import
    import pyarrow.compute as pc

    try:
        column = pa.array(items, pa.large_string())
        texts = column.filter(pc.invert(pc.string_is_ascii(column))).to_pylist()
    except (pa.ArrowException, TypeError):  # not plain strings
        texts = map(str, items)
    return "".join(sign for sign in set("".join(texts)) if sign.isalpha() and not sign.isascii())


def in_memory(
    columns: Sequence[tuple[str, object]], parser: BoardParser, *, is_stored: bool = False
) -> Iterator[RawBoards]:
    """Read boards from headed columns: Series, arrays or iterables. Each is read once."""
    header, board, done = [heading for heading, _ in columns], None, 0
    for cells in zip(*(_chunks(as_column(values)) for _, values in columns), strict=True):
        if board is None:
            board = board_column(header, cells.__getitem__, parser, "The DataFrame")
        numbers = range(done, done := done + len(cells[0]))
        part = table_part(header, board, cells.__getitem__, "The board at position", numbers)
        yield replace(part, is_stored=is_stored or part.is_stored)


def _chunks(values: Any) -> Iterator[Any]:
    """Cut a column into chunks. Arrow's and pandas' typed columns are sliced, which is quicker."""
    if hasattr(values, "to_pylist") or (hasattr(values, "iloc") and values.dtype != object):
        from bogglelab.readers.board_arrays import as_arrow  # pyarrow is slow to import

        sliced = getattr(values, "iloc", values)
        return (as_arrow(sliced[start : start + CHUNK]) for start in range(0, len(values), CHUNK))
    return batched(values.tolist() if hasattr(values, "tolist") else values)


def in_order(batches: Iterable[RawBoards], parser: BoardParser) -> Iterator[Boards]:
    """Parse boards, and yield them cut wherever the shape changes. Refuse a bad item."""
    for batch in batches:
        groups, faults = parse_batch(batch, parser)
        if faults:
            raise batch.error(min(faults), faults[min(faults)])
        runs: dict[int, Boards] = {}
        for where, boards, _ in groups:
            cuts = [0, *np.flatnonzero(np.diff(where) > 1) + 1, len(where)]
            runs |= {where[a]: boards.take(slice(a, b)) for a, b in pairwise(cuts)}
        yield from (runs[start] for start in sorted(runs))


def parse_batch(raw: RawBoards, parser: BoardParser) -> tuple[list[BoardBatch], dict[int, str]]:
    """Parse the items into batches of one shape, whose ids are the items' positions.

    Also return, by position, the reason that each other item is not a board.
    """
    bonuses = raw.bonus_heading
    if bonuses and not parser.bonuses:
        parser.note("The column %s counts only with rules.letter_values.", excerpt(bonuses))
        bonuses = None

    batches, grids = _in_bulk(raw, parser), {}
    faults = {position: fault for position, (_, fault) in raw.broken.items()}
    is_left = np.ones(len(raw.items), np.bool_)
    is_left[list(faults)] = False
    for batch in batches:
        is_left[batch.ids] = False
    for position in np.flatnonzero(is_left).tolist():
        try:
            item = raw.item(position)
            grids[position] = _grid(_decoded(item, parser) if raw.is_stored else item, parser)
        except ValueError as error:
            faults[position] = str(error)
    for _, alike in groupby(grids, lambda n: (len(grids[n]), len(grids[n][0]))):
        where = np.array(list(alike))
        batches.append(BoardBatch(where, _encoded([grids[n] for n in where], parser)))

    if bonuses:
        batches = _with_bonuses(batches, raw.others[bonuses](), faults)
    return [batch for batch in batches if len(batch.ids)], faults


def _in_bulk(raw: RawBoards, parser: BoardParser) -> list[BoardBatch]:
    """Decode what array operations can, which is far quicker than an item at a time."""
    if len(raw.items) <= _FEW:
        return []
    import pyarrow as pa  # slow to import

    from bogglelab.readers import board_arrays

    if raw.is_stored:
        with suppress(ValueError, pa.ArrowException):  # mixed shapes, or someone edited them
            boards = decode_boards(raw.items)
            if parser.fits(boards.shape):
                return [
                    BoardBatch.numbered(parser.boards(boards.shape, boards.tiles, boards.codes))
                ]
    return board_arrays.decode(raw.items, parser, partial(_locate_tiles, parser))


def _decoded(item: object, parser: BoardParser) -> object:
    """Decode an item that is in stored form. Any other is returned for the parser to read."""
    with suppress(ValueError):
        if isinstance(item, str) and parser.fits((board := decode_board(item)).shape):
            return board
    return item


def _with_bonuses(
    batches: list[BoardBatch], column: object, faults: dict[int, str]
) -> list[BoardBatch]:
    """Give boards their bonuses from a column. One whose bonuses are unsound goes to `faults`."""
    from bogglelab.readers import board_arrays

    texts, sound = board_arrays.as_arrow(column), []
    for where, boards, _ in batches:
        codes, is_sound = board_arrays.decode_bonuses(texts, where, boards.shape)
        reason = f"its bonuses must be one of the signs .dtDT for each of its {boards.shape} cells"
        faults |= dict.fromkeys(where[~is_sound].tolist(), reason)
        sound.append(BoardBatch(where[is_sound], replace(boards, bonuses=codes).take(is_sound)))
    return sound


def _encoded(grids: list[Grid], parser: BoardParser) -> Boards:
    written: dict[str, int] = {}
    cells = [[written.setdefault(tile, len(written)) for tile in chain(*grid)] for grid in grids]
    return parser.boards(Shape(len(grids[0]), len(grids[0][0])), [*written], np.array(cells))


@lru_cache(maxsize=1 << 14)
def _locate_tiles(parser: BoardParser, pattern: str) -> tuple[Shape, NDArray[np.int32]] | None:
    """Find each tile's start and length in a text of this pattern. None if it drops a letter."""
    try:
        grid, spans, end = _grid(pattern, parser), [], 0
        for tile in chain(*grid):
            start = pattern.index(tile, end)
            spans.append((start, len(tile)))
            end = start + len(tile)
    except ValueError:
        return None
    is_whole = sum(map(str.isalpha, pattern)) == sum(map(str.isalpha, "".join(chain(*grid))))
    return (Shape(len(grid), len(grid[0])), np.array(spans, np.int32).T) if is_whole else None


def _grid(item: object, parser: BoardParser) -> Grid:
    if not isinstance(item, str):
        return parser.grid(item)
    text = item.replace("\r\n", "\n").replace("\r", "\n")
    if is_json(text):
        text = text.replace("'", '"')  # as Python prints lists
    elif "\n" not in text.strip():
        return parser.grid(text.strip("\n"))
    batches = boards_in_text([text], "The board", replace(parser, column=None), single=True)
    found = [item for batch in batches for item in batch.items]
    if len(found) != 1:
        raise ValueError("it holds several boards" if found else "it is empty")
    return parser.grid(found[0])
