"""Boards with too many paths, and work that is abandoned."""

import pickle
from itertools import permutations, product

import numpy as np
import pytest

from bogglelab.game.rules import Rules
from bogglelab.solver.limits import TooManyPathsError
from bogglelab.solver.sieve import batches, tile_trie
from bogglelab.solver.solver import Solver, best_path
from bogglelab.solver.walk import walker
from tests import reference
from tests.solver.games import SHAPES, assert_agrees, random_mixture
from tests.solver.solving import board_of, boards_of, rules_of, word_list

RUNS_OF_A = ["A" * length for length in range(3, 31)]
ENDLESS, EASY = "/".join(["AAAAA#A"] * 5), "/".join(["AAAXXXX", *["XXXXXXX"] * 4])


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(walker, "_TRIES_PER_CALL", 100_000)
    monkeypatch.setattr(walker, "MAX_TRIES", 3_000_000)


@pytest.mark.slow
def test_an_endless_board_is_refused_at_the_real_limit():
    with pytest.raises(TooManyPathsError, match=f"{ENDLESS} has too many paths.*max_length"):
        Solver(rules_of(RUNS_OF_A)).solve(board_of(ENDLESS))


def test_a_refusal_names_the_board_and_its_place_in_the_batch(method, impatient):
    solver = Solver(rules_of(RUNS_OF_A), method)
    with pytest.raises(TooManyPathsError) as refusal:
        solver.score(boards_of(*[EASY] * 20, ENDLESS, EASY))
    sent = pickle.loads(pickle.dumps(refusal.value))
    assert (sent.index, ENDLESS in str(sent)) == (20, True)
    assert solver.score(boards_of(EASY)).word_count.tolist() == [1]


def test_tracing_one_word_is_limited_too(impatient):
    with pytest.raises(TooManyPathsError):
        best_path(board_of(ENDLESS), "A" * 26, rules_of([]))


def test_hints_need_not_follow_every_path_on_a_board_of_one_tile(impatient):
    board = board_of("/".join([*["AAAAAA"] * 5, "AAAAAB"]))
    hints = Solver(rules_of(["A" * 20, "AAB", "AAA"])).solve(board).cell_words
    assert [hints[cell] for cell in [(0, 0), (3, 3), (4, 4), (5, 5)]] == [
        (2, 2),
        (3, 3),
        (3, 3),
        (1, 0),
    ]


@pytest.mark.slow
def test_a_pause_can_abandon_a_batch_and_leave_the_solver_sound(method, monkeypatch):
    monkeypatch.setattr(walker, "_TRIES_PER_CALL", 500)
    monkeypatch.setattr(batches, "_PATHS_PER_CALL", 500)
    solver, pauses = Solver(Rules(word_list()), method), iter(range(3))
    boards = boards_of("PERS/LATG/SINE/TERS").take(np.zeros(20, np.int64))
    with pytest.raises(StopIteration):
        solver.score(boards, pause=lambda: next(pauses))
    assert set(solver.score(boards).score) == {4386}


def test_the_sieve_leaves_a_board_that_takes_most_of_its_time_to_the_walk(monkeypatch):
    monkeypatch.setattr(batches, "_PATHS_PER_CALL", 5000)
    monkeypatch.setattr(batches, "_PATHS_PER_BOARD", 50_000)
    walked, find = [], walker.Walk.find
    monkeypatch.setattr(walker.Walk, "find", lambda *a, **k: walked.extend(a[1]) or find(*a, **k))
    words = ["".join(letters) for letters in product("CATS", repeat=5)]
    boards = boards_of(*["CAT/SCA/XXX"] * 20, "???/???/???", "CAT/SCA/XXX")
    counts = Solver(rules_of(words), "sieve").score(boards).word_count.tolist()
    plain = len(reference.find_words("CAT/SCA/XXX", words))
    assert (counts, list(map(str, walked))) == ([plain] * 20 + [4**5, plain], ["???/???/???"])


@pytest.mark.slow
def test_more_anagrams_than_a_mark_can_count_are_all_counted():
    words = ["".join(letters) for letters in permutations("ABCDEFGHI")][:70_000]
    solver = Solver(rules_of(words, adjacency="none"), "sieve")
    scores = solver.score(boards_of("IHG/FED/CBA", "IHG/FED/CBB"))
    assert (scores.word_count.tolist(), scores.longest.tolist()) == ([70_000, 0], [0, -1])


def test_a_list_too_long_to_reorder_gives_the_same_answers(monkeypatch):
    monkeypatch.setattr(tile_trie, "_MOST_WORDS_TO_REORDER", 0)
    for seed in range(20):
        game = random_mixture(seed, *SHAPES[16])
        held = np.zeros(len(game.rules.words), np.int64)
        assert_agrees(game, Solver(game.rules, "sieve").score(game.boards, word_boards=held), held)
