"""`check` on a table of boards and submitted words, such as a game's log."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from bogglelab.boards.check import Reason, reason_against
from bogglelab.boards.typed_boards import apply_bonuses, in_shape, with_file
from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.config.settings import Settings
from bogglelab.config.source_keys import COLUMN, board_columns
from bogglelab.errors import InputError
from bogglelab.game.arrays import Integers
from bogglelab.game.board import Boards
from bogglelab.game.rules import Rules
from bogglelab.game.words import MAX_WORD_LETTERS, WordList
from bogglelab.messages import quote_value
from bogglelab.readers.board_items import in_memory, parse_batch
from bogglelab.readers.board_parser import BoardParser
from bogglelab.readers.board_scan import free_name
from bogglelab.readers.board_tables import RawBoards, listed
from bogglelab.readers.dataframes import is_from_bogglelab, named_columns, to_pandas
from bogglelab.readers.tables import position_in
from bogglelab.solver.solver import trace_words
from bogglelab.store.open_settings import open_settings

if TYPE_CHECKING:
    import pandas as pd

_ADDED = ("valid", "reason", "points")
_NOT_TRACED = -1
# Each board is searched for the words of its whole group, so a small one keeps the work linear.
_BOARDS_IN_A_GROUP = 256


@dataclass
class CheckedTable:
    """A verdict for each row of a table, and any of the table's own columns that were kept."""

    rules: Rules
    reasons: list[Reason | None] = field(default_factory=list)
    points: list[int] = field(default_factory=list)
    cells: dict[str, list[Any]] = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        return [*_own_names(list(self.cells)), *_ADDED]

    def rows(self) -> Iterator[dict[str, object]]:
        valid, columns = (reason is None for reason in self.reasons), self.columns
        for row in zip(*self.cells.values(), valid, self.reasons, self.points, strict=True):
            yield dict(zip(columns, row, strict=True))

    def to_json(self) -> Iterator[dict[str, object]]:
        return self.rows()

    def keep_cells(self, raw: RawBoards) -> None:
        """Keep some rows' own cells. A column that other rows lack is empty in those."""
        given = {raw.heading: raw.items} | {name: read() for name, read in raw.others.items()}
        for name in self.cells | given:
            column = self.cells.setdefault(name, [None] * len(self.reasons))
            column += listed(given[name]) if name in given else [None] * len(raw.items)


def check_file(settings: Settings, file: str) -> CheckedTable:
    """Judge each row of a file, and keep its columns."""
    config = open_settings(settings, "check", [COLUMN])

    def check(parts: Iterable[RawBoards], parser: BoardParser) -> CheckedTable:
        return _check(config, parts, parser, file, keeps_cells=True)

    return with_file(config, file, check, carry=True)


def check_frame(settings: Settings, table: object) -> "pd.DataFrame":
    """Return a table as a DataFrame, with each row's verdict added."""
    import pandas as pd

    config, frame = open_settings(settings, "check", [COLUMN]), to_pandas(table)
    column, bonuses, _ = board_columns(config.draft)
    columns = named_columns(frame)
    headings = [heading for heading, _ in columns]
    wanted = {position_in(headings, name, "The DataFrame") for name in (column or "board", "word")}
    wanted |= {n for n, heading in enumerate(headings) if heading.lower() == "bonuses"}
    board = headings[position_in(headings, column or "board", "")]

    def check(rows: int | None, cols: int | None) -> CheckedTable:
        parser = BoardParser(config.alphabet, rows, cols, board, bonuses)
        used = [columns[n] for n in sorted(wanted)]
        parts = in_memory(used, parser, is_stored=is_from_bogglelab(frame))
        return _check(config, parts, parser, "The DataFrame", keeps_cells=False)

    checked = in_shape(config, check)
    renamed = dict(zip(headings, _own_names(headings), strict=True))
    return frame.rename(columns=renamed).assign(
        valid=np.array([reason is None for reason in checked.reasons], np.bool_),
        reason=pd.Series(checked.reasons, dtype=object).infer_objects().array,
        points=np.array(checked.points, np.int64),
    )


def _own_names(headings: Sequence[str]) -> list[str]:
    """Rename any column of the table that has the name of one that we add."""
    return [free_name(heading, _ADDED, headings) for heading in headings]


def _check(
    config: ResolvedConfig,
    parts: Iterable[RawBoards],
    parser: BoardParser,
    name: str,
    *,
    keeps_cells: bool,
) -> CheckedTable:
    rules = config.rules
    checked, dictionary = CheckedTable(rules), set(rules.dictionary.words)
    for raw in parts:
        words, points = _words(raw, rules, name), np.empty(len(raw.items), np.int64)
        batches, faults = parse_batch(raw, parser)
        if faults:
            raise raw.error(min(faults), faults[min(faults)])
        for rows, parsed, _ in batches:
            [boards] = apply_bonuses(config, [parsed], deal=False)
            points[rows] = _points(boards, [words[row] for row in rows.tolist()], rules)
        if keeps_cells:
            checked.keep_cells(raw)
        for word, worth in zip(words, points.tolist(), strict=True):
            is_traced, is_listed = worth != _NOT_TRACED, word in dictionary
            reason = reason_against(word, rules, is_traced=is_traced, is_listed=is_listed)
            checked.reasons.append(reason)
            checked.points.append(0 if reason else worth)
    return checked


def _words(raw: RawBoards, rules: Rules, name: str) -> list[str]:
    """Return the folded word of each row."""
    if not raw.others:
        raise InputError(f'{name} has no column "word". Give a table of boards and words.')
    headings = list(raw.others)
    cells = listed(raw.others[headings[position_in(headings, "word", name)]]())
    for position, cell in enumerate(cells):
        if not isinstance(cell, str) and position not in raw.broken:
            raise InputError(
                f"{raw.place} {raw.numbers[position]}: its word is {quote_value(cell)}, which is "
                "not text. pandas reads NULL and NAN as missing, unless keep_default_na=False."
            )
    return [rules.alphabet.fold(str(cell).strip()) for cell in cells]


def _points(boards: Boards, words: Sequence[str], rules: Rules) -> Integers:
    """Find what each board's word is worth, if it can be traced. Equal boards share a walk."""
    cells = boards.codes if boards.bonuses is None else np.hstack([boards.codes, boards.bonuses])
    whole_rows = np.ascontiguousarray(cells).view(f"V{cells.shape[1]}").ravel()
    _, firsts, board_of_row = np.unique(whole_rows, return_index=True, return_inverse=True)
    order, starts = np.argsort(board_of_row), range(0, len(firsts), _BOARDS_IN_A_GROUP)
    groups = np.split(order, np.searchsorted(board_of_row[order], starts[1:]))
    points = np.full(len(words), _NOT_TRACED)
    for start, rows in zip(starts, groups, strict=True):
        group = boards.take(firsts[start : start + _BOARDS_IN_A_GROUP])
        asked = [words[row] for row in rows.tolist()]
        points[rows] = _points_in_group(group, board_of_row[rows] - start, asked, rules)
    return points


def _points_in_group(
    boards: Boards, positions: Integers, asked: Sequence[str], rules: Rules
) -> Integers:
    """Find the points of each word that was asked of the board at that position."""
    words = WordList.of(word for word in asked if word.isalpha() and len(word) <= MAX_WORD_LETTERS)
    id_of, no_word = {word: n for n, word in enumerate(words.words)}, len(words)
    keys = positions * (no_word + 1) + np.array([id_of.get(word, no_word) for word in asked])
    points = np.full(len(asked), _NOT_TRACED)
    for holders, ids, worth in trace_words(boards, words, rules):
        if len(ids):
            found = holders * (no_word + 1) + ids
            order = np.argsort(found)
            nearest = order.take(np.searchsorted(found, keys, sorter=order), mode="clip")
            is_found = found[nearest] == keys
            points[is_found] = worth[nearest[is_found]]
    return points
