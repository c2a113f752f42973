"""Both solvers, on every vector path, against the reference solver."""

import random
from collections import Counter
from functools import cache
from itertools import pairwise

import numpy as np
import pytest

from bogglelab.game.board import Boards, Shape
from bogglelab.solver.solver import Solver, best_path
from tests import reference
from tests.solver.games import SHAPES
from tests.solver.solving import rules_of, solved_rows

LETTERS = "ABCDE"
OVERLAPPING = ["Ab", "Ba", "Aa", "Abc", "Cde", "Abab", "Qu", "Bc"]
# Enough other letters to need more than five planes, and a trie with more than 32 siblings.
OTHERS = [chr(point) for point in range(0x4E00, 0x4E00 + 240)]


def random_game(rng, shapes, distinct):
    """Boards that are mostly of a few tiles, and words that are mostly on one of them."""
    shape = Shape(*rng.choice(shapes))
    common = rng.sample(LETTERS, rng.randint(3, 5)) + rng.sample(OVERLAPPING, rng.randint(0, 5))
    common += ["#"] * rng.randint(0, 1)
    tiles = tuple(sorted(common + OTHERS[:distinct]))
    weights = [1 if tile in common else 4 / distinct for tile in tiles]
    count = rng.choice([1, 3, 17, 40])
    codes = [rng.choices(range(len(tiles)), weights, k=shape.cells) for _ in range(count)]
    boards = Boards(shape, tiles, np.array(codes, np.uint8))

    rules = {
        "adjacency": rng.choice(["standard", "standard", "orthogonal", "none"]),
        "min_length": rng.randint(1, 4),
        "max_length": rng.choice([None, None, 4, 11]),
        "scoring": rng.choice(["standard", "length", "super-big", {3: 0, 4: 10**9, 6: 1}]),
    }
    words = set(OTHERS[:distinct])
    for _ in range(rng.randint(0, 60)):
        cells = reference.grid(str(rng.choice(list(boards))))
        path = [rng.choice(list(cells))]
        for _ in range(rng.randint(0, 7)):  # a step may go back onto a used cell
            path.append(
                rng.choice([c for c in cells if reference.touches(path[-1], c, "standard")] or path)
            )
        word = "".join(cells[cell] for cell in path).replace("#", "")
        words |= {word, rng.choice([word[::-1], word[1:], word[:-1]])} - {""}
    return boards, words, rules


@cache  # so that the reference solves each once, for all the solvers
def solved_game(seed, size, distinct):
    boards, words, rules = random_game(random.Random(seed), SHAPES[size], distinct)
    return boards, words, rules, [reference.row(str(board), words, **rules) for board in boards]


@pytest.mark.slow
@pytest.mark.parametrize("distinct", [0, 40, 240], ids="{}-more-tiles".format)
@pytest.mark.parametrize("size", SHAPES, ids="up-to-{}-cells".format)
def test_every_column_agrees_with_the_reference(method, size, distinct):
    words_seen = 0
    for seed in range(12 if distinct else 40):
        boards, words, rules, expected = solved_game(seed, size, distinct)
        rows, held = solved_rows(Solver(rules_of(words, **rules), method), boards)
        assert rows == expected, f"seed {seed}"
        assert held == Counter(word for row in expected for word in row["words"]), f"seed {seed}"
        words_seen += sum(held.values())
    assert words_seen > 100


@pytest.mark.slow
def test_boards_past_64_cells_agree_with_the_reference():
    for seed in range(10):
        boards, words, rules = random_game(random.Random(seed), [(9, 9), (5, 13), (1, 70)], 40)
        rows, _ = solved_rows(Solver(rules_of(words, **rules), "sieve"), boards)
        assert rows == [reference.row(str(board), words, **rules) for board in boards]


def test_each_path_spells_its_word_with_legal_steps():
    paths_seen = 0
    for seed in range(40):
        boards, words, rules = random_game(random.Random(seed), SHAPES[16] + SHAPES[64], 0)
        board, solver = next(iter(boards)), Solver(rules_of(words, **rules))
        cells, solution = reference.grid(str(board)), solver.solve(board)
        assert solution.words == reference.row(str(board), words, **rules)["words"]
        for word, path in solution.paths.items():
            assert "".join(cells[cell] for cell in path) == word
            assert len(set(path)) == len(path)
            steps = pairwise(path)
            assert all(reference.touches(*step, rules["adjacency"]) for step in steps)
            paths_seen += 1
        for word in words:
            found = best_path(board, word, solver.rules) is not None
            assert found == reference.holds(cells, word, rules["adjacency"])
    assert paths_seen > 100
