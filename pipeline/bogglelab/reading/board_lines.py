"""The lines of a board file, without their titles, comments, scores and other columns."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, filterfalse, islice, takewhile

from bogglelab.errors import InputError
from bogglelab.reading import tables
from bogglelab.reading.asides import Line, is_capitalised, without_remark, without_title
from bogglelab.reading.board_parser import LONGEST_TEXT, TOO_MANY_CELLS, BoardParser
from bogglelab.reading.text import excerpt

HEAD = 400  # lines that decide how a file is laid out
HEADING = re.compile(r"(?i)(boards?|grid|letters|tiles|puzzle)([ _]?(string|str|text|letters))?")
SIZE = re.compile(r"([1-9]\d{0,5})(?:\s*[x×X,]\s*|\s+)([1-9]\d{0,5})")

_LABEL = re.compile(
    r"(?i)(board|game|grid|puzzle|round|score|words|points|total)[\s:#=,;]++\d[\d\s:.,;]*"
)
_UNIT = re.compile(r"(?i)(?<=\d)\s*(points|pts|words)\b")
_FIELD = re.compile(r"[^\s,;:|=]+")

log = logging.getLogger(__name__)


def numbered_lines(blocks: Iterable[str], name: object) -> Iterator[Line]:
    number, unfinished = 1, ""
    for block in chain(blocks, ["\n"]):
        *lines, unfinished = (unfinished + tables.unwrap_cells(block)).split("\n")
        if max(map(len, [*lines, unfinished])) > LONGEST_TEXT:
            number += next(n for n, s in enumerate([*lines, unfinished]) if len(s) > LONGEST_TEXT)
            raise InputError(f"{name}, line {number}: the line is too long; {TOO_MANY_CELLS}.")
        yield from enumerate(lines, number)
        number += len(lines)


def board_column(
    lines: Iterator[Line], name: object, parser: BoardParser
) -> tuple[Iterator[Line], bool]:
    """What each line says about boards, and whether that came from one column of a table."""
    head = list(islice(lines, HEAD))
    content = [line for line in head if _is_content(line[1].strip())]
    content = content or [line for line in head if re.match(r"#\S", line[1])]  # all begin blocked
    texts = [text for _, text in content]
    if found := _headed_column(texts):
        position, delimiter, column = found
        number, header = content[position]
        rows = (line for line in chain(head, lines) if line[0] > number and line[1] != header)
        return _column(rows, _picker(delimiter, column), parser), True
    typical = texts[len(texts) // 2] if texts else ""
    if pick := _guessed_column(typical, parser):
        headers = list(takewhile(lambda line: _is_header(line[1], typical, pick, parser), content))
        for number, header in headers:
            log.info("%s, line %d: skipped %s as a header.", name, number, excerpt(header))
        return _column(chain(filterfalse(headers.__contains__, head), lines), pick, parser), True
    bare = without_title(list(_bare(head)), name, lambda text: bool(parser.try_parse(text)))
    return chain(bare, _bare(lines)), False


def _is_content(text: str) -> bool:
    return tables.has_letter(text) and not text.startswith("#") and not _is_furniture(text)


def _is_furniture(text: str) -> bool:
    return bool(tables.DECORATION.fullmatch(text) or _LABEL.fullmatch(text))


def _bare(lines: Iterable[Line]) -> Iterator[Line]:
    for number, line in lines:
        text = line.strip()
        is_plain = text.replace("/", "").isalpha() and not text.startswith("/")
        if is_plain or SIZE.fullmatch(text):
            yield number, text
        elif tables.BLANK.fullmatch(text) or _LABEL.fullmatch(text):
            yield number, ""
        elif not tables.DECORATION.fullmatch(text):
            yield number, _without_numbers(without_remark(text))


def _without_numbers(text: str) -> str:
    """Drop the ids, dates and scores before and after a board."""
    if not tables.has_digit(text):
        return text
    text = _UNIT.sub("", text)
    kept = [
        field
        for field in _FIELD.finditer(text)
        if not tables.has_digit(field[0]) or tables.has_letter(field[0])
    ]
    return text[kept[0].start() : kept[-1].end()] if kept else ""


def _picker(delimiter: str, column: int) -> Callable[[str], str]:
    if delimiter == " ":
        return lambda line: tables.cell(line.split(), column).rstrip(":")
    return lambda line: tables.cell(tables.cells(line, delimiter), column)


def _headed_column(texts: Sequence[str]) -> tuple[int, str, int] | None:
    found = tables.named_column(texts, HEADING)
    if found:
        position, delimiter, column = found
        heading, *below = map(_picker(delimiter, column), texts[position : position + 2])
        if heading.lower() == "grid" and all(len(text) == len(heading) for text in below):
            return None  # "grid,rolp,muge,cats" is a board
    return found


def _guessed_column(line: str, parser: BoardParser) -> Callable[[str], str] | None:
    """The one cell that is plainly a board, where the line has other text too."""
    for delimiter in tables.DELIMITERS + ": ":
        row = line.split() if delimiter == " " else tables.cells(line, delimiter)
        if sum(map(tables.has_letter, row)) < 2:
            continue
        sizes = [_size_if_plain(text.rstrip(":"), parser) for text in row]
        if max(sizes) and sizes.count(max(sizes)) == 1:
            return _picker(delimiter, sizes.index(max(sizes)))
    return None


def _size_if_plain(text: str, parser: BoardParser) -> int:
    """Any four-letter word is a 2×2 board, so a board this small must show a slash."""
    board = parser.try_parse(text)
    return len(board.tiles) if board and len(board.tiles) >= (4 if "/" in text else 9) else 0


def _column(
    lines: Iterable[Line], pick: Callable[[str], str], parser: BoardParser
) -> Iterator[Line]:
    for number, line in lines:
        text, whole = pick(line), line.strip()
        if whole.startswith("#") and not _size_if_plain(text, parser):
            continue
        if "/" in text or not (tables.BLANK.fullmatch(whole) or _is_furniture(whole)):
            yield number, text


def _is_header(line: str, typical: str, pick: Callable[[str], str], parser: BoardParser) -> bool:
    """Whether a line above a table holds words where the board goes, and not a faulty board."""
    text = pick(line)
    if "/" in text:
        return False
    if not text or is_capitalised(text):
        return not is_capitalised(pick(typical)) or len(text) != len(pick(typical))
    if _has_number(typical):
        return not _has_number(line) and len(text) != len(pick(typical))
    return not _size_if_plain(text, parser) and 4 * len(text) < 3 * len(pick(typical))


def _has_number(line: str) -> bool:
    return not all(map(tables.has_letter, filter(tables.has_digit, _FIELD.findall(line))))
