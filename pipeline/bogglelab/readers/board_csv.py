"""A table of boards in text. Its form is decided from its first lines, and `csv` reads the rest."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from bogglelab.messages import excerpt
from bogglelab.readers import comments, tables
from bogglelab.readers.board_parser import BoardParser
from bogglelab.readers.board_tables import (
    BOARD_HEADING,
    RawBoards,
    board_column,
    size_if_plain,
    table_part,
    usual_size,
)
from bogglelab.readers.tables import Record, Row, batched, cell, has_digit, has_letter, most_pass

_SAMPLE = 30
_ASIDE = re.compile(rf"(?!\d)\s*+(# .*|{comments.GAP.pattern}|{tables.DECORATION.pattern})\s*")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")

log = logging.getLogger(__name__)


def in_csv(
    head: list[str], rest: Iterator[str], name: object, parser: BoardParser
) -> Iterator[RawBoards] | None:
    """Read lines as a table, or return None if they have no heading and only boards."""
    numbered = ((number, text.rstrip("\r\n")) for number, text in enumerate(head, 1))
    content = [(n, t) for n, t in numbered if has_letter(t) and not _ASIDE.fullmatch(t)][:_SAMPLE]
    if not content or not (found := _find_table([text for _, text in content], parser)):
        return None
    above, delimiter = found
    header_line, heading = content[above - 1] if above else (0, "")
    for number, text in enumerate(head[: max(header_line - 1, 0)], 1):
        parser.leave_out(number, text)
    table = _CsvTable.of(heading, head[header_line:], delimiter, name, parser)
    if above and not (parser.column or any(map(BOARD_HEADING.fullmatch, table.header))):
        log.info("%s, line %d: skipped %s as a header.", name, header_line, excerpt(heading))
    return table.parts(chain(head[header_line:], rest), header_line + 1)


@dataclass
class _CsvTable:
    """The form of one table, and the reading of its rows in that form."""

    name: object
    parser: BoardParser
    heading: str  # the line of the header, or nothing
    header: list[str]
    delimiter: str
    is_padded: bool = False
    board: int = 0
    most_cells: int = 0  # in a row, with the empty ones of a separator at the end of every line
    examples: Sequence[str] = ()  # of boards, to tell a comment from one that starts with a hole

    @classmethod
    def of(
        cls, heading: str, lines: list[str], delimiter: str, name: object, parser: BoardParser
    ) -> "_CsvTable":
        header = tables.cells(heading, delimiter) if heading else []
        table = cls(name, parser, heading, header, delimiter)
        records = (each for each in table._records(lines, 1) if not _ASIDE.fullmatch(each.text))
        rows = [record.cells for record in islice(records, _SAMPLE)]
        usual = sorted(map(len, rows))[(len(rows) - 1) // 2] if rows else 0
        table.most_cells = max(usual, len(header))
        if len(header) < 2:
            header += [""] * (table.most_cells - len(header))
        while header and not header[-1] and not any(cell(row, len(header) - 1) for row in rows):
            del header[-1]
        table.board = board_column(header, lambda n: [cell(r, n) for r in rows], parser, name)
        boards = [cell(row, table.board) for row in rows]
        table.examples = comments.sample_data_lines([board.strip() for board in boards])
        table.is_padded = most_pass(boards, lambda board: board != board.strip()) or (
            bool(re.search(rf"[{delimiter}] | [{delimiter}]| $", heading or "".join(lines[:1])))
            and most_pass(rows, lambda row: any(each != each.strip() for each in row))
        )
        return table

    def parts(self, lines: Iterable[str], first_line: int) -> Iterator[RawBoards]:
        rows = filter(self._is_row, self._records(lines, first_line))
        return map(self._part, batched(rows, tables.rows_at_once(self.most_cells)))

    def _records(self, lines: Iterable[str], first_line: int) -> Iterator[Record]:
        if self.delimiter == " " or self.heading.startswith("|"):  # prose or Markdown, not CSV
            numbered = enumerate(lines, first_line)
            return (Record(n, text, tables.cells(text, self.delimiter)) for n, text in numbered)
        return tables.records(lines, self.delimiter, first_line, is_padded=self.is_padded)

    def _is_row(self, record: Record) -> bool:
        """Tell a row, be it sound or not, from a comment, a rule or a repeated header."""
        text, board = record.text.rstrip("\r\n"), cell(record.cells, self.board)
        if text.startswith("#") and not self.board:
            is_row = _SPREADSHEET_ERROR.match(text) or not comments.is_comment(board, self.examples)
        elif text.startswith("#") or _ASIDE.fullmatch(text):
            is_row = len(record.cells) >= len(self.header) and size_if_plain(board, self.parser) > 0
        else:
            is_row = text != self.heading
        if not is_row:
            self.parser.leave_out(record.line, text)
            if text.startswith("#") and text[1:2].isalpha():
                place = f"{self.name}, line {record.line}"
                self.parser.note("%s: took a row that starts with # for a comment.", place)
        return bool(is_row)

    def _part(self, records: list[Record]) -> RawBoards:
        width, rows, broken = len(self.header), [record.cells for record in records], {}
        for position, record in enumerate(records):
            if len(record.cells) != width:
                extra = record.cells[width:]
                has_shifted = any(map(str.strip, extra)) or len(record.cells) > self.most_cells
                if has_shifted and (self.parser.carry or (self.heading and any(extra))):
                    fault = f"it has {len(record.cells)} cells, and the table {width} columns"
                    broken[position] = record.text.rstrip("\r\n"), fault
                rows[position] = [] if position in broken else record.cells
            if record.has_stray_quote or record.text.count("\n") > 1:
                self._note_quote(record)

        def cells(column: int) -> list[str]:
            texts = [row[column] if column < len(row) else "" for row in rows]
            return list(map(str.strip, texts)) if column == self.board else texts

        numbers = [record.line for record in records]
        part = table_part(self.header, self.board, cells, f"{self.name}, line", numbers)
        has_commas = self.delimiter == ";"
        return replace(part, untyped=part.others, has_decimal_commas=has_commas, broken=broken)

    def _note_quote(self, record: Record) -> None:
        place = f"{self.name}, line {record.line}"
        inner_rows = (tables.cells(x, self.delimiter) for x in record.text.splitlines()[1:])
        if record.has_stray_quote:
            self.parser.note("%s: a quote does not close its cell, so it was kept as text.", place)
        elif any(size_if_plain(cell(row, self.board), self.parser) for row in inner_rows):
            self.parser.note(
                "%s: a quoted cell runs over lines that hold boards, which are therefore not read. "
                "If they are rows, remove the stray quotes.",
                place,
            )


def _find_table(texts: list[str], parser: BoardParser) -> tuple[int, str] | None:
    """Find how many lines of titles and headings stand above the rows, and their delimiter."""
    if isinstance(column := parser.column, str):
        found = tables.find_header(texts, lambda text: tables.is_heading(text, column))
        return (found[0] + 1, found[1]) if found else (1, max(",;\t|", key=texts[0].count))
    if found := tables.find_header(texts, BOARD_HEADING.fullmatch):
        two_rows = (tables.cells(text, found[1]) for text in texts[found[0] :][:2])
        if any(len(text) != 4 for text in chain(*two_rows)):  # "grid,rolp,muge,cats" is a board
            return found[0] + 1, found[1]
    for delimiter in tables.DELIMITERS + ": ":
        rows = [tables.cells(text, delimiter) for text in texts]
        body = rows[len(rows) // 2 :]
        sizes = [usual_size(cells, parser) for cells in tables.columns(body)]
        board = column - 1 if column else sizes.index(max(sizes))
        typical = max(body[:9], key=lambda row: size_if_plain(cell(row, board), parser))
        lettered = sum(map(has_letter, typical))
        start = next(n for n, row in enumerate(rows) if not _is_header(row, typical, board))
        is_one_board = sizes.count(max(sizes)) == lettered and "/" not in texts[-1] and not start
        has_others = (lettered > 1 or start) and not is_one_board
        if len(typical) > 1 and (column or (max(sizes) and has_others)):
            return start, delimiter
    return None


def _is_header(row: Row, typical: Row, column: int) -> bool:
    """Say whether a line above a table holds words where the board goes, and not a faulty board."""
    text, board = cell(row, column), cell(typical, column)
    numbered = [has_digit(cell(row, n)) for n, other in enumerate(typical) if has_digit(other)]
    if "/" in text or len(text) == len(board) or (text and any(numbered)):
        return False
    return bool(numbered) or comments.is_capitalised(text) or 4 * len(text) < 3 * len(board)
