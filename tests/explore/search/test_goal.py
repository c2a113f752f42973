"""The search under the rules of other games, against trying every board."""

import _thread
import csv
import io
import threading
import time
from itertools import combinations, permutations, product

import numpy as np
import pandas as pd
import pytest

import bogglelab
from bogglelab.results.conditions import Condition
from bogglelab.solver.solver import Solver
from tests import reference_games, support
from tests.explore.search.plain import most_shown, orders
from tests.support import config_of

WORDS = ["AT", "ATE", "EAT", "TEA", "SEA", "SET", "SEAT", "EAST", "TEASE", "ASSET", "SAT"]
WORDS += ["TEST", "STATE", "TAT", "SEE"]
VALUES = {"A": 1, "E": 2, "S": 3, "T": 5}
SMALL = {"letters": dict.fromkeys(VALUES, 1), "seed": 1, "workers": 1}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "words.txt").write_text("\n".join(WORDS))
    (tmp_path / "sea.txt").write_text("SEA\nSEAT\nTAS\n")


def fillings(layout, tiles):
    pattern = layout.replace(".", "{}")
    return [pattern.format(*each) for each in product(tiles, repeat=layout.count("."))]


def solved(board, bonuses=None, **rules):
    tags = {"sea": (["SEA", "SEAT", "TAS"], True)}
    scoring = {} if "letter_values" in rules else "standard"
    return reference_games.solve(board, WORDS, bonuses, tags=tags, scoring=scoring, **rules)


def search(**request):
    tags = {"sea": {"words": "sea.txt", "unlisted": True}}
    return bogglelab.search(dictionary="words.txt", tags=tags, **SMALL | request)


@pytest.mark.parametrize(
    ("layout", "bonuses", "rules", "objective"),
    [
        ("#../.E.", None, {"adjacency": "hex"}, "score"),
        ("..#/?..", None, {"adjacency": "orthogonal"}, "sea_count"),
        (".T./..S", None, {"adjacency": "orthogonal", "wrap": True}, "cells_used"),
        ("../..", "d./.T", {"letter_values": VALUES}, "best_points"),
        ("../..", {"TL": 1}, {"letter_values": VALUES, "adjacency": "orthogonal"}, "score"),
        (".../A#.", "t../...", {"letter_values": VALUES, "adjacency": "none"}, "score - sea_score"),
    ],
)
@pytest.mark.slow
def test_the_true_best_boards_are_found_once_each(layout, bonuses, rules, objective):
    places = ["t./..", ".t/..", "../t.", "../.t"] if isinstance(bonuses, dict) else [bonuses]
    rows = pd.DataFrame(
        solved(board, place, **rules) | {"bonuses": place}
        for board, place in product(fillings(layout, VALUES), places)
    )
    touching = {key: value for key, value in rules.items() if key != "letter_values"}
    views = orders(layout, bonuses if isinstance(bonuses, str) else None, **touching)
    marks = rows["bonuses"].fillna("." * 9).str.replace("/", "")
    cells = map(list, map(zip, rows["board"].str.replace("/", ""), marks))
    rows["form"] = [min(str([each[n] for n in view]) for view in views) for each in cells]
    best = rows.drop_duplicates("form").eval(objective).nlargest(12).tolist()

    found = search(layout=layout, bonuses=bonuses, objective=objective, top=12, steps=9, **rules)
    assert found.eval(objective).tolist() == best
    shared = [name for name in found.columns if name in rows.columns and "word" not in name]
    assert found.merge(rows, on=shared)["form"].nunique() == 12


def test_a_required_word_may_need_a_blank_and_the_layouts_own_tiles():
    dice = [["T"], ["?", "S"], ["A", "E"], ["E"]]
    request = {"letters": None, "dice": dice, "layout": "S../..#", "steps": 8, "top": 50}
    found = search(rollable=True, require="state", adjacency="orthogonal", **request)
    rolls = {
        "S{}{}/{}{}#".format(*roll) for order in permutations(dice) for roll in product(*order)
    }
    holding = {
        board for board in rolls if "STATE" in solved(board, adjacency="orthogonal")["words"]
    }
    assert set(found["board"]) == holding != set()


@pytest.mark.parametrize("kind", [set, frozenset, pd.Series])
def test_words_may_be_given_as_a_set_or_a_series(kind):
    lists = {"dictionary": kind(WORDS), "forbid": kind(["sea"]), "tags": {"tea": kind(["tea"])}}
    found = bogglelab.search(rows=2, cols=2, steps=3, words=True, top=20, **lists, **SMALL)
    assert not any("SEA" in words for words in found["words"])
    assert found["tea_count"].tolist() == ["TEA" in words for words in found["words"]] != [0] * 20


def test_free_of_the_dice_a_board_still_has_no_more_blanks_than_they_do():
    found = search(letters=None, dice=["AE", "ST", "?X", "X"], rows=2, cols=3, steps=12)
    assert found["board"].str.count(r"\?").tolist() == [1] * 10


@pytest.mark.parametrize(("weight", "most"), [(0.001, 1), (0.2, 2), (4, 4)])
def test_weights_allow_as_many_blanks_as_one_roll_in_a_hundred_has(weight, most):
    # Of four cells at 0.2 in 4.2, two or more are blank in 1.3% of rolls, and three in 0.04%.
    letters = dict.fromkeys(VALUES, 1) | {"?": weight}
    found = search(letters=letters, rows=1, cols=4, steps=6, top=1000)
    assert found["board"].str.count(r"\?").max() == most


def test_a_bonus_is_never_put_on_a_rolled_hole():
    request = {"letters": {"A": 1, "T": 1, "#": 1}, "letter_values": VALUES, "rows": 1, "cols": 4}
    found = search(bonuses={"TW": 1}, objective="-score", top=200, steps=9, **request)
    cells = [zip(row.board, row.bonuses, strict=True) for row in found.itertuples()]
    assert {tile for each in cells for tile, sign in each if sign == "T"} == {"A", "T"}


@pytest.mark.slow
def test_kept_boards_meet_a_condition_and_differ_in_half_their_open_cells():
    keep = ["not sea_count and (cells_used == 7 or word_count > 3)", "score=1.."]
    found = search(layout="EST/T#./A..", keep=keep, top=20, steps=4, forbid="sea.txt")
    assert len(found) >= 3
    for row in map(solved, found["board"]):
        assert not row["sea_count"]
        assert row["cells_used"] == 7 or row["word_count"] > 3
    for one, other in combinations(found["board"], 2):
        assert sum(map(str.__ne__, one, other)) >= 2


class Columns(dict):
    numbers = dict.__getitem__

    def __len__(self):
        return len(self["a"])


@pytest.mark.parametrize(
    ("condition", "distances"),
    [
        ("a >= 5", [5, 2, 0, 0]),
        ("3 < a < 6", [3, 1e-9, 0, 3]),
        ("a == 5 and b <= 1", [5, 2, 1, 7]),
        ("a == 9 or b == 0", [0, 1, 2, 0]),
        ("not (a < 4 or b)", [4, 2, 2, 4]),
        ("a / b > 2.75", [np.inf, 0, 0.25, 0.5]),
    ],
)
def test_a_condition_tells_the_climb_how_far_off_a_board_is(condition, distances):
    boards = Columns(a=np.array([0, 3, 5, 9]), b=np.array([0, 1, 2, 4]))
    assert Condition.parse(condition).distance(boards.numbers, 4) == pytest.approx(
        distances, abs=1e-10, rel=1e-6
    )


@pytest.mark.slow
def test_a_condition_that_chance_never_meets_is_reached_by_climbing():
    request = {"dictionary": "us", "rows": 3, "cols": 4, "seed": 1, "workers": 1, "top": 1}
    found = bogglelab.search(keep="words_7 >= 25 and not words_3 > 60", steps=60, **request)
    assert (found["words_7"].item() >= 25, found["words_3"].item() <= 60) == (True, True)


@pytest.mark.slow
def test_a_year_of_clean_puzzles_comes_with_its_answers_as_csv():
    config = support.ROOT / "configs" / "clean-feed.toml"
    keep = "60 <= word_count <= 120 and longest_length >= 8 and cells_used == 16"
    done = support.bogglelab(
        *["search", "--config", config, "--set", "tags.rude.words=sea.txt", "--rollable"],
        *[
            "--top",
            365,
            "--keep",
            keep,
            "--keep",
            "common_count >= 30 and rude_count == 0",
            "--csv",
        ],
    )
    puzzles = list(csv.DictReader(io.StringIO(done.stdout)))
    assert (done.returncode, len(puzzles)) == (0, 365)
    setup = config_of(dictionary="us")
    common = set(setup.rules.words.words)
    for puzzle in puzzles:
        words = puzzle["words"].split()
        row = reference_games.solve(puzzle["board"], words, tags={"x": (["SEA", "TAS"], True)})
        assert (row["words"], row["cells_used"], row["x_count"]) == (words, 16, 0)
        assert 60 <= len(words) <= 120
        assert row["longest_length"] >= 8
        assert len(common.intersection(words)) >= 30
        tiles = reference_games.grid(puzzle["board"]).values()
        assert most_shown(setup.dice[1], tiles) == 16


@pytest.mark.parametrize("ending", ["time limit", "interrupt"])
def test_a_search_stops_in_the_middle_of_an_endless_step(ending, monkeypatch):
    def endless(solver, boards, *, pause, **options):
        while len(boards):
            if ending == "interrupt" and first.acquire(blocking=False):
                _thread.interrupt_main()
            pause()
            time.sleep(0.01)
        return score(solver, boards, **options)

    score, before, first = Solver.score_each, set(threading.enumerate()), threading.Lock()
    monkeypatch.setattr(Solver, "score_each", endless)
    monkeypatch.setattr("bogglelab.explore.search.search._WAIT_FOR_FIRST_STEP", 0)
    limit = 0.1 if ending == "time limit" else "1h"
    assert bogglelab.search(
        dictionary="words.txt", rows=2, cols=2, time_limit=limit, workers=2
    ).empty
    for thread in set(threading.enumerate()) - before:
        thread.join(10)
        assert not thread.is_alive()
