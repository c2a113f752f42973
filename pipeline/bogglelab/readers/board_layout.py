"""Decides whether the lines of a file are whole boards, the rows of grids, a table or JSON."""

import io
import json
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, count, groupby, islice, takewhile, tee
from typing import Any, NamedTuple

from bogglelab.errors import InputError
from bogglelab.game.board import MAX_CELLS, Shape
from bogglelab.messages import excerpt
from bogglelab.readers import comments, tables
from bogglelab.readers.board_csv import in_csv
from bogglelab.readers.board_parser import LONGEST_TEXT, TOO_MANY_CELLS, BoardParser
from bogglelab.readers.board_tables import (
    RawBoards,
    board_column,
    size_if_plain,
    table_part,
)
from bogglelab.readers.comments import GAP, Line
from bogglelab.readers.json_values import JsonError, is_json, is_json_lines, json_values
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
    blocks = chain([first], blocks)
    if is_json_lines(first):
        yield from layout.in_json(_json_lines(_lines(blocks, name), parser), "line")
    elif is_json(first):
        try:
            yield from layout.in_json(enumerate(json_values(blocks), 1), "item")
        except JsonError as error:
            raise InputError(f"{name}, {error}") from None
    else:
        lines = _lines(blocks, name)
        head = list(islice(lines, _HEAD))
        if table := in_csv(head, lines, name, parser):
            yield from table
        else:
            numbered = enumerate((line.rstrip("\r\n") for line in chain(head, lines)), 1)
            found = layout.in_lines(list(islice(numbered, _HEAD)), numbered)
            yield from _batches(found, f"{name}, line")


class _BrokenLine(NamedTuple):
    """A line of JSON Lines that cannot be decoded."""

    text: str
    fault: str


def _json_lines(lines: Iterable[str], parser: BoardParser) -> Iterator[NumberedItem]:
    for number, line in enumerate(lines, 1):
        try:
            yield number, json.loads(line)
        except (ValueError, RecursionError):
            if not line.strip() or line.startswith(("//", "# ", "```")):
                parser.leave_out(number, line)
            else:
                yield number, _BrokenLine(line.strip(), "this is not valid JSON")


def _batches(found: Iterable[NumberedItem], place: str) -> Iterator[RawBoards]:
    for some in batched(found):
        numbers, items = zip(*some, strict=True)
        broken = {n: item for n, item in enumerate(items) if isinstance(item, _BrokenLine)}
        if broken:
            items = tuple(None if n in broken else item for n, item in enumerate(items))
        yield RawBoards(items, place, numbers, broken=broken)


def _lines(blocks: Iterable[str], name: object) -> Iterator[str]:
    """Cut text into lines, each with its end as it was written."""
    unfinished = ""
    for block in blocks:
        *lines, unfinished = io.StringIO(unfinished + block, newline="").readlines() or [""]
        yield from lines
        if len(unfinished) > tables.LONGEST_CELL:
            raise InputError(f"{name} has a line of over {tables.LONGEST_CELL:,} characters.")
    if unfinished:
        yield unfinished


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
        if long_lines := [number for number, text in raw if len(text) > LONGEST_TEXT]:
            raise InputError(
                f"{self.name}, line {long_lines[0]}: it is too long; {TOO_MANY_CELLS}."
            )
        head = list(_bare(filled := list(_with_holes(raw))))
        titles = comments.note_titles(self._titles(head), self.name)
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
        lines: Iterator[Line] = chain(raw, rest)
        if self.parser.skips:
            lines, written = tee(lines)
        lines = (line for line in lines if line[0] not in titles)
        lost: list[Line] = []
        lines = lines if are_boards and filled == raw else _with_holes(lines)  # which is slow
        lines = _uncommented(_bare(lines), examples, lost)
        if not (are_boards or is_sized):
            lines = _scores_as_gaps(lines)
        if self.parser.skips:
            lines = _listing_losses(lines, written, self.parser)
        if are_boards:
            yield from (line for line in lines if line[1])
        else:
            yield from self._sized_grids(lines) if is_sized else self._grids(lines, groups)
        comments.note_comments(lost, self.name)

    def _titles(self, head: list[Line]) -> Iterator[Line]:
        """Find the lines of a title. A board of the same shape as those below it is never one."""
        doubtful = comments.title_lines(head, self.parser.shape)
        below = [line for line in head if line[1] and line not in doubtful][:9] if doubtful else []
        shapes = {self.parser.shape(text) for _, text in below if size_if_plain(text, self.parser)}
        return takewhile(lambda line: self.parser.shape(line[1]) not in shapes, doubtful)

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
        previous = 0, 0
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

    def in_json(self, values: Iterator[NumberedItem], unit: str) -> Iterator[RawBoards]:
        """Read values that are a table's records, or boards, or the rows or the tiles of one."""
        unwrapped = ((number, each) for number, value in values for each in _unwrapped(value))
        head, place = list(islice(unwrapped, _HEAD)), f"{self.name}, {unit}"
        found, sample = (
            chain(head, unwrapped),
            [v for _, v in head if not isinstance(v, _BrokenLine)],
        )
        texts = list(map(_as_line, sample))
        if tables.most_pass(sample, lambda value: isinstance(value, dict)):
            return self._in_records(found, [v for v in sample if isinstance(v, dict)], place)
        items = (value for _, value in found)
        if all(isinstance(value, str) for value in sample) and are_tiles(texts):
            return _batches([(1, list(islice(items, MAX_CELLS + 1)))], place)
        if len(texts) < 2 or not all(texts) or "/" in "".join(texts) or self._are_boards([texts]):
            return _batches(found, place)
        height = self.parser.rows or MAX_CELLS + 1
        return _batches(zip(count(1, height), batched(items, height)), place)

    def _in_records(
        self, found: Iterable[NumberedItem], sample: list[dict[str, Any]], place: str
    ) -> Iterator[RawBoards]:
        """Read JSON objects as a table, which gains a column with each new key."""
        header = list(dict.fromkeys(chain(*sample)))
        board = board_column(header, partial(_values_at, header, sample), self.parser, self.name)
        for some in batched(found, tables.rows_at_once(len(header))):
            numbers, values = zip(*some, strict=True)
            records = [value if isinstance(value, dict) else {} for value in values]
            header = list(dict.fromkeys(chain(header, chain.from_iterable(records))))
            part = table_part(header, board, partial(_values_at, header, records), place, numbers)
            broken = {n: value for n, value in enumerate(values) if isinstance(value, _BrokenLine)}
            yield replace(part, broken=broken)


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
    """Take the records out of an object: from its list "boards", or one from under each key."""
    if not isinstance(value, dict):
        return [value]
    for key, items in value.items():
        if isinstance(items, list) and key.lower() == "boards":
            return [item if isinstance(item, dict) else {"board": item} for item in items]
    if value and all(isinstance(record, dict) for record in value.values()):
        return [{"key": key} | record for key, record in value.items()]
    return [value]


def _values_at(header: list[str], records: list[dict[str, Any]], column: int) -> list[Any]:
    return [record.get(header[column]) for record in records]


def _listing_losses(
    kept: Iterable[Line], written: Iterator[Line], parser: BoardParser
) -> Iterator[Line]:
    """Pass on the `kept` lines, and tell the parser of each `written` line that is not one."""
    for number, text in kept:
        while text and (original := next(written))[0] != number:
            parser.leave_out(*original)
        yield number, text
    for original in written:
        parser.leave_out(*original)


def _as_line(value: object) -> str:
    """The text of a value that could be one row of a grid; otherwise nothing."""
    if isinstance(value, list) and all(isinstance(part, str) or part is None for part in value):
        return " ".join((part or "").strip() or "_" for part in value)
    return value if isinstance(value, str) else ""
