"""A proof lists exactly the boards that trying every one of them would."""

import math
import random
import re
from itertools import combinations, product

import numpy as np
import pytest

import bogglelab
from bogglelab.explore.prove import buckets, chunk_task, classes, proof_plan
from bogglelab.explore.prove import prove as prove_module
from bogglelab.explore.prove.class_search import ClassSearch
from bogglelab.explore.prove.question import Question
from bogglelab.game.board import Shape
from tests import reference_games
from tests.support import config_of

QUIET = {"workers": 1, "progress": False}
TILES = ["A", "B", "C", "D", "Ab", "Aa", "Qu", "(A|Cd)", "#"]


def random_game(rng):
    """Return the settings that the reference solver takes, the others, and each cell's tiles."""
    shape = Shape(*rng.choice([(1, 1), (1, 4), (2, 2), (2, 2), (2, 3), (3, 2), (3, 3)]))
    names = [f"r{r}c{c}" for r, c in np.ndindex(shape)]
    pairs = [list(pair) for pair in combinations(names, 2) if rng.random() < 0.5]
    rules = {
        "adjacency": rng.choice(["standard", "standard", "orthogonal", "hex", pairs or "hex"]),
        "min_length": rng.randint(1, 3),
        "max_length": rng.choice([None, None, 4]),
        "scoring": rng.choice(["standard", "length", {3: 100, 4: 40_000, 5: 900_007}, {4: 1}]),
    }
    if isinstance(rules["adjacency"], str) and shape.rows % 2 == 0:
        rules["wrap"] = rng.random() < 0.3
    supply = sorted({"A", *rng.sample(TILES, rng.randint(1, 3))})
    cells = [supply if rng.random() < 0.8 else rng.sample(TILES[:7], 2) for _ in names]
    if rng.random() < 0.6:
        cells = [supply] * len(names)
    layout = ["."] * len(names)
    while np.prod(list(map(len, cells)), dtype=float) > 300 or (
        rng.random() < 0.1 and layout.count(".") > 1
    ):
        cell = rng.choice([n for n, sign in enumerate(layout) if sign == "."])
        layout[cell] = rng.choice(["#", "A", "B", "Ab"])
        cells = [*cells[:cell], [layout[cell]], *cells[cell + 1 :]]
    settings = {"letters": dict.fromkeys(supply, 1), "layout": shape.written(layout)}
    if rng.random() < 0.4:
        rules["letter_values"] = {letter: rng.choice([0, 1, 3, 5000]) for letter in "ABCDQU"}
        rules["length_multiplier"] = rng.choice([None, {3: 1.5, 5: 0.25}])
        if rng.random() < 0.7:
            signs = ["." if sign == "#" else rng.choice("...dtDT") for sign in layout]
            settings["bonuses"] = shape.written(signs)
    pieces = [piece for own in cells for tile in own for piece in re.findall(r"\w+", tile.upper())]
    words = {
        "".join(rng.choices(pieces or "A", k=rng.randint(1, 6))) for _ in range(rng.randint(1, 60))
    }
    return shape, rules, settings | {"dictionary": words | {"ABC"}}, cells


def cells_text(shape, cells):
    texts = ["".join(tiles) for tiles in cells]
    return "/".join(
        " ".join(texts[at : at + shape.cols]) for at in range(0, len(texts), shape.cols)
    )


def true_symmetries(question, shape, rules, settings, cells):
    """Return the symmetries that the proof uses, having checked that the game has each."""
    places = list(np.ndindex(shape))
    signs = settings.get("bonuses", "." * shape.cells).replace("/", "")

    def touches(a, b):
        if ["#"] in (cells[a], cells[b]):
            return False
        return reference_games.touches(
            places[a], places[b], *shape, rules["adjacency"], rules.get("wrap")
        )

    views = question.goal.symmetry.views.tolist()
    for view in views:
        assert all(
            (set(cells[n]), signs[n]) == (set(cells[m]), signs[m]) for n, m in enumerate(view)
        )
        assert all(touches(a, b) == touches(view[a], view[b]) for a, b in combinations(view, 2))
    return views


def can_roll(dice, tiles):
    if not tiles:
        return True
    usable = (n for n, die in enumerate(dice) if tiles[0] in die)
    return any(can_roll(dice[:n] + dice[n + 1 :], tiles[1:]) for n in usable)


def check_random_game(seed):
    rng = random.Random(seed)
    shape, rules, settings, cells = random_game(rng)
    asked = {
        "objective": rng.choice(["score", "score", "word_count"]),
        "rollable": rng.random() < 0.25,
    }
    if any(tiles != sorted(settings["letters"]) for tiles in cells if len(tiles) > 1):
        asked["cells"] = cells_text(shape, cells)
    layout = list(reference_games.by_cell(settings["layout"], r"[^a-z][a-z]*").values())
    open_cells = [n for n, sign in enumerate(layout) if sign == "."]
    if asked["rollable"]:
        faces = sorted({tile for n in open_cells for tile in cells[n]})
        dice = [sorted({rng.choice(cells[n]), rng.choice(faces)}) for n in open_cells]
        settings = {key: value for key, value in settings.items() if key != "letters"} | {
            "dice": dice
        }
        cells = [
            [t for t in own if n not in open_cells or any(t in die for die in dice)]
            for n, own in enumerate(cells)
        ]
    config = config_of(**rules, **settings)
    question = Question.of(config, top=1, at_least=None, **{"cells": None, **asked})
    views = true_symmetries(question, shape, rules, settings, cells)

    values = {}
    for tiles in product(*cells):
        # Unless it is to be rollable, a search only limits how many either/or tiles a board has.
        limits = settings["dice"] if asked["rollable"] else list(question.goal.dice)
        if not limits or can_roll(limits, [tiles[n] for n in open_cells]):
            solved = reference_games.solve(
                shape.written(tiles), settings["dictionary"], settings.get("bonuses"), **rules
            )
            values[shape.written(min([tiles[n] for n in view] for view in views))] = solved[
                asked["objective"]
            ]
    ranked = sorted(values.values(), reverse=True)
    top = rng.choice([None, None, 1, 3, 1000])
    least = ranked[:top][-1] if top else rng.choice([*ranked[:20], ranked[0] + 1, 0])
    wanted = {"top": top} if top else {"at_least": least}

    found = bogglelab.prove(**rules, **settings, **asked, **wanted, **QUIET)
    assert found.attrs["proved"]
    expected = sorted(((value, board) for board, value in values.items() if value >= least))
    assert sorted(zip(found[asked["objective"]], found["board"], strict=True)) == expected
    assert found[asked["objective"]].is_monotonic_decreasing


@pytest.mark.parametrize("seed", range(150))
def test_a_proof_equals_brute_force_under_any_rules(seed, monkeypatch):
    if seed % 2:  # so that there are many classes, for symmetry to act on
        monkeypatch.setattr(buckets, "MOST_IN_A_BUCKET", 2)
        monkeypatch.setattr(classes, "MOST_IN_A_BUCKET", 2)
    if seed % 10 == 0:
        monkeypatch.setattr(proof_plan, "_FEW_BOARDS", 0)
        monkeypatch.setattr(proof_plan, "_FEWEST_STEPS", 2)
    if seed % 3 == 0:
        monkeypatch.setattr(prove_module, "MOST_MEMORY", 3000)
    check_random_game(seed)


def every_board(cells, shape, **settings):
    boards = [shape.written(tiles) for tiles in product(*cells)]
    return bogglelab.score_boards(boards, **settings).set_index("board")["score"]


@pytest.mark.parametrize(
    ("rows", "cols", "memory"), [(4, 4, 1 << 26), (4, 4, 1 << 18), (2, 7, 1 << 26)]
)
def test_a_large_board_of_real_words_equals_the_solver(rows, cols, memory, monkeypatch):
    monkeypatch.setattr(prove_module, "MOST_MEMORY", memory)
    monkeypatch.setattr(chunk_task, "_SAVE_SECONDS", math.inf)  # a save asks for the remainder too
    remainders, remainder = [], ClassSearch.remainder
    monkeypatch.setattr(
        ClassSearch, "remainder", lambda s: remainders.append(remainder(s)) or remainders[-1]
    )
    rng, shape = random.Random(rows), Shape(rows, cols)
    cells = [rng.sample("AEIO" if n % 3 == 1 else "RSTLNDE", 2) for n in range(shape.cells)]
    scores = every_board(cells, shape, dictionary="us", scoring="word-hunt")
    least = int(scores.quantile(0.998))
    assert scores.max() > 65_535
    found = bogglelab.prove(
        cells=cells_text(shape, cells),
        at_least=least,
        dictionary="us",
        scoring="word-hunt",
        **QUIET,
    )
    assert found.set_index("board")["score"].to_dict() == scores[scores >= least].to_dict()
    assert any(remainders) == (memory < 1 << 20)


def test_a_word_that_fills_all_sixteen_cells_is_found():
    word = "ABCDEFGHIJKLMNOP"
    rows = [word[:4], word[7:3:-1], word[8:12], word[:11:-1]]
    cells = "/".join(" ".join(f"{letter}Z" for letter in row) for row in rows)
    found = bogglelab.prove(cells=cells, at_least=1, dictionary={word}, **QUIET)
    assert found["board"].tolist() == ["/".join(rows)]


def test_a_language_with_more_letters_than_two_buckets_hold():
    rng, letters = random.Random(1), "АБВГДЕЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯ"
    words = {"".join(rng.choices(letters, k=rng.randint(2, 3))) for _ in range(3000)}
    settings = {"dictionary": words, "language": "ru", "min_length": 2}
    scores = every_board([letters] * 3, Shape(1, 3), **settings)
    found = bogglelab.prove(
        rows=1, cols=3, letters=dict.fromkeys(letters, 1), at_least=5, **settings, **QUIET
    )
    expected = {min(board[:3], board[2::-1]) + "/" for board in scores.index[scores >= 5]}
    assert len(expected) > 10
    assert sorted(found["board"]) == sorted(expected)
