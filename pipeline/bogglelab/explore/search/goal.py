"""What a search looks for, resolved from what the user asked."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from bogglelab.config.layout_keys import Layout, with_bonuses
from bogglelab.config.output_keys import METRICS, parse_keep
from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.config.run_config import check_playable
from bogglelab.config.source_keys import FILE, given_dice, layout_for_dice
from bogglelab.errors import InputError, error_context
from bogglelab.explore.search.symmetry import Symmetry
from bogglelab.game.board import tile_set
from bogglelab.game.rules import Rules
from bogglelab.game.sources import Die, Letters, Source
from bogglelab.game.topology import Topology
from bogglelab.game.words import WordList
from bogglelab.messages import quote_value
from bogglelab.results.columns import numeric_columns
from bogglelab.results.expressions import Condition, Expression, numeric_name

MAX_REQUIRED_LETTERS = 255


@dataclass(frozen=True)
class Goal:
    rules: Rules
    source: Source  # gives the shape, layout, bonuses and tiles, but not their chances
    dice: tuple[Die, ...]  # if there are any, each open cell's tile needs one of its own
    objective: Expression
    required: tuple[str, ...]
    forbidden: WordList
    keep: Condition  # if it asks for anything, the highest board is no better than another

    @classmethod
    def of(
        cls,
        setup: ResolvedConfig,
        *,
        objective: object = "score",
        rollable: bool = False,
        require: object = (),
        forbid: object = None,
        keep: object = (),
    ) -> "Goal":
        rules = setup.rules
        numeric = numeric_columns(tag.name for tag in rules.tags)
        with error_context("objective"):
            aim = _objective(objective, numeric, dict(setup.draft.edits_of(METRICS)))
        with error_context("keep"):
            wanted = parse_keep(keep if isinstance(keep, Mapping) else _several(keep)).over(numeric)
        with error_context("require"):
            required = _required(require, rules)
        with error_context("forbid"):
            forbidden = setup.word_list(_files_first(forbid))
        source, dice = _rollable(setup) if rollable else _unrestricted(setup)
        check_playable(source, rules)
        if rollable:
            setup.note_fit(source)
        if not source.open_cells:
            raise InputError("boards.layout leaves no cell to fill, so there is only one board.")
        return cls(rules, source, dice, aim, required, forbidden, wanted)

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that the objective and `keep` use."""
        return (*self.objective.columns, *self.keep.columns)

    @property
    def topology(self) -> Topology:
        return self.rules.topology(self.source.shape)

    @cached_property
    def symmetry(self) -> Symmetry:
        return Symmetry(self.topology, self.source)

    @cached_property
    def usable_cells(self) -> int:
        return self.source.shape.cells - len(self.source.holes)

    @cached_property
    def dice_name(self) -> str | None:
        """None unless the boards must be rollable."""
        return dice.name if (dice := self.source.as_dice()) else None

    @cached_property
    def tiles_by_spelling(self) -> dict[str, list[str]]:
        """The tiles that can spell some letters, with blanks and either/or tiles last."""
        spellings, tiles = self.rules.alphabet.spellings, dict[str, list[str]]()
        for tile in sorted(self.source.tiles, key=lambda tile: len(spellings(tile))):
            for letters in spellings(tile):
                tiles.setdefault(letters, []).append(tile)
        return tiles

    def tracing(self, words: WordList, **changes: Any) -> Rules:
        """Rules that only ask which of those words a board holds."""
        only = self.rules.with_only(words)
        return replace(only, letter_values=None, length_multiplier=None, **changes)

    def __str__(self) -> str:
        source = self.source
        parts = [
            f"{source.shape} boards",
            source.fixed and f"laid out as {Layout(source.shape, source.fixed)}",
            source.fixed_bonuses and "with fixed bonuses",
            source.random_bonuses and f"with {source.random_bonuses} anywhere",
            self.dice_name and f"rollable with the {self.dice_name} dice",
            self.required and f"holding {' and '.join(self.required)}",
            self.forbidden and f"free of {len(self.forbidden):,} forbidden words",
            *self.keep.ranges,
            *self.keep.conditions,
        ]
        return ", ".join(str(part) for part in parts if part) + f"; {self.rules}"


def _rollable(setup: ResolvedConfig) -> tuple[Source, tuple[Die, ...]]:
    dice = setup.source.as_dice()
    if dice is None:
        return setup.source, ()
    copies, enough = Counter[Die](), []
    for die in dice.dice:  # a bag may hold far more of a tile than any board can
        copies[die] += 1
        if len(die) > 1 or copies[die] <= dice.shape.cells:
            enough.append(die)
    return replace(dice, dice=tuple(enough)), tuple(enough)


def _unrestricted(setup: ResolvedConfig) -> tuple[Source, tuple[Die, ...]]:
    """Any tile in any cell, but no more blanks and either/or tiles than the source gives.

    Otherwise the best board would be all blanks.
    """
    draft, letters = setup.draft, list(map(setup.alphabet.tile, setup.alphabet.letters))
    shares: dict[str, float] = {}
    if given_dice(draft) is not None:
        # Free of the dice, a board needs neither enough of them nor only their letters.
        dice = setup.dice[1]
        layout, tiles = layout_for_dice(draft, len(dice)), [*letters, *chain(*dice)]
    else:
        given, dice = (setup.any_source, ()) if draft[FILE] else _rollable(setup)
        layout, shares = Layout(given.shape, given.fixed), given.contents().get("weights", {})
        tiles = [*given.supply(), *(letters if draft[FILE] else ())]
    weights = tuple((tile, 1.0) for tile in tile_set(tiles))
    source = with_bonuses(Letters(layout.shape, weights, fixed=layout.fixed), draft)

    # The limits are dice too: those with a wild face, and for each cell one with all the rest.
    wild = {tile for tile, _ in weights if len(setup.alphabet.spellings(tile)) > 1}
    scarce, total = [die for die in dice if wild.intersection(die)], sum(shares.values())
    for tile in sorted(wild.intersection(shares)):
        scarce += [(tile,)] * _plausible_count(shares[tile] / total, layout.open_count)
    plain = tuple(tile for tile, _ in weights if tile not in wild)
    return source, (*scarce, *[plain] * layout.open_count) if scarce else ()


def _plausible_count(share: float, cells: int) -> int:
    """How many of a tile at least one roll in a hundred has, and never fewer than one."""
    chances = np.polynomial.polynomial.polypow([1 - share, share], cells)
    return max(1, int((chances[::-1].cumsum() >= 0.01).sum()) - 1)


def _objective(given: object, numeric: list[str], metrics: dict[str, Expression]) -> Expression:
    """A column in any case, one of the config's metrics by name, or an expression."""
    if isinstance(given, str) and given in metrics:
        return metrics[given].over(numeric)
    is_name = isinstance(given, str) and given.strip().isidentifier()
    return Expression.parse(numeric_name(given, numeric) if is_name else given).over(numeric)


def _files_first(forbid: object) -> list[object]:
    """Word lists, in which a file wins over a bundled list of its name."""
    lists = _several(forbid) if isinstance(forbid, list | tuple | Iterator | None) else [forbid]
    return [Path(x) if isinstance(x, str) and os.path.isfile(x) else x for x in lists]  # noqa: PTH113 (Path raises if long)


def _several(value: object) -> list[object]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _required(require: object, rules: Rules) -> tuple[str, ...]:
    words = set()
    for given in _several(require):
        word = rules.alphabet.fold(given.strip()) if isinstance(given, str) else ""
        if not word.isalpha():
            raise InputError(
                f"{quote_value(given)} is not one word of letters. Give each on its own."
            )
        words.add(word)
    if sum(map(len, words)) > MAX_REQUIRED_LETTERS:
        raise InputError(f"the words together have over {MAX_REQUIRED_LETTERS} letters, the limit.")
    return tuple(sorted(words, key=lambda word: (-len(word), word)))
