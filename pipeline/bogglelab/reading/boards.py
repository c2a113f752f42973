"""Boards that a person typed, or that a program holds in memory."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.board import Board, Boards, Shape, tile_set
from bogglelab.reading.board_layout import boards_in_text
from bogglelab.reading.board_parser import BoardParser, Grid
from bogglelab.reading.board_tables import Batch, Wanted, in_memory
from bogglelab.reading.json_values import is_json
from bogglelab.reading.text import excerpt

_FEW = 50  # boards that do not repay setting up arrays


class Parsed(NamedTuple):
    groups: list[tuple[NDArray[np.intp], Boards]]  # one for each shape, with its positions
    faults: dict[int, str]  # by position, the reason that an item is no board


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
    others = {} if bonuses is None else {"bonuses": bonuses}
    return in_order(in_memory(items, others), BoardParser(alphabet, rows, cols))


def in_order(batches: Iterable[Batch], parser: BoardParser) -> Iterator[Boards]:
    """The boards of each batch, cut where the shape changes. Refuses an item that is no board."""
    for batch in batches:
        groups, faults = parse_batch(batch, parser)
        if faults:
            raise batch.error(min(faults), faults[min(faults)])
        runs = []
        for where, boards in groups:
            cuts = [0, *np.flatnonzero(np.diff(where) > 1) + 1, len(where)]
            runs += [
                (where[start], boards.take(slice(start, stop))) for start, stop in pairwise(cuts)
            ]
        yield from (boards for _, boards in sorted(runs, key=lambda run: run[0]))


def parse_batch(batch: Batch, parser: BoardParser) -> Parsed:
    parser, groups, faults = replace(parser, stored=batch.is_stored), [], {}
    if len(batch.items) > _FEW:
        from bogglelab.reading.board_arrays import decode  # pyarrow is slow to import

        groups = decode(batch.items, parser, partial(_plan, parser))
    is_left = np.ones(len(batch.items), np.bool_)
    for where, _ in groups:
        is_left[where] = False
    grids: dict[tuple[int, int], dict[int, Grid]] = defaultdict(dict)
    for position in np.flatnonzero(is_left).tolist():
        try:
            grid = _grid(batch.item(position), parser)
            grids[len(grid), len(grid[0])][position] = grid
        except ValueError as error:
            faults[position] = str(error)
    groups += [(np.array([*some]), _encoded([*some.values()], parser)) for some in grids.values()]
    parsed = Parsed([], faults)
    for shape in dict.fromkeys(boards.shape for _, boards in groups):
        where, boards = _merged([group for group in groups if group[1].shape == shape])
        if batch.bonuses is not None:
            from bogglelab.reading.board_arrays import decode_bonuses

            codes, is_sound = decode_bonuses(batch.bonuses.take(where), shape)
            for position in where[~is_sound].tolist():
                faults[position] = (
                    f"its bonuses, {excerpt(batch.bonuses[position].as_py())}, must be one of "
                    f"the signs .dtDT for each cell of a {shape} board"
                )
            where, boards = where[is_sound], replace(boards, bonuses=codes).take(is_sound)
        parsed.groups.append((where, boards))
    return parsed


def _merged(groups: list[tuple[NDArray[np.intp], Boards]]) -> tuple[NDArray[np.intp], Boards]:
    if len(groups) == 1:
        return groups[0]
    where = np.concatenate([where for where, _ in groups])
    tiles = tile_set(tile for _, boards in groups for tile in boards.tiles)
    codes = np.concatenate([boards.recoded(tiles).codes for _, boards in groups])
    return np.sort(where), Boards(groups[0][1].shape, tiles, codes[np.argsort(where)])


def _encoded(grids: list[Grid], parser: BoardParser) -> Boards:
    written: dict[str, int] = {}
    cells = [[written.setdefault(tile, len(written)) for tile in chain(*grid)] for grid in grids]
    return parser.boards(Shape(len(grids[0]), len(grids[0][0])), [*written], np.array(cells))


@lru_cache(maxsize=1 << 14)
def _plan(parser: BoardParser, pattern: str) -> tuple[Shape, NDArray[np.int32]] | None:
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
    batches = boards_in_text([text], "The board", parser, Wanted(), single=True)
    found = [item for batch in batches for item in batch.items]
    if len(found) != 1:
        raise ValueError("it holds several boards" if found else "it is empty")
    return parser.grid(found[0])
