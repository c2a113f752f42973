"""Runs the kernels on small games, in a process whose environment says how to compile them."""

import numpy as np

import bogglelab
from bogglelab.game.board import Shape
from bogglelab.game.sources import Bag, BonusCounts, Dice, Letters
from bogglelab.generate.board_text import board_strings
from bogglelab.generate.roller import Roller
from bogglelab.solver.solver import Solver
from tests.explore.prove.test_against_brute_force import check_random_game
from tests.solver.games import EXTRAS, SHAPES, assert_agrees, random_mixture
from tests.solver.solving import rules_of, solved_rows
from tests.solver.test_agreement import solved_game

for seed in range(20):
    boards, words, rules, expected = solved_game(seed, 16, 0)
    game = random_mixture(seed, *SHAPES[16])
    for method in ("walk", "sieve"):
        assert solved_rows(Solver(rules_of(words, **rules), method), boards)[0] == expected
        solver = Solver(game.rules, method, EXTRAS)
        held = np.zeros(len(solver.rules.words), np.int64)
        assert_agrees(game, solver.score(game.boards, word_boards=held), held)
    board = next(iter(game.boards))
    assert solver.solve(board).cell_words == game.expected[0]["cell_words"]

for source in [
    Dice(Shape(2, 2), (("A", "Qu"), ("B",), ("C", "D", "E"), ("F",), ("G",))),
    Letters(Shape(3, 1), (("A", 1), ("B", 1e-9)), random_bonuses=BonusCounts(1, 1)),
    Bag(Shape(2, 3), (("A", 5), ("B", 2))),
]:
    boards = Roller(source, seed=1).boards(0, 100)
    assert board_strings(boards).to_pylist() == list(map(str, boards))

game = {"rows": 2, "cols": 3, "dictionary": {"tea", "eat"}, "letters": dict.fromkeys("AETX", 1)}
found = bogglelab.search(keep="word_count == 2", top=2, workers=1, seed=1, **game)
assert found.word_count.tolist() == [2, 2]
for seed in range(12):
    check_random_game(seed)
print("agreed")
