"""Whether the lines of a file are whole boards or the rows of grids."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, groupby, islice

from bogglelab.errors import InputError
from bogglelab.game.board import MAX_CELLS, Board
from bogglelab.reading.asides import Line, is_comment, models
from bogglelab.reading.board_lines import HEAD, HEADING, SIZE, board_column, numbered_lines
from bogglelab.reading.board_parser import TOO_MANY_CELLS, BoardParser
from bogglelab.reading.json_values import is_json, json_values
from bogglelab.reading.text import excerpt
from bogglelab.reading.tiles import are_tiles, loose_pieces, widths

Found = tuple[int, object]  # where a board starts, and something for the parser

log = logging.getLogger(__name__)


def boards_in_text(
    blocks: Iterable[str], name: object, parser: BoardParser, *, single: bool = False
) -> Iterator[Found]:
    """With `single`, the text is known to be one board, so its lines are rows."""
    blocks = iter(blocks)
    first = next(blocks, "")
    blocks = chain([first], blocks)
    if is_json(first):
        return _in_json(json_values(blocks, name), name, parser, single)
    lines, is_column = board_column(numbered_lines(blocks, name), name, parser)
    return lines if is_column else _arranged(lines, name, parser, single)


def _arranged(
    lines: Iterator[Line], name: object, parser: BoardParser, single: bool
) -> Iterator[Found]:
    head = list(islice(lines, HEAD))
    lines = chain(head, lines)
    examples = models([text for _, text in head if not SIZE.fullmatch(text)])
    known = [line for line in head if not is_comment(line[1], examples)]
    if SIZE.fullmatch(next((text for _, text in known if text), "")):
        return _sized_grids(lines, name, parser)
    groups = [[text for _, text in group] for group in _groups(_scores_as_gaps(known), name)]
    texts = list(chain.from_iterable(groups))
    is_plain = len(texts) < 2 or any("/" in text for text in texts[:2])
    if is_plain or (not single and _are_boards(groups, name, parser)):
        return _one_a_line(lines, examples, parser)
    lines = _scores_as_gaps(lines)
    if not parser.rows and len(groups[0]) == min(widths(texts[0])) + 1 > 4:
        log.warning(
            '%s: read %s as a row. If it is a heading, put "# " before it; if not, set rows.',
            *(name, excerpt(texts[0])),
        )
    if len(groups) > 1 and _gaps_mean_nothing(groups, parser):
        if not parser.rows:
            log.warning("%s: read as one square grid. If it is several, set rows.", name)
        lines = (line for line in lines if line[1])
    return _grids(lines, examples, name, parser)


def _scores_as_gaps(lines: Iterable[Line]) -> Iterator[Line]:
    """Two numbers give a size only in a file that starts with them."""
    return ((number, "" if SIZE.fullmatch(text) else text) for number, text in lines)


def _are_boards(groups: Sequence[Sequence[str]], name: object, parser: BoardParser) -> bool:
    """Whether each line is a board. Refuses to guess where two readings are both natural."""
    line, height = groups[0][0], len(groups[0])
    parts, options = loose_pieces(line), widths(line)
    board, width = parser.try_parse(line), min(options)
    if len(parts) > 1 and not are_tiles(parts):  # divided into rows, or else into long tiles
        return bool(board) or parser.cols != len(parts)
    if parser.cols:
        return parser.cols not in options or parser.rows == 1
    if parser.rows and (not board or width < 9):
        return parser.rows == 1
    if _is_natural_grid(groups, width) and (not board or width < 9):
        return False
    if width >= 9 and not board and any(map(parser.try_parse, groups[0])):
        return True  # the first board has a slip in it
    if board and width >= 9 and height != width and not (width < 16 and 1 < height < 2 * width):
        return True
    reading = f"a {board.shape} board on each line" if board else "several boards"
    raise InputError(
        f"{name}: lines of {width} tiles could be the rows of one grid, or {reading}. "
        "Set rows and cols (--rows, --cols) to the shape of one board."
    )


def _is_natural_grid(groups: Sequence[Sequence[str]], width: int) -> bool:
    height = len(groups[0])
    if width == 1 or sum(map(len, groups)) == width:
        return True
    if len(groups) > 1 and height > 1 and height == len(groups[1]):
        return True
    is_too_tall = height >= 2 * width and (width, height) != (2, 4)  # squares with no gaps?
    is_too_wide = width > max(8, 2 * height)  # oblong boards, one a line?
    return height > 1 and not is_too_tall and not is_too_wide


def _gaps_mean_nothing(groups: Sequence[Sequence[str]], parser: BoardParser) -> bool:
    """True of one grid with a stray blank line, and of double spacing."""
    total = sum(map(len, groups))
    if parser.rows:
        return total in (parser.rows, len(groups))
    return all(total in widths(text) for group in groups for text in group)


def _one_a_line(
    lines: Iterable[Line], examples: Sequence[str], parser: BoardParser
) -> Iterator[Found]:
    def is_board(text: str) -> bool:
        is_stored = "/" in text and " " not in text and not text.islower()
        return bool(is_stored and parser.try_parse(text)) or not is_comment(text, examples)

    return (line for line in lines if line[1] and (line[1][0] != "#" or is_board(line[1])))


def _groups(lines: Iterable[Line], name: object, rows: int | None = None) -> Iterator[list[Line]]:
    """Lines between gaps; with `rows`, a group ends after that many that are no comments."""
    for filled, group in groupby(lines, lambda line: bool(line[1])):
        while filled and (found := list(islice(group, rows or MAX_CELLS + HEAD))):
            if len(found) == MAX_CELLS + HEAD:
                raise InputError(f"{name}, line {found[0][0]}: too many rows; {TOO_MANY_CELLS}.")
            yield found


def _without_comments(group: list[Line], examples: Sequence[str]) -> list[Line]:
    if not any(text.startswith("#") for _, text in group):
        return group
    nearby = [text for _, text in group if not text.startswith("#")][:1] or examples
    return [line for line in group if not is_comment(line[1], nearby)]


def _grids(
    lines: Iterable[Line], examples: Sequence[str], name: object, parser: BoardParser
) -> Iterator[Found]:
    if parser.rows:
        lines = (line for line in lines if not is_comment(line[1], examples))
    previous = None
    for group in _groups(lines, name, parser.rows):
        if not (rows := _without_comments(group, examples)):
            continue
        if any("/" in text for _, text in rows):
            yield from rows
            continue
        width, height = min(widths(rows[0][1])), len(rows)
        if previous and previous[0] == width and previous[1] != height:
            raise InputError(
                f"{name}, line {rows[0][0]}: this grid has {height} rows, but the one before has "
                f"{previous[1]}. Put one blank line between grids, and none inside them."
            )
        previous = width, height
        yield rows[0][0], "/".join(text for _, text in rows) + "/" * (height == 1)


def _sized_grids(lines: Iterable[Line], name: object, parser: BoardParser) -> Iterator[Found]:
    """Each grid follows a line with its numbers of rows and columns."""
    filled = (line for line in lines if line[1])
    gapped = ([(n, ""), (n, text)] if SIZE.fullmatch(text) else [(n, text)] for n, text in filled)
    for (number, first), *rest in _groups(chain.from_iterable(gapped), name):
        if not (size := SIZE.fullmatch(first)):
            continue  # comments above the first size
        rows, cols = int(size[1]), int(size[2])
        texts = [text for _, text in _without_comments(rest, models([text for _, text in rest]))]
        try:
            yield number, _sized_board(texts, rows, cols, parser)
        except ValueError as error:
            message = f"cannot read the {rows}×{cols} grid that follows: {error}"
            raise InputError(f"{name}, line {number}: {message}.") from error


def _sized_board(texts: list[str], rows: int, cols: int, parser: BoardParser) -> Board:
    if not parser.allows(rows, cols):
        raise ValueError("rows and cols are set to another shape")
    return replace(parser, rows=rows, cols=cols).parse("/".join(texts))


def _in_json(
    values: Iterator[object], name: object, parser: BoardParser, single: bool
) -> Iterator[Found]:
    values = chain.from_iterable(_unwrapped(value, name) for value in values)
    head = list(islice(values, HEAD))
    numbered = enumerate(chain(head, values), 1)
    texts = [_as_line(value) for value in head]
    if len(head) > 1 and all(isinstance(value, str) for value in head) and are_tiles(texts):
        return iter([(1, [value for _, value in islice(numbered, MAX_CELLS + 1)])])
    if len(head) < 2 or not all(texts) or any("/" in text for text in texts):
        return numbered
    if not single and _are_boards([texts], name, parser):
        return numbered
    return _json_grids(numbered, parser.rows or MAX_CELLS + 1)


def _json_grids(rows: Iterator[Found], height: int) -> Iterator[Found]:
    while grid := list(islice(rows, height)):
        yield grid[0][0], [row for _, row in grid]


def _unwrapped(value: object, name: object) -> list[object]:
    """The boards in an object: one under "board", or a list under "boards"."""
    if not isinstance(value, Mapping):
        return [value]
    key = next((key for key in value if HEADING.fullmatch(key)), None)
    if key is None:
        raise InputError(f'{name}: an object in the JSON has no "board" or "boards" key.')
    inner = value[key]
    if key.lower() == "boards" and isinstance(inner, list):
        return [board for item in inner for board in _unwrapped(item, name)]
    return [_Whole(inner) if isinstance(inner, list) else inner]


class _Whole(list[object]):
    """A list that is known to be a board, and not a row of one."""


def _as_line(value: object) -> str:
    """The text of a value that could be one row of a grid; otherwise nothing."""
    if type(value) is list and all(isinstance(part, str) for part in value):
        return " ".join(value)
    return value if isinstance(value, str) else ""
