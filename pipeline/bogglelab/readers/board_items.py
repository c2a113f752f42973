"""Boards that a person typed, or that a program holds in memory."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, groupby, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.board import Board, Boards, Shape
from bogglelab.messages import excerpt
from bogglelab.readers.board_layout import boards_in_text
from bogglelab.readers.board_parser import BoardParser, Grid, Group
from bogglelab.readers.board_tables import RawBoards, in_table, numbered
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
) -> Iterator[Boards]:
    """Each item is one board. They come back in order, in bounded chunks of one shape each."""
    columns = {"board": items} if bonuses is None else {"board": items, "bonuses": bonuses}
    parser = BoardParser(alphabet, rows, cols, "board", bonuses=True)
    return in_order(in_memory(columns, parser), parser)


def in_memory(columns: Any, parser: BoardParser) -> Iterator[RawBoards]:
    """`columns` is a DataFrame, or a dict of Series, arrays or iterables. Each is read once."""
    parts = numbered(zip(*(_chunks(values) for _, values in columns.items()), strict=True), 0)
    return in_table([*map(str, columns)], parts, "The DataFrame", "The board at position", parser)


def _chunks(values: Any) -> Iterator[Any]:
    """Arrow arrays and pandas' typed columns are sliced, since that is far quicker."""
    if hasattr(values, "to_pylist") or (hasattr(values, "iloc") and values.dtype != object):
        from bogglelab.readers.board_arrays import as_arrow  # pyarrow is slow to import

        sliced = getattr(values, "iloc", values)
        return (as_arrow(sliced[start : start + CHUNK]) for start in range(0, len(values), CHUNK))
    return batched(values.tolist() if hasattr(values, "tolist") else values)


def in_order(batches: Iterable[RawBoards], parser: BoardParser) -> Iterator[Boards]:
    """The boards of each batch, cut where the shape changes. Refuses an item that is no board."""
    for batch in batches:
        groups, faults = parse_batch(batch, parser)
        if faults:
            raise batch.error(min(faults), faults[min(faults)])
        runs: dict[int, Boards] = {}
        for where, boards in groups:
            cuts = [0, *np.flatnonzero(np.diff(where) > 1) + 1, len(where)]
            runs |= {where[a]: boards.take(slice(a, b)) for a, b in pairwise(cuts)}
        yield from (runs[start] for start in sorted(runs))


def parse_batch(batch: RawBoards, parser: BoardParser) -> tuple[list[Group], dict[int, str]]:
    """Groups of boards with their positions, and by position the reason that an item is none."""
    parser, groups, faults = replace(parser, stored=batch.is_stored), [], {}
    if (bonuses := batch.bonus_heading) and not parser.bonuses:
        parser.note("The column %s counts only with rules.letter_values.", excerpt(bonuses))
        bonuses = None
    if len(batch.items) > _FEW or bonuses:
        from bogglelab.readers import board_arrays  # pyarrow is slow to import

        groups = board_arrays.decode(batch.items, parser, partial(_locate_tiles, parser))
    grids, decoded = {}, np.concatenate([np.arange(0), *(where for where, _ in groups)])
    for position in np.delete(np.arange(len(batch.items)), decoded).tolist():
        try:
            grids[position] = _grid(batch.item(position), parser)
        except ValueError as error:
            faults[position] = str(error)
    for _, alike in groupby(grids, lambda n: (len(grids[n]), len(grids[n][0]))):
        where = np.array([*alike])
        groups.append((where, _encoded([grids[n] for n in where], parser)))
    texts = board_arrays.as_arrow(batch.others[bonuses]()) if bonuses else None
    for n, (where, boards) in enumerate(groups if texts else []):
        codes, is_sound = board_arrays.decode_bonuses(texts, where, boards.shape)
        reason = f"its bonuses must be one of the signs .dtDT for each of its {boards.shape} cells"
        faults |= dict.fromkeys(where[~is_sound].tolist(), reason)
        groups[n] = where[is_sound], replace(boards, bonuses=codes).take(is_sound)
    return [group for group in groups if len(group[0])], faults


def _encoded(grids: list[Grid], parser: BoardParser) -> Boards:
    written: dict[str, int] = {}
    cells = [[written.setdefault(tile, len(written)) for tile in chain(*grid)] for grid in grids]
    return parser.boards(Shape(len(grids[0]), len(grids[0][0])), [*written], np.array(cells))


@lru_cache(maxsize=1 << 14)
def _locate_tiles(parser: BoardParser, pattern: str) -> tuple[Shape, NDArray[np.int32]] | None:
    """Where the parser finds the tiles in a text of this pattern, if it drops no letter."""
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
