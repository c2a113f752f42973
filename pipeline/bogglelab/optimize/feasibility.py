"""Refusing a goal that no board can meet, where that can be shown."""

from collections import Counter
from functools import reduce
from itertools import islice
from operator import and_

import numpy as np

from bogglelab.errors import InputError
from bogglelab.game.board import Board, Shape
from bogglelab.game.rollable import Speller, bottleneck
from bogglelab.optimize.goal import Goal
from bogglelab.optimize.planting import Planter, tilings
from bogglelab.results.columns import LENGTH_COLUMNS
from bogglelab.solver.engine import Solver

_MOST_TILINGS = 64  # a word with more is given the benefit of the doubt


def refuse_impossible(goal: Goal) -> None:
    _refuse_ranges(goal)
    needed: Counter[str] = Counter()
    for word in goal.required:
        ways = list(islice(tilings(word, goal), _MOST_TILINGS + 1))
        if len(ways) <= _MOST_TILINGS:
            _refuse_word(goal, word, ways)
            needed |= reduce(and_, map(Counter, ways))

    words = " and ".join(goal.required)
    if needed.total() > goal.shape.cells:
        raise InputError(
            f"{words} do not fit together: they need {needed.total()} tiles, and a {goal.shape} "
            f"board has {goal.shape.cells}. Require fewer words, or use a larger board."
        )
    if goal.dice and (scarce := bottleneck(goal.dice.dice, list(needed.elements()))):
        raise InputError(
            f"The {goal.dice.name} dice cannot spell {words} at once: too few of them carry "
            f"{' or '.join(sorted(scarce))}. Require fewer words, or drop rollable."
        )
    if Planter(goal, np.random.default_rng(0)).plant() is None:
        raise InputError(
            f"There is no way to fit {words} on a {goal.shape} board. "
            "Require fewer words, or use a larger board."
        )


def _refuse_word(goal: Goal, word: str, ways: list[tuple[str, ...]]) -> None:
    if not ways:
        hint = " Q is the tile Qu unless rules.q_is_qu is false." if "Q" in word else ""
        raise InputError(f"{word} cannot be spelled with the tiles {' '.join(goal.tiles)}.{hint}")
    shortest = min(ways, key=len)
    if len(shortest) > goal.shape.cells:
        raise InputError(
            f"{word} does not fit: it needs {len(shortest)} tiles, and a {goal.shape} board has "
            f"{goal.shape.cells}. Use a larger board."
        )
    if goal.dice and not Speller(goal.dice.dice, goal.rules.alphabet, goal.shape.cells)(word):
        scarce = bottleneck(goal.dice.dice, shortest)
        raise InputError(
            f"The {goal.dice.name} dice cannot spell {word}: too few of them carry "
            f"{' or '.join(sorted(scarce))}. Require another word, or drop rollable."
        )
    solver = Solver(goal.rules.with_only(goal.forbidden))
    inside = [solver.solve(Board(Shape(1, len(way)), way)).words for way in ways]
    if all(inside):
        raise InputError(
            f"Every board that holds {word} holds {inside[0][0]}, which is forbidden. "
            "Require another word, or take that one off the list."
        )


def _refuse_ranges(goal: Goal) -> None:
    """Refuse a range that even a board with every word that fits would not reach."""
    lengths = goal.rules.words.lengths
    lengths = lengths[lengths <= goal.shape.cells * max(map(len, goal.tiles))]
    classes = np.bincount(np.minimum(lengths, len(LENGTH_COLUMNS)), minlength=11)[1:]
    most = {
        "score": np.array(goal.rules.points)[lengths].sum(),
        "word_count": len(lengths),
        "longest_length": lengths.max(initial=0),
        **dict(zip(LENGTH_COLUMNS, classes, strict=True)),
    }
    for wanted in goal.keep:
        if wanted.low is not None and wanted.low > most[wanted.column]:
            raise InputError(
                f"No board has {wanted}: on a {goal.shape} board, with {goal.rules}, "
                f"{wanted.column} is at most {most[wanted.column]:,}."
            )
