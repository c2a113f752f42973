"""Decides whether the lines of a file are whole boards, the rows of grids, a table or JSON."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, count, groupby, islice
from typing import Any

from bogglelab.errors import InputError
from bogglelab.game.board import MAX_CELLS, Shape
from bogglelab.messages import excerpt
from bogglelab.readers import board_tables, comments, tables
from bogglelab.readers.board_parser import LONGEST_TEXT, TOO_MANY_CELLS, BoardParser
from bogglelab.readers.board_tables import RawBoards
from bogglelab.readers.comments import GAP, Line
from bogglelab.readers.json_values import is_json, json_values
from bogglelab.readers.tables import batched
from bogglelab.readers.tile_text import are_tiles, loose_pieces, widths, with_holes

NumberedItem = tuple[int, Any]  # where a board starts, and something for the parser

_HEAD = 400  # lines that decide how a file is laid out
_SIZE = re.compile(r"([1-9]\d{0,5})(?:\s*[x×X,]\s*|\s+)([1-9]\d{0,5})")
_MAY_BE_ROW = re.compile(rf"(?!# |.*/|(?:{GAP.pattern})$).*[^\W\d_]")
# Ids, dates and scores: fields with a digit and no letter.
_NUMBER = r"(?:[^\w\s,;:|=]|_)*+\d(?:[^\w\s,;:|=]|[\d_])*+"
_LEADING = re.compile(rf"[\s,;:|=]*+(?:{_NUMBER}(?:[\s,;:|=]++|$))*+")
_UNIT = re.compile(r"(?i)(?<=\d)\s*(points|pts|words)\b")

log = logging.getLogger(__name__)


def boards_in_text(
    blocks: Iterable[str], name: object, parser: BoardParser, *, single: bool = False
) -> Iterator[RawBoards]:
    """Find the boards in a text. With `single`, it is known to be one board, with a row a line."""
    blocks = iter(blocks)
    first, layout = next(blocks, ""), _FileLayout(name, parser, single)
    if is_json(first):
        return layout.in_json(json_values(chain([first], blocks), name))
    lines = _numbered_lines(chain([first], blocks), name)
    head = list(islice(lines, _HEAD))
    table = board_tables.in_lines(head, lines, name, parser)
    return table or _batches(layout.in_lines(head, lines), f"{name}, line")


def _batches(found: Iterable[NumberedItem], place: str) -> Iterator[RawBoards]:
    for some in batched(found):
        numbers, items = zip(*some, strict=True)
        yield RawBoards(items, place, numbers)


def _numbered_lines(blocks: Iterable[str], name: object) -> Iterator[Line]:
    number, unfinished = 1, ""
    for block in chain(blocks, [None]):
        text = tables.unwrap_cells(unfinished + (block or "\n"), "\r")
        # A quoted cell may go on in the next block, so the last lines wait for it.
        lines = text.split("\n")
        waiting = min(len(lines), 21 if block and '"' in text else 1)
        lines, unfinished = lines[:-waiting], "\n".join(lines[-waiting:])
        for n in (n for n, line in enumerate([*lines, unfinished]) if len(line) > LONGEST_TEXT):
            raise InputError(f"{name}, line {number + n}: the line is too long; {TOO_MANY_CELLS}.")
        if "\r" in text:
            numbers = list(accumulate((line.count("\r") + 1 for line in lines), initial=number))
            yield from zip(numbers, (line.replace("\r", " ") for line in lines), strict=False)
            number = numbers[-1]
        else:
            yield from enumerate(lines, number)
            number += len(lines)


def _with_holes(lines: Iterable[Line]) -> Iterator[Line]:
    for is_grid, group in groupby(lines, lambda line: _MAY_BE_ROW.match(line[1]) is not None):
        for some in batched(group, _HEAD):
            numbers, texts = zip(*some, strict=True)
            yield from zip(numbers, with_holes(list(texts)) if is_grid else texts, strict=True)


def _bare(lines: Iterable[Line]) -> Iterator[Line]:
    """Strip remarks, and the numbers round a board. Rules and labels become gaps."""
    for number, line in lines:
        text = line.strip()
        if (text.replace("/", "").isalpha() and text[0] != "/") or _SIZE.fullmatch(text):
            yield number, text
        elif GAP.fullmatch(text):
            yield number, ""
        elif text[0].isalnum() or not tables.DECORATION.fullmatch(text):
            text = comments.REMARK.sub("", text) if " #" in text or " //" in text else text
            yield number, _without_numbers(text) if tables.has_digit(text) else text


def _without_numbers(text: str) -> str:
    text = _UNIT.sub("", text) if text[-1] in "sS)" else text
    return _LEADING.sub("", _LEADING.sub("", text, 1)[::-1], 1)[::-1]


def _groups(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """Group the lines that lie between gaps."""
    for is_filled, group in groupby(lines, lambda line: bool(line[1])):
        yield from batched(group, MAX_CELLS + _HEAD) if is_filled else ()


@dataclass
class _FileLayout:
    """Finds the boards among the lines, or the JSON values, of one file."""

    name: object
    parser: BoardParser
    single: bool

    def in_lines(self, raw: list[Line], rest: Iterator[Line]) -> Iterator[NumberedItem]:
        head = list(_bare(filled := list(_with_holes(raw))))
        titles = comments.title_lines(head, self.name, self.parser.shape)
        head = [line for line in head if line[0] not in titles]
        examples = comments.sample_data_lines(
            [text for _, text in head if not _SIZE.fullmatch(text)]
        )
        known = list(_uncommented(head, examples, []))
        is_sized = _SIZE.fullmatch(next((text for _, text in known if text), ""))
        groups = [[text for _, text in group] for group in _groups(_scores_as_gaps(known))]
        texts = list(chain.from_iterable(groups))
        is_plain = len(texts) < 2 or any("/" in text for text in texts[:9])
        is_scored = not is_plain and any(texts[0] in t and tables.has_digit(t) for _, t in raw)
        are_boards = not is_sized and (is_plain or self._are_boards(groups, is_scored))
        lines: Iterator[Line] = chain((line for line in raw if line[0] not in titles), rest)
        lost: list[Line] = []
        lines = lines if are_boards and filled == raw else _with_holes(lines)  # which is slow
        lines = _uncommented(_bare(lines), examples, lost)
        if are_boards:
            yield from (line for line in lines if line[1])
        else:
            yield from self._sized_grids(lines) if is_sized else self._grids(lines, groups)
        comments.note_comments(lost, self.name)

    def _are_boards(self, groups: Sequence[Sequence[str]], is_scored: bool = False) -> bool:
        """Whether each line is a board. Refuses to guess where two readings are both natural."""
        parser, height = self.parser, len(groups[0])
        line = sorted(groups[0], key=len)[height // 2]  # the first may have a slip
        parts, options = loose_pieces(line), widths(line)
        shape, width = parser.shape(line), min(options)
        if self.single:
            return False
        if len(parts) > 1 and not are_tiles(parts):  # divided into rows, or else into long tiles
            return bool(shape) or parser.cols != len(parts)
        if parser.cols:
            return parser.cols not in options or parser.rows == 1
        if parser.rows and (not shape or width < 9):
            return parser.rows == 1
        if _is_natural_grid(groups, width) and (not shape or width < 9):
            return False
        if width >= 9 and not shape and any(map(parser.shape, groups[0])):
            return True
        may_be_grid = height == width or (width < 16 and 1 < height < 2 * width)
        if shape and width >= 9 and (not may_be_grid or (is_scored and len(parts) == 1)):
            return True
        reading = f"a {shape} board on each line" if shape else "several boards"
        raise InputError(
            f"{self.name}: lines of {width} tiles could be the rows of one grid, or {reading}. "
            "Set rows and cols (--rows, --cols) to the shape of one board."
        )

    def _grids(self, lines: Iterable[Line], head: list[list[str]]) -> Iterator[NumberedItem]:
        name, rows, total = self.name, self.parser.rows, sum(map(len, head))
        lines, previous = _scores_as_gaps(lines), (0, 0)
        if not rows and len(head[0]) == min(widths(head[0][0])) + 1 > 4:
            advice = 'If it is a heading, put "# " before it; if not, set rows'
            log.warning("%s: read %s as a row. %s.", name, excerpt(head[0][0]), advice)
        # Gaps mean nothing in one grid with a stray blank line, or in double spacing.
        is_square = all(total in widths(text) for text in chain(*head))
        if len(head) > 1 and (total in (rows, len(head)) if rows else is_square):
            if not rows:
                log.warning("%s: read as one square grid. If it is several, set rows.", name)
            lines = (line for line in lines if line[1])
        for group in (some for lot in _groups(lines) for some in batched(lot, rows or len(lot))):
            (number, first), texts = group[0], [text for _, text in group]
            if any("/" in text for text in texts):
                yield from group
                continue
            width, height = min(widths(first)), len(texts)
            if previous[0] == width and height != previous[1] <= MAX_CELLS:
                raise InputError(
                    f"{name}, line {number}: this grid has {height} rows, but the one before has "
                    f"{previous[1]}. Put one blank line between grids, and none inside them."
                )
            previous = width, height
            yield number, "/".join(texts) if height > 1 else f"{texts[0]}/"

    def _sized_grids(self, lines: Iterable[Line]) -> Iterator[NumberedItem]:
        """Each grid follows a line with its numbers of rows and columns."""
        for (number, first), *rest in _groups(_with_gaps_before_sizes(lines)):
            rows, cols = map(int, re.findall(r"\d+", first))
            try:
                if not self.parser.fits(Shape(rows, cols)):
                    raise ValueError("rows and cols are set to another shape")
                sized = replace(self.parser, rows=rows, cols=cols)
                yield number, sized.grid("/".join(text for _, text in rest))
            except ValueError as error:
                message = f"cannot read the {rows}×{cols} grid that follows: {error}"
                raise InputError(f"{self.name}, line {number}: {message}.") from error

    def in_json(self, values: Iterator[Any]) -> Iterator[RawBoards]:
        """The values are a table's records, or boards, or the rows or the tiles of one."""
        values = chain.from_iterable(map(_unwrapped, values))
        head, place = list(islice(values, _HEAD)), f"{self.name}, item"
        values, texts = chain(head, values), list(map(_as_line, head))
        if head and all(isinstance(value, dict) for value in head):
            header = list(dict.fromkeys(chain(*head)))
            parts = (_records(some, header) for some in batched(enumerate(values, 1)))
            return board_tables.in_table(header, parts, self.name, place, self.parser)
        if all(isinstance(value, str) for value in head) and are_tiles(texts):
            return _batches([(1, list(islice(values, MAX_CELLS + 1)))], place)
        if len(head) < 2 or not all(texts) or "/" in "".join(texts) or self._are_boards([texts]):
            return _batches(enumerate(values, 1), place)
        height = self.parser.rows or MAX_CELLS + 1
        return _batches(zip(count(1, height), batched(values, height)), place)


def _uncommented(lines: Iterable[Line], examples: list[str], lost: list[Line]) -> Iterator[Line]:
    """Drop comments, judging each line by its neighbours, since boards may differ in size."""
    for group in _groups(lines):
        nearby = [text for _, text in group[:50] if text[0].isalpha()][:3]
        yield from comments.without_comments(group, nearby or examples, lost)
        if len(group) < MAX_CELLS + _HEAD:
            yield 0, ""


def _with_gaps_before_sizes(lines: Iterable[Line]) -> Iterator[Line]:
    """Drop the gaps, and put one before each line that gives a size."""
    for number, text in lines:
        if _SIZE.fullmatch(text):
            yield number, ""
        if text:
            yield number, text


def _scores_as_gaps(lines: Iterable[Line]) -> Iterator[Line]:
    """Turn lines of two numbers into gaps. They are sizes only if the file starts with one."""
    return ((number, "" if _SIZE.fullmatch(text) else text) for number, text in lines)


def _is_natural_grid(groups: Sequence[Sequence[str]], width: int) -> bool:
    height = len(groups[0])
    if width in (1, sum(map(len, groups))) or (len(groups) > 1 and 1 < height == len(groups[1])):
        return True
    is_too_tall = height >= 2 * width and (width, height) != (2, 4)  # squares with no gaps?
    is_too_wide = width > max(8, 2 * height)  # oblong boards, one a line?
    return height > 1 and not is_too_tall and not is_too_wide


def _unwrapped(value: Any) -> list[Any]:
    """The items of a list under the key "boards" stand for the object that holds them."""
    for key, items in value.items() if isinstance(value, dict) else ():
        if key.lower() == "boards" and isinstance(items, list):
            return [item if isinstance(item, dict) else {"board": item} for item in items]
    return [value]


def _records(some: list[NumberedItem], header: list[str]) -> board_tables.Rows:
    records = [record if isinstance(record, dict) else {} for _, record in some]
    return [n for n, _ in some], lambda n: [record.get(header[n]) for record in records]


def _as_line(value: object) -> str:
    """The text of a value that could be one row of a grid; otherwise nothing."""
    if isinstance(value, list) and all(isinstance(part, str) or part is None for part in value):
        return " ".join((part or "").strip() or "_" for part in value)
    return value if isinstance(value, str) else ""
