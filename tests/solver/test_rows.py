"""The row kernel, on games that it takes."""

import random

import numpy as np
import pytest

from bogglelab.game.board import Boards, Shape
from bogglelab.solver.sieve import batches, row_traversal
from bogglelab.solver.solver import Solver
from tests import reference
from tests.solver.solving import boards_of, rules_of, solved_rows

pytestmark = pytest.mark.parametrize("method", ["neon", "avx2"], indirect=True)

TILES = ("#", *"ABCDEFGHIJKLMNOP", "Qu", *"RSTUVWXYZ")


@pytest.fixture
def calls(monkeypatch):
    """A list that gains an item for each call of the row kernel."""
    made, kernel = [], row_traversal.sift_rows
    monkeypatch.setattr(row_traversal, "sift_rows", lambda *a: made.append(1) or kernel(*a))
    return made


def plain_game(seed):
    """Boards of a few common tiles, so that paths split, in batches of awkward sizes."""
    rng = random.Random(seed)
    shape = Shape(*rng.choice([(1, 5), (2, 2), (3, 3), (4, 4), (2, 8), (3, 6), (5, 5), (4, 8)]))
    common = rng.sample(TILES, rng.randint(3, 7))
    weights = [20 if tile in common else 1 for tile in TILES]
    count = rng.choice([1, 15, 16, 17, 128, 255, 256, 257, 700])
    codes = [rng.choices(range(len(TILES)), weights, k=shape.cells) for _ in range(count)]
    spelled = ("".join(rng.choices(TILES, weights, k=rng.randint(1, 6))) for _ in range(150))
    words = {word.upper().replace("#", "") for word in spelled} - {""}
    rules = {"adjacency": rng.choice(["standard", "orthogonal", "hex"]), "min_length": 1}
    if shape.rows % 2 == 0 and rng.random() < 0.3:
        rules["wrap"] = True
    return Boards(shape, TILES, np.array(codes, np.uint8)), words, rules


def test_random_games_agree_with_the_walk_and_the_reference(method, calls):
    for seed in range(40):
        calls.clear()
        boards, words, rules = plain_game(seed)
        rows, held = solved_rows(Solver(rules_of(words, **rules), method), boards)
        assert calls, f"seed {seed}"
        assert (rows, held) == solved_rows(Solver(rules_of(words, **rules), "walk"), boards)
        if "wrap" not in rules and rules["adjacency"] != "hex":
            assert rows[-1] == reference.row(rows[-1]["board"], words, **rules), f"seed {seed}"


def test_only_a_board_that_takes_most_of_the_time_is_left_to_the_walk(method, calls, monkeypatch):
    monkeypatch.setattr(batches, "_PATHS_PER_CALL", 50)
    monkeypatch.setattr(batches, "_PATHS_PER_BOARD", 2000)
    walked, walk = [], Solver._walk_some
    monkeypatch.setattr(Solver, "_walk_some", lambda *a: walked.extend(a[1]) or walk(*a))
    words = ["A" * length for length in range(3, 10)]
    boards = boards_of(*["AAA/XXX/XXX"] * 20, "AAA/AAA/AAA", "AAA/AXX/XXX")
    counts = Solver(rules_of(words), method).score(boards).word_count.tolist()
    assert (counts, list(map(str, walked))) == ([1] * 20 + [7, 2], ["AAA/AAA/AAA"])
    assert len(calls) > 1
