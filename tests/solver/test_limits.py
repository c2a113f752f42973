"""Boards with too many paths, and work that is abandoned."""

import pickle

import numpy as np
import pytest

from bogglelab.game.rules import Rules
from bogglelab.solver import walk
from bogglelab.solver.engine import Solver, trace
from bogglelab.solver.limits import BoardTooHard
from bogglelab.solver.sieve import batches
from tests.solver.solving import board_of, boards_of, rules_of, word_list

RUNS_OF_A = ["A" * length for length in range(3, 31)]
ENDLESS, EASY = "/".join(["AAAAA#A"] * 5), "/".join(["AAAXXXX", *["XXXXXXX"] * 4])


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(walk, "_TRIES_PER_CALL", 100_000)
    monkeypatch.setattr(walk, "MAX_TRIES", 3_000_000)


@pytest.mark.slow
def test_an_endless_board_is_refused_at_the_real_limit():
    with pytest.raises(BoardTooHard, match=f"{ENDLESS} has too many paths.*max_length"):
        Solver(rules_of(RUNS_OF_A)).solve(board_of(ENDLESS))


def test_a_refusal_names_the_board_and_its_place_in_the_batch(method, impatient):
    solver = Solver(rules_of(RUNS_OF_A), method)
    with pytest.raises(BoardTooHard) as refusal:
        solver.score(boards_of(*[EASY] * 20, ENDLESS, EASY))
    sent = pickle.loads(pickle.dumps(refusal.value))
    assert (sent.index, ENDLESS in str(sent)) == (20, True)
    assert solver.score(boards_of(EASY)).word_count.tolist() == [1]


def test_tracing_one_word_is_limited_too(impatient):
    with pytest.raises(BoardTooHard):
        trace(board_of(ENDLESS), "A" * 26, rules_of([]))


def test_hints_need_not_follow_every_path_on_a_board_of_one_tile(impatient):
    board = board_of("/".join([*["AAAAAA"] * 5, "AAAAAB"]))
    hints = Solver(rules_of(["A" * 20, "AAB", "AAA"])).solve(board).cell_words
    assert [hints[cell] for cell in [(0, 0), (3, 3), (4, 4), (5, 5)]] == [
        (2, 2),
        (3, 3),
        (3, 3),
        (1, 0),
    ]


def test_a_pause_can_abandon_a_batch_and_leave_the_solver_sound(method, monkeypatch):
    monkeypatch.setattr(walk, "_TRIES_PER_CALL", 500)
    monkeypatch.setattr(batches, "_PATHS_PER_CALL", 500)
    solver, pauses = Solver(Rules(word_list()), method), iter(range(3))
    boards = boards_of("PERS/LATG/SINE/TERS").take(np.zeros(20, np.int64))
    with pytest.raises(StopIteration):
        solver.score(boards, pause=lambda: next(pauses))
    assert set(solver.score(boards).score) == {4386}
