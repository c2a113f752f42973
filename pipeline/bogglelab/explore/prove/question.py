"""What `prove` is asked: its boards, and which of them to list. Refuses what defeats the bound."""

import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from bogglelab.config.draft import Setting
from bogglelab.config.layout_keys import COLS, LAYOUT, OPEN, ROWS, Layout, layout_of
from bogglelab.config.output_keys import KEEP
from bogglelab.config.resolved_config import ResolvedConfig, check_playable
from bogglelab.errors import InputError, error_context
from bogglelab.explore.prove.arena import MAX_SLOTS
from bogglelab.explore.search.goal import Goal
from bogglelab.game.alphabet import BLANK, BLOCKED, Alphabet
from bogglelab.game.board import Shape, tile_set
from bogglelab.game.codec import split_row
from bogglelab.game.sources import Letters
from bogglelab.messages import counted, quote_value
from bogglelab.values import MAX_INT64, whole_number

# The fields of `RuleKeys` that the bound takes into account. Any other rule is refused.
PROOF_RULES = frozenset(
    {
        "adjacency",
        "wrap",
        "min_length",
        "max_length",
        "scoring",
        "letter_values",
        "length_multiplier",
        "alphabet",
    }
)

MAX_BOARDS_LISTED = 100_000
DEFAULT_TOP = 10

_EXAMPLE = '"pb aei/lr ."'


@dataclass(frozen=True)
class Question:
    """Which of a goal's boards to list: the `top` few, or else all that reach `at_least`."""

    goal: Goal
    top: int | None
    at_least: int | None

    @classmethod
    def of(
        cls,
        config: ResolvedConfig,
        *,
        top: object,
        at_least: object,
        objective: object,
        cells: object,
        rollable: bool,
    ) -> "Question":
        """Check a request as the user wrote it."""
        if top is not None and at_least is not None:
            raise InputError("--top and --at-least do not go together. Choose one.")
        size = least = None
        if at_least is None:
            with error_context("top"):
                size = whole_number(DEFAULT_TOP if top is None else top, 1, MAX_BOARDS_LISTED)
        else:
            with error_context("at_least"):
                least = whole_number(at_least, 0, MAX_INT64)
        return cls(_goal(config, objective, cells, rollable=rollable), size, least)


class _Cells(NamedTuple):
    """`--cells`: a shape, and each cell's tiles. A cell with none may hold any."""

    shape: Shape
    tiles: list[tuple[str, ...]]

    @classmethod
    def parse(cls, text: object, alphabet: Alphabet) -> "_Cells":
        if not isinstance(text, str) or not text.strip(" \n/"):
            raise InputError(f"{quote_value(text)} is not rows of cells, such as {_EXAMPLE}.")
        lines = re.split("[/\n]", unicodedata.normalize("NFC", text))
        rows = [line.split() for line in lines if line.strip()]
        for number, row in enumerate(rows, 1):
            if len(row) != len(rows[0]):
                raise InputError(
                    f"row {number} has {counted(len(row), 'cell')}, and row 1 has {len(rows[0])}. "
                    f"Write slashes between rows and spaces between cells, as in {_EXAMPLE}."
                )
        tiles = [() if cell == OPEN else _tiles(cell, alphabet) for row in rows for cell in row]
        if all(own == (BLOCKED,) for own in tiles):
            raise InputError("every cell is a hole. Give some of them tiles.")
        return cls(Shape(len(rows), len(rows[0])), tiles)

    @property
    def holes(self) -> tuple[tuple[int, str], ...]:
        return tuple((cell, BLOCKED) for cell, own in enumerate(self.tiles) if own == (BLOCKED,))


def _tiles(cell: str, alphabet: Alphabet) -> tuple[str, ...]:
    try:
        return tile_set(map(alphabet.tile, split_row(cell)))
    except ValueError as error:
        problem = str(error).partition(". ")[0]
        raise InputError(
            f"in {quote_value(cell)}, {problem}. Write a cell's letters with nothing between them, "
            "a long tile as Th, . for any tile, and # for a hole."
        ) from None


def _goal(config: ResolvedConfig, objective: object, cells: object, *, rollable: bool) -> Goal:
    settings = tuple(each for each in config.draft.settings if each.key is not KEEP)
    config, chosen = replace(config, draft=replace(config.draft, settings=settings)), None
    if cells is not None:
        with error_context("--cells"):
            chosen = _Cells.parse(cells, config.alphabet)
            config = _with_shape_of(chosen, config)
    config.rules.require_supported(PROOF_RULES, "`prove`")
    goal = Goal.of(config, objective=objective, rollable=rollable)
    if chosen:
        with error_context("--cells"):
            goal = _within(goal, chosen, rollable=rollable)
    _refuse_unprovable(goal)
    return goal


def _with_shape_of(cells: _Cells, config: ResolvedConfig) -> ResolvedConfig:
    """Give the settings the shape and the holes of `--cells`, unless they have a layout."""
    rows, cols = cells.shape
    if (config.given[ROWS] or rows, config.given[COLS] or cols) != cells.shape:
        raise InputError(f"they are {cells.shape}. Leave out --rows and --cols.")
    changes = [Setting(ROWS, None, rows), Setting(COLS, None, cols)]
    if config.draft[LAYOUT] != "none":
        if (shape := layout_of(config.draft).shape) != cells.shape:
            raise InputError(f"they are {cells.shape}, and boards.layout is {shape}.")
    elif cells.holes:
        changes.append(Setting(LAYOUT, None, str(Layout(cells.shape, cells.holes))))
    return replace(config, draft=config.draft.updated(changes))


def _within(goal: Goal, cells: _Cells, *, rollable: bool) -> Goal:
    """Limit each cell to its tiles. Unless boards must be rollable, those may be new ones."""
    source, dice, fixed = goal.source, goal.dice, dict(goal.source.fixed)
    usual, allowed = tile_set(source.supply()), []
    for cell, named in enumerate(cells.tiles):
        own, place = named or usual, "r{}c{}".format(*divmod(cell, cells.shape.cols))
        if cell in fixed:
            if named and fixed[cell] not in named:
                raise InputError(f"boards.layout has {fixed[cell]} at {place}. Write . there.")
            own = (fixed[cell],)
        elif rollable:
            own = tuple(tile for tile in own if tile in usual)
            if not own:
                raise InputError(f"none of the tiles of {place} can be rolled.")
        allowed.append(own)
    if not rollable:
        assert isinstance(source, Letters)
        tiles = tile_set(tile for cell in source.open_cells for tile in allowed[cell])
        source = replace(source, weights=tuple((tile, 1.0) for tile in tiles))
        # A tile that is named for some cells may be in all of them.
        dice = tuple(tile_set(chain(die, *cells.tiles)) for die in dice)
        check_playable(source, goal.rules)
    return replace(goal, source=source, dice=dice, cells=tuple(allowed))


def _refuse_unprovable(goal: Goal) -> None:
    source = goal.source
    if goal.objective.text not in ("score", "word_count"):
        raise InputError(
            f"objective: `prove` can bound only score and word_count, not the expression "
            f"`{goal.objective}`. `search` takes any metric."
        )
    obstacle = None
    if goal.topology.is_any_order:
        obstacle = 'any-order play (adjacency = "none")'
    elif source.random_bonuses:
        obstacle = "bonuses that are placed at random (boards.bonuses). It can take fixed ones"
    elif any(source.tiles[code] == BLANK for codes in goal.cell_codes for code in codes):
        obstacle = f"a blank ({BLANK})"
    if obstacle:
        raise InputError(f"`prove` has no bound for {obstacle}. `search` can find good boards.")
    if goal.usable_cells > MAX_SLOTS:
        raise InputError(
            f"`prove` takes boards of up to {MAX_SLOTS} cells, not counting holes, and these "
            f"{source.shape} boards have {goal.usable_cells:,}. `search` takes any size."
        )
