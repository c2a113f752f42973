"""Runs the kernels on small games, in a process whose environment says how to compile them."""

import random

from bogglelab.game.board import Shape
from bogglelab.game.sources import Bag, BonusCounts, Dice, Letters
from bogglelab.generate.rolling import Roller
from bogglelab.solver.engine import Solver
from tests import reference
from tests.solver.solving import rules_of, solved_rows
from tests.solver.test_agreement import SHAPES, random_game

for seed in range(20):
    boards, words, rules = random_game(random.Random(seed), SHAPES[16], 0)
    expected = [reference.row(str(board), words, **rules) for board in boards]
    for method in ("walk", "sieve"):
        assert solved_rows(Solver(rules_of(words, **rules), method), boards)[0] == expected

for source in [
    Dice(Shape(2, 2), (("A", "Qu"), ("B",), ("C", "D", "E"), ("F",), ("G",))),
    Letters(Shape(3, 1), (("A", 1), ("B", 1e-9)), random_bonuses=BonusCounts(1, 1)),
    Bag(Shape(2, 3), (("A", 5), ("B", 2))),
]:
    assert Roller(source, seed=1).boards(0, 100).codes.max() < len(source.tiles)
print("agreed")
