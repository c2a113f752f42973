"""Refuses a goal that no board can meet, where that can be shown."""

from collections import Counter
from functools import reduce
from itertools import islice
from operator import and_

import numpy as np

from bogglelab.errors import InputError
from bogglelab.explore.search.goal import Goal
from bogglelab.explore.search.word_placer import WordPlacer
from bogglelab.game.board import Board, Shape
from bogglelab.game.rollable import Speller, bottleneck
from bogglelab.game.sources import Die
from bogglelab.game.tiling import Cut
from bogglelab.results.columns import LENGTH_COLUMNS
from bogglelab.results.scorer import Scorer

_MOST_CUTS = 64  # a word with more is given the benefit of the doubt


def refuse_impossible(goal: Goal) -> None:
    """Raise InputError, with the reason, if the goal is plainly out of reach."""
    _refuse_ranges(goal)
    needed: Counter[str] = Counter()
    for word in goal.required:
        ways = list(islice(goal.tiling.cuts(word), _MOST_CUTS + 1))
        if len(ways) <= _MOST_CUTS:
            _refuse_word(goal, word, ways)
            needed |= reduce(and_, map(Counter, ways))
    if any(len(goal.rules.alphabet.spellings(tile)) > 1 for tile in goal.source.tiles):
        needed.clear()  # a blank can serve each word with another letter

    words = " and ".join(goal.required)
    if needed.total() > goal.usable_cells:
        raise InputError(
            f"{words} do not fit together: they need {needed.total()} tiles, and {_board(goal)} "
            f"has {goal.usable_cells}. Require fewer words, or use a larger board."
        )
    if goal.dice_name and (scarce := _scarce(goal, tuple(needed.elements()))):
        raise InputError(
            f"The {goal.dice_name} dice cannot spell {words} at once: too few of them carry "
            f"{scarce}. Require fewer words, or drop rollable."
        )
    if WordPlacer(goal, np.random.default_rng(0)).place() is None:
        raise InputError(
            f"There is no way to fit {words} on {_board(goal)}. "
            "Require fewer words, or use a larger board."
        )


def _refuse_word(goal: Goal, word: str, ways: list[Cut]) -> None:
    alphabet = goal.rules.alphabet
    if not ways:
        hint = " Q is the tile Qu unless rules.q_is_qu is false." if "Q" in word else ""
        tiles = " ".join(goal.source.tiles)
        raise InputError(f"{word} cannot be spelled with the tiles {tiles}.{hint}")
    shortest = min(ways, key=len)
    if len(shortest) > goal.usable_cells:
        raise InputError(
            f"{word} does not fit: it needs {len(shortest)} tiles, and {_board(goal)} has "
            f"{goal.usable_cells}. Use a larger board."
        )
    if goal.dice_name and not Speller(_dice_and_fixed(goal), alphabet, goal.usable_cells)(word):
        raise InputError(
            f"The {goal.dice_name} dice cannot spell {word}: too few of them carry "
            f"{_scarce(goal, shortest)}. Require another word, or drop rollable."
        )
    # A row of the word's own tiles holds only what every board with the word holds.
    adjacency = goal.rules.adjacency if goal.topology.is_any_order else "orthogonal"
    scorer = Scorer(goal.tracing(goal.forbidden, adjacency=adjacency, wrap=False), ())
    rows = [tuple(alphabet.tile(piece) if piece[1:] else piece for piece in way) for way in ways]
    inside = [scorer.solve(Board(Shape(1, len(row)), row)).words for row in rows]
    if all(inside):
        raise InputError(
            f"Every board that holds {word} holds {inside[0][0]}, which is forbidden. "
            "Require another word, or take that one off the list."
        )


def _refuse_ranges(goal: Goal) -> None:
    """Refuse a range that even a board with every word that fits would not reach."""
    lengths = goal.rules.words.lengths
    lengths = lengths[
        lengths <= goal.usable_cells * max(map(len, goal.tiles_by_spelling), default=0)
    ]
    classes = np.bincount(np.minimum(lengths, len(LENGTH_COLUMNS)), minlength=11)[1:]
    most = {
        "word_count": len(lengths),
        "longest_length": lengths.max(initial=0),
        "cells_used": goal.usable_cells,
        **dict(zip(LENGTH_COLUMNS, classes, strict=True)),
        **{f"{tag.name}_count": len(tag.words) for tag in goal.rules.tags if not tag.is_weighted},
    }
    if goal.rules.letter_values is None:
        most["score"] = np.array(goal.rules.points)[lengths].sum()
    for wanted in goal.keep.ranges:
        if wanted.low is not None and wanted.low > most.get(wanted.column, wanted.low):
            raise InputError(
                f"No board has {wanted}: on {_board(goal)}, with {goal.rules}, "
                f"{wanted.column} is at most {most[wanted.column]:,}."
            )


def _dice_and_fixed(goal: Goal) -> list[Die]:
    return [*goal.dice, *((tile,) for _, tile in goal.source.fixed)]


def _scarce(goal: Goal, pieces: Cut) -> str:
    """Those of the pieces that too few dice can spell, as tiles."""
    spellings = goal.rules.alphabet.spellings
    dice = [tuple(p for face in die for p in spellings(face)) for die in _dice_and_fixed(goal)]
    return " or ".join(sorted(map(str.capitalize, bottleneck(dice, pieces))))


def _board(goal: Goal) -> str:
    return f"a {goal.source.shape} board" + (" of this layout" if goal.source.fixed else "")
