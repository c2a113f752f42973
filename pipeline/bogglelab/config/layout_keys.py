"""The keys that shape a board: its size, its holes and fixed tiles, and its bonuses."""

import re
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

from bogglelab import values
from bogglelab.config.draft import Draft, Key, Table, TableReader
from bogglelab.config.word_keys import reading_alphabet
from bogglelab.errors import InputError, error_context
from bogglelab.game.alphabet import BLOCKED, Alphabet
from bogglelab.game.board import MAX_CELLS, Shape, parse_bonuses
from bogglelab.game.codec import split_row
from bogglelab.game.sources import BonusCounts, Source
from bogglelab.messages import one_of, quote_value
from bogglelab.values import whole_number

DEFAULT_SIDE = 4
OPEN = "."
LAYOUTS = {
    "donut": "#...#/...../..#../...../#...#",
    "cross": "..#../...../#...#/...../..#..",
}

SomeSource = TypeVar("SomeSource", bound=Source)


class Layout(NamedTuple):
    """A board's shape, and its holes and fixed tiles as (cell, tile) pairs."""

    shape: Shape
    fixed: tuple[tuple[int, str], ...] = ()

    @property
    def open_count(self) -> int:
        return self.shape.cells - len(self.fixed)

    @classmethod
    def parse(cls, text: str, alphabet: Alphabet | None) -> "Layout":
        """Parse rows such as "#..#/.E..". With no alphabet, the tiles are in stored form."""
        rows = [_cells(row, alphabet) for row in text.rstrip("/").split("/")]
        for number, row in enumerate(rows, 1):
            if len(row) != len(rows[0]) or not row:
                raise InputError(
                    f"row {number} has {len(row)} cells, and the first has {len(rows[0])}. "
                    "Write . for a cell to fill and # for a hole, with / between rows."
                )
        cells = enumerate(cell for row in rows for cell in row)
        return cls(Shape(len(rows), len(rows[0])), tuple(c for c in cells if c[1] != OPEN))

    def __str__(self) -> str:
        fixed = dict(self.fixed)
        return self.shape.written([fixed.get(cell, OPEN) for cell in range(self.shape.cells)])


def _cells(row: str, alphabet: Alphabet | None) -> list[str]:
    if alphabet is None:
        return split_row(row)
    cells = split_row(row.replace("qu", "Qu"))
    try:
        return [cell if cell == OPEN else alphabet.tile(cell) for cell in cells]
    except ValueError as error:
        raise InputError(f"{error}. Write . for a cell to fill, # for a hole, or a tile.") from None


def _rows(value: object) -> str:
    """Rows with a slash between them, from a list of rows or from lines."""
    rows = value if isinstance(value, list | tuple) else [value]
    if not rows or not all(isinstance(row, str) and row.strip() for row in rows):
        raise InputError(
            f'{quote_value(value)} is not rows in quotes, such as "#..#/..../..../#..#".'
        )
    lines = re.split(r"[/\n]+", "/".join(map(str, rows)).replace("…", "...").strip())
    return "/".join(filter(None, ("".join(line.split()) for line in lines)))


def _layout(value: object) -> str:
    if name := values.preset(value, [*LAYOUTS, "none"]):
        return name
    return values.choice(value, LAYOUTS) if (rows := _rows(value)).isalpha() else rows


def _bonuses(value: object) -> str | Table:
    if isinstance(value, str | list | tuple):
        return values.preset(value, ["none"]) or _rows(value)
    return _COUNTS.table(value)


def _kind(value: object) -> str:
    if (kind := values.plain_text(value).upper()) not in BonusCounts._fields:
        raise InputError(f"{quote_value(value)} is no bonus. Use {one_of(BonusCounts._fields)}.")
    return kind


_COUNTS = TableReader(_kind, partial(whole_number, low=0, high=MAX_CELLS), "{DL = 2, TW = 1}")

ROWS = Key("boards.rows", partial(whole_number, low=1, high=MAX_CELLS))
COLS = Key("boards.cols", partial(whole_number, low=1, high=MAX_CELLS))
LAYOUT = Key("boards.layout", _layout, "none")
BONUSES = Key("boards.bonuses", _bonuses, "none", entries=_COUNTS)


def layout_of(draft: Draft, side: int = DEFAULT_SIDE) -> Layout:
    """Return the draft's layout. `side` is the size of the board where the draft gives none."""
    rows, cols, text = draft[ROWS], draft[COLS], draft[LAYOUT] or "none"
    layout = Layout(Shape(rows or side, cols or side))
    if text != "none":
        with error_context(LAYOUT.name):
            layout = Layout.parse(LAYOUTS.get(text, text), reading_alphabet(draft))
            if (rows or layout.shape.rows, cols or layout.shape.cols) != layout.shape:
                raise InputError(f"it is {layout.shape}. Remove boards.rows and boards.cols.")
    if layout.shape.cells > MAX_CELLS:
        raise InputError(
            f"boards.rows and boards.cols: a {layout.shape} board has {layout.shape.cells:,} "
            f"cells; the limit is {MAX_CELLS:,}."
        )
    return layout


def sets_bonuses(draft: Draft) -> bool:
    """Say whether the draft puts bonuses on its boards."""
    return draft[BONUSES] != "none" or bool(draft.edits_of(BONUSES))


def bonuses_of(draft: Draft, shape: Shape) -> tuple[tuple[int, ...] | None, BonusCounts | None]:
    """The draft's fixed bonuses and its random ones, of which at most one is not None."""
    given, edits = draft[BONUSES] or (), draft.edits_of(BONUSES)
    with error_context(BONUSES.name):
        if given == "none" or not isinstance(given, str):
            counts = dict(() if isinstance(given, str) else given) | dict(edits)
            return None, BonusCounts(**counts) if counts else None
        if edits:
            raise InputError(
                f"the bonuses are fixed, so there is no count of {edits[0][0]} to set."
            )
        return parse_bonuses(given, shape), None


def add_bonuses(source: SomeSource, draft: Draft) -> SomeSource:
    """Return the source with the draft's bonuses. Refuse any that do not fit its boards."""
    fixed, counts = bonuses_of(draft, source.shape)
    cells = source.shape.cells - len(source.holes)
    with error_context(BONUSES.name):
        if counts and sum(counts) > cells:
            raise InputError(f"{sum(counts):,} bonuses do not fit in {cells:,} cells. Use fewer.")
        if lost := [cell for cell in source.holes if fixed and fixed[cell]]:
            row, col = divmod(lost[0], source.shape.cols)
            raise InputError(
                f"r{row}c{col} has a bonus, but is a hole ({BLOCKED}). Move the bonus."
            )
    return replace(source, fixed_bonuses=fixed, random_bonuses=counts)
