"""What a search looks for, resolved from what the user asked."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from bogglelab.config.draft import paths_in
from bogglelab.config.layout_keys import Layout, add_bonuses
from bogglelab.config.output_keys import keep_of
from bogglelab.config.resolved_config import ResolvedConfig, check_playable
from bogglelab.config.source_keys import FILE, given_dice, layout_for_dice
from bogglelab.config.word_keys import word_lists
from bogglelab.errors import InputError, error_context
from bogglelab.explore.search.symmetry import Symmetry
from bogglelab.game.board import TileSet, tile_set
from bogglelab.game.rules import Rules
from bogglelab.game.sources import Die, Letters, Source
from bogglelab.game.tiling import Tiling
from bogglelab.game.topology import Topology
from bogglelab.game.words import WordList
from bogglelab.results.columns import numeric_columns
from bogglelab.results.conditions import Condition
from bogglelab.results.expressions import Expression
from bogglelab.values import one_or_many

# The fields of `RuleKeys` that the search takes into account. It reasons about symmetric boards and
# about where words fit without asking a solver, so it refuses any other rule.
SEARCH_RULES = frozenset(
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

MAX_REQUIRED_LETTERS = 255


@dataclass(frozen=True)
class Goal:
    """What a search may change, what it tries to raise, and what every board must meet."""

    rules: Rules
    source: Source  # gives the shape, layout, bonuses and tiles, but not their chances
    dice: tuple[Die, ...]  # if there are any, each open cell's tile needs one of its own
    objective: Expression
    required: tuple[str, ...]
    forbidden: WordList
    keep: Condition  # both the request's and the config's `output.keep`
    wants_variety: bool  # if so, the highest board is no better than another

    input_paths: tuple[Path, ...] = ()  # the files that it was read from
    cells: tuple[
        TileSet, ...
    ] = ()  # the tiles allowed in each cell, if not all of the source's are

    @classmethod
    def of(
        cls,
        config: ResolvedConfig,
        *,
        objective: object = "score",
        rollable: bool = False,
        require: object = (),
        forbid: object = None,
        keep: object = (),
    ) -> "Goal":
        """Check and resolve a request as the user wrote it."""
        rules = config.rules
        rules.require_supported(SEARCH_RULES, "`search`")
        with error_context("objective"):
            metric = config.metric(objective)
        with error_context("keep"):
            asked = config.condition(keep)
        numeric = numeric_columns(tag.name for tag in rules.tags)
        configured = keep_of(config.draft, numeric, config.metrics)
        condition = Condition(
            configured.ranges + asked.ranges, configured.expressions + asked.expressions
        )
        with error_context("require"):
            required = _required(require, rules)
        with error_context("forbid"):
            is_several = isinstance(forbid, Iterator | None)
            lists = word_lists(one_or_many(forbid) if is_several else forbid, Path())
            forbidden = config.word_list(lists)
        source, dice = _rollable(config) if rollable else _unrestricted(config)
        check_playable(source, rules)
        if rollable:
            config.note_fit(source)
        if not source.open_cells:
            raise InputError("boards.layout leaves no cell to fill, so there is only one board.")
        inputs = (*config.draft.input_paths, *paths_in(lists))
        return cls(
            rules,
            source,
            dice,
            metric.expression,
            required,
            forbidden,
            condition,
            bool(asked),
            inputs,
        )

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that the objective and `keep` use."""
        return (*self.objective.columns, *self.keep.columns)

    @property
    def topology(self) -> Topology:
        return self.rules.topology(self.source.shape)

    @cached_property
    def symmetry(self) -> Symmetry:
        return Symmetry(self.topology, self.source, self.cell_codes if self.cells else ())

    @cached_property
    def cell_codes(self) -> list[tuple[int, ...]]:
        """For each cell, the codes of the tiles that it may hold."""
        source, fixed = self.source, dict(self.source.fixed)
        allowed = self.cells or [tile_set(source.supply())] * source.shape.cells
        return [
            tuple(map(source.tiles.index, [fixed[cell]] if cell in fixed else tiles))
            for cell, tiles in enumerate(allowed)
        ]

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

    @cached_property
    def tiling(self) -> Tiling:
        return Tiling(self.tiles_by_spelling)

    def tracing(self, words: WordList, **changes: Any) -> Rules:
        """Return rules that only ask which of those words a board holds."""
        only = self.rules.with_only(words)
        return replace(only, letter_values=None, length_multiplier=None, **changes)

    def __str__(self) -> str:
        source, parts = self.source, [f"{self.source.shape} boards"]
        if source.fixed:
            parts.append(f"laid out as {Layout(source.shape, source.fixed)}")
        if source.fixed_bonuses:
            parts.append("with fixed bonuses")
        if source.random_bonuses:
            parts.append(f"with {source.random_bonuses} anywhere")
        if self.cells:
            parts.append("with chosen tiles in each cell")
        if self.dice_name:
            parts.append(f"rollable with the {self.dice_name} dice")
        if self.required:
            parts.append(f"holding {' and '.join(self.required)}")
        if self.forbidden:
            parts.append(f"free of {len(self.forbidden):,} forbidden words")
        parts += map(str, [*self.keep.ranges, *self.keep.expressions])
        return f"{', '.join(parts)}; {self.rules}"


def _rollable(config: ResolvedConfig) -> tuple[Source, tuple[Die, ...]]:
    """Return the source, and the dice from which every board must be rollable."""
    dice = config.random_source.as_dice()
    if dice is None:
        return config.source, ()
    copies, enough = Counter[Die](), []
    for die in dice.dice:  # a bag may hold far more of a tile than any board can
        copies[die] += 1
        if len(die) > 1 or copies[die] <= dice.shape.cells:
            enough.append(die)
    return replace(dice, dice=tuple(enough)), tuple(enough)


def _unrestricted(config: ResolvedConfig) -> tuple[Source, tuple[Die, ...]]:
    """Allow any tile in any cell, but no more blanks and either/or tiles than the source gives.

    Otherwise the best board would be all blanks.
    """
    draft, letters = config.draft, list(map(config.alphabet.tile, config.alphabet.letters))
    shares: dict[str, float] = {}
    if given_dice(draft) is not None:
        # Free of the dice, a board needs neither enough of them nor only their letters.
        dice = config.dice[1]
        layout, tiles = layout_for_dice(draft, len(dice)), [*letters, *chain(*dice)]
    else:
        given, dice = (config.source, ()) if draft[FILE] else _rollable(config)
        layout = Layout(given.shape, given.fixed)
        if isinstance(given, Letters):
            shares = dict(given.weights)
        tiles = [*given.supply(), *(letters if draft[FILE] else ())]
    weights = tuple((tile, 1.0) for tile in tile_set(tiles))
    source = add_bonuses(Letters(layout.shape, weights, fixed=layout.fixed), draft)

    # The limits are dice too: those with a wild face, and for each cell one with all the rest.
    wild = {tile for tile, _ in weights if len(config.alphabet.spellings(tile)) > 1}
    scarce, total = [die for die in dice if wild.intersection(die)], sum(shares.values())
    for tile in sorted(wild.intersection(shares)):
        scarce += [(tile,)] * _plausible_count(shares[tile] / total, layout.open_count)
    plain = tuple(tile for tile, _ in weights if tile not in wild)
    return source, (*scarce, *[plain] * layout.open_count) if scarce else ()


def _plausible_count(share: float, cells: int) -> int:
    """How many of a tile at least one roll in a hundred has, and never fewer than one."""
    chances = np.polynomial.polynomial.polypow([1 - share, share], cells)
    return max(1, int((chances[::-1].cumsum() >= 0.01).sum()) - 1)


def _required(require: object, rules: Rules) -> tuple[str, ...]:
    words = set(map(rules.alphabet.typed_word, one_or_many(require)))
    if sum(map(len, words)) > MAX_REQUIRED_LETTERS:
        raise InputError(f"the words together have over {MAX_REQUIRED_LETTERS} letters, the limit.")
    return tuple(sorted(words, key=lambda word: (-len(word), word)))
