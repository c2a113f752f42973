"""Both solvers on full word lists, and on batches that strain their buffers."""

import csv
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from bogglelab.game.alphabet import Alphabet
from bogglelab.game.board import Boards, Shape
from bogglelab.game.editions import EDITIONS
from bogglelab.game.rules import Rules
from bogglelab.game.sources import Dice
from bogglelab.generate.roller import Roller
from bogglelab.readers.board_items import parse_board
from bogglelab.solver.sieve import batches
from bogglelab.solver.solver import Solver, best_path
from bogglelab.solver.walk import walker
from tests import reference
from tests.readers.reading import read_boards
from tests.solver.solving import boards_of, rules_of, solved_rows, word_list
from tests.support import CASES, reference_data

RULE_CASES = [json.loads(line) for line in (CASES / "rules.jsonl").read_bytes().splitlines()]


def rolled(edition, side, count):
    return Roller(Dice(Shape(side, side), EDITIONS[edition].dice), seed=1).boards(0, count)


@pytest.mark.parametrize("case", RULE_CASES, ids=lambda case: case["about"])
def test_known_mistakes_are_not_made(method, case):
    rules = dict(case["rules"])
    alphabet = Alphabet(**{key: rules.pop(key) for key in ("language", "q_is_qu") if key in rules})
    words = [alphabet.fold(word) for word in case["dictionary"]]
    solver = Solver(rules_of(filter(str.isalpha, words), alphabet=alphabet, **rules), method)
    [row], _ = solved_rows(solver, Boards.of([parse_board(case["board"], alphabet)]))
    assert (row["words"], row["score"]) == (case["words"], case["score"])


@pytest.mark.slow
def test_princetons_results_are_reproduced(method):
    folder = reference_data("princeton")
    with (folder / "expected.tsv").open() as file:
        cases = list(csv.DictReader(file, delimiter="\t"))
    assert len(cases) == 44
    solvers = {
        name: Solver(Rules(word_list(name if name == "yawl" else folder / name)), method)
        for name in {case["dictionary"] for case in cases}
    }
    for case in cases:
        [boards] = read_boards(folder / case["board"], Alphabet())
        scores = solvers[case["dictionary"]].score(boards)
        found = scores.word_count[0], scores.score[0]
        assert found == (int(case["words"]), int(case["score"])), case


@pytest.mark.parametrize(
    ("edition", "side", "adjacency"),
    [
        ("new", 4, "standard"),
        ("new", 4, "none"),
        ("master", 5, "standard"),
        ("super-big", 6, "standard"),
    ],
)
@pytest.mark.slow
def test_real_dice_agree_with_the_reference_and_the_walk(method, edition, side, adjacency):
    rules, boards = Rules(word_list("us"), adjacency=adjacency), rolled(edition, side, 300)
    rows, held = solved_rows(Solver(rules, method), boards)
    assert rows[0] == reference.row(rows[0]["board"], rules.words.words, adjacency=adjacency)
    assert (rows, held) == solved_rows(Solver(rules, "walk"), boards)


@pytest.mark.parametrize("method", ["portable", "neon", "avx2", "avx512"], indirect=True)
@pytest.mark.slow
def test_a_full_batch_of_the_richest_board_is_safe(method):
    best = boards_of("PERS/LATG/SINE/TERS")
    boards, solver = best.take(np.zeros(70_000, np.int64)), Solver(Rules(word_list()), method)
    word_boards = np.zeros(len(solver.rules.words), np.int64)
    scores = solver.score(boards, word_boards=word_boards)
    assert (set(scores.word_count), set(scores.score)) == ({1277}, {4386})
    assert np.unique(word_boards, return_counts=True)[1][1:].tolist() == [1277]
    assert word_boards.max() == 70_000


@pytest.mark.slow
def test_a_board_with_too_many_paths_for_the_stack_is_still_solved(method):
    words = ["A" * length for length in range(3, 27)] + ["CAT"]
    plain, crowded = "CATXX/XXXXX/XXXXX/XXXXX/XXAAA", "/".join(["AAAAA"] * 5)
    solver = Solver(rules_of(words, max_length=25), method)
    rows, held = solved_rows(solver, boards_of(*[plain] * 5, crowded, *[plain] * 5))
    assert [row["word_count"] for row in rows] == [2] * 5 + [23] + [2] * 5
    assert (held["CAT"], held["AAA"], held["AAAA"]) == (10, 11, 1)


@pytest.mark.slow
def test_pauses_and_a_small_log_change_nothing(method, monkeypatch):
    rules, boards = Rules(word_list("us")), rolled("new", 4, 200)
    expected = solved_rows(Solver(rules, "walk"), boards)
    monkeypatch.setattr(batches, "_PATHS_PER_CALL", 100)
    monkeypatch.setattr(batches, "_LOGGED_PER_CALL", 150)
    monkeypatch.setattr(walker, "_TRIES_PER_CALL", 700)
    assert solved_rows(Solver(rules, method), boards) == expected


def test_an_interrupted_walk_leaves_the_solver_sound(monkeypatch):
    solver, boards = Solver(Rules(word_list()), "walk"), boards_of("PERS/LATG/SINE/TERS")
    kernel = walker.walk

    def interrupted(*arguments):
        kernel(*arguments[:-1], 500)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(walker, "walk", interrupted)
        with pytest.raises(KeyboardInterrupt):
            solver.score(boards)
    assert solver.score(boards).score.tolist() == [4386]


def test_one_solver_serves_changing_shapes_and_tiles(method):
    words = ["CAT", "CATS", "THAT", "QUIT", "ACT"]
    solver = Solver(rules_of(words), method)
    for text in ["CA/TS", "ThA/TC", "QuIT/", "CA/TS", "C/A/T", "CAT/XXS", "CX/AX/TX", "QuI/TX"]:
        assert solved_rows(solver, boards_of(text))[0] == [reference.row(text, words)]


def test_no_boards_and_no_words_give_empty_answers(method):
    boards = boards_of("CA/TS")
    assert solved_rows(Solver(rules_of(["CAT"]), method), boards.take(slice(0))) == ([], {})
    assert solved_rows(Solver(rules_of([]), method), boards)[0] == [reference.row("CA/TS", [])]


@pytest.mark.slow
def test_words_that_a_board_lacks_the_tiles_for_cost_no_endless_search(method):
    words = ["A" * 20, "A" * 30 + "B", "A" * 37, "AAA", "CAT"]
    plain, crowded = "/".join(["CATXXX"] * 6), "/".join(["AAAAAA"] * 6)
    solver, boards = Solver(rules_of(words), method), boards_of(plain, crowded, plain)
    rows, _ = solved_rows(solver, boards)
    assert [row["words"] for row in rows] == [["AAA", "CAT"], ["AAA", "A" * 20], ["AAA", "CAT"]]
    board = list(boards)[1]
    assert [len(set(path)) for path in solver.solve(board).paths.values()] == [3, 20]
    assert best_path(board, "A" * 30 + "B", solver.rules) is None


@pytest.mark.slow
def test_threads_can_share_a_solver(method):
    solver, boards = Solver(Rules(word_list("us")), method), rolled("new", 4, 8000)
    expected = solver.score(boards).score.tolist()
    with ThreadPoolExecutor(4) as pool:
        parts = [boards.take(slice(start, start + 1000)) for start in range(0, 8000, 1000)]
        assert [n for part in pool.map(solver.score, parts) for n in part.score] == expected
