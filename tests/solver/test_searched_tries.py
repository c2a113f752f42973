"""The search for a better order of growth, and the files that keep it."""

import errno
import os
import random

import numpy as np
import pytest

import bogglelab
from bogglelab.game.rules import Rules
from bogglelab.game.words import WordList
from bogglelab.runner import shard
from bogglelab.solver.choice import SolverChoice
from bogglelab.solver.sieve import batches, kept_orders, substrings
from bogglelab.solver.solver import Solver
from tests.solver.games import SHAPES, assert_agrees, random_mixture
from tests.solver.solving import solved_rows, word_list
from tests.solver.test_real_words import rolled


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Where orders are kept. Compiled code stays where it is."""
    monkeypatch.setattr(kept_orders, "cache_folder", lambda: tmp_path / "orders")
    return tmp_path / "orders"


@pytest.fixture
def searches(monkeypatch):
    """A list that gains an item for each search."""
    made, search = [], batches.search_order
    monkeypatch.setattr(batches, "search_order", lambda *a: made.append(1) or search(*a))
    return made


@pytest.fixture(scope="module")
def rules():
    return Rules(WordList.of(word_list("us").words[::8]))


@pytest.fixture(scope="module")
def boards():
    return rolled("new", 4, 2000)


def searched(rules, boards):
    solver = Solver(rules, "sieve")
    solver.prepare(boards)
    solver.search_for_trie(boards.shape)
    return solver


def paths_tested(solver, boards):
    work = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SolverChoice, "sieved", lambda _, _boards, done, _words: work.append(done))
        solver.score(boards)
    return sum(each.paths for each in work)


def test_the_graph_has_every_substring_once_with_its_two_parents():
    rng = random.Random(1)
    words = ["".join(rng.choices("ABC", k=rng.randint(1, 9))) for _ in range(60)]
    text, sizes = "".join(words), np.array(list(map(len, words)))
    letters = np.frombuffer(text.encode(), np.uint8).copy()
    graph = substrings.find_substrings(letters, np.cumsum(sizes) - sizes, sizes, lambda: None)

    def first_way(string):
        return min(string, string[::-1])

    places = zip(graph.firsts.tolist(), graph.sizes.tolist(), strict=True)
    strings = [first_way(text[first : first + size]) for first, size in places]
    parts = {w[a:b] for w in words for a in range(len(w)) for b in range(len(w) + 1)}
    assert sorted(strings) == sorted(set(map(first_way, parts)))
    assert [strings[node] for node in graph.words] == list(map(first_way, words))
    for string, parents in zip(strings[1:], graph.parents[1:], strict=True):
        assert [strings[node] for node in parents] == [
            first_way(string[1:]),
            first_way(string[:-1]),
        ]


def test_a_searched_trie_tests_fewer_paths_and_finds_the_same_words(rules, boards):
    quick = paths_tested(Solver(rules, "sieve"), boards)
    solver = searched(rules, boards)
    assert paths_tested(solver, boards) < 0.95 * quick
    assert solved_rows(solver, boards) == solved_rows(Solver(rules, "walk"), boards)


@pytest.mark.slow
@pytest.mark.parametrize("is_random", [False, True])
def test_any_order_gives_the_right_answers_under_every_rule(monkeypatch, is_random):
    def random_order(settings, *_):
        return np.random.default_rng(1).integers(0, 1 << 32, len(settings.words), np.uint32)

    if is_random:
        monkeypatch.setattr(batches, "search_order", random_order)
    for seed in range(25):
        game = random_mixture(seed, *SHAPES[16])
        held = np.zeros(len(game.rules.words), np.int64)
        scores = searched(game.rules, game.boards).score(game.boards, word_boards=held)
        assert_agrees(game, scores, held)


def test_a_kept_order_serves_similar_boards_but_no_other_tiles_or_words(rules, boards, searches):
    paths = paths_tested(searched(rules, boards), boards)
    assert paths_tested(Solver(rules, "sieve"), boards) == paths
    searched(rules, boards.take(slice(1000, None)))
    assert len(searches) == 1
    searched(rules, rolled("classic", 4, 2000))
    searched(Rules(WordList.of(rules.words.words[1:])), boards)
    assert len(searches) == 3


def test_a_damaged_order_is_searched_for_again(rules, boards, folder, searches):
    searched(rules, boards)
    [file] = folder.iterdir()
    sound = file.read_bytes()
    for damaged in (b"", sound[:-4], sound[:-1] + b"\xff"):
        file.write_bytes(damaged)
        searched(rules, boards)
        assert file.read_bytes() == sound
    assert len(searches) == 4


def test_an_order_that_cannot_be_kept_is_still_used(rules, boards, folder):
    folder.touch()
    quick = paths_tested(Solver(rules, "sieve"), boards)
    assert paths_tested(searched(rules, boards), boards) < quick


def test_a_folder_that_may_not_be_entered_costs_only_time(rules, boards, folder, monkeypatch):
    def forbidding(call):
        def forbidden(path, *arguments, **options):
            if str(path).startswith(str(folder)):
                raise PermissionError(errno.EACCES, "Permission denied")
            return call(path, *arguments, **options)

        return forbidden

    quick = paths_tested(Solver(rules, "sieve"), boards)
    for name in ("stat", "mkdir"):
        monkeypatch.setattr(os, name, forbidding(getattr(os, name)))
    assert paths_tested(searched(rules, boards), boards) < quick


def test_only_one_process_searches_unless_it_has_died(rules, boards, folder, monkeypatch):
    search, others = batches.search_order, []

    def search_beside_another(*arguments):
        others.append((searched(rules, boards), *folder.iterdir()))
        return search(*arguments)

    monkeypatch.setattr(batches, "search_order", search_beside_another)
    paths = paths_tested(searched(rules, boards), boards)
    [(other, claim)] = others
    assert paths_tested(other, boards) > paths
    other.search_for_trie(boards.shape)
    assert paths_tested(other, boards) == paths

    monkeypatch.setattr(batches, "search_order", search)
    next(folder.iterdir()).replace(claim)
    os.utime(claim, (0, 0))
    assert paths_tested(searched(rules, boards), boards) == paths


def test_a_list_with_too_many_substrings_keeps_its_quick_order(rules, boards, monkeypatch):
    monkeypatch.setattr(substrings, "MOST_STRINGS", len(rules.words) + 1)
    quick = paths_tested(Solver(rules, "sieve"), boards)
    assert paths_tested(searched(rules, boards), boards) == quick


@pytest.mark.parametrize(
    ("count", "limit", "expected"), [(29_999, None, 0), (30_000, None, 1), (30_000, 39, 0)]
)
def test_a_run_searches_only_if_it_is_long(
    rules, tmp_path, monkeypatch, searches, count, limit, expected
):
    monkeypatch.setattr(shard, "_WORK_TO_SEARCH", 30_000)
    settings = {"dictionary": set(rules.words.words), "count": count, "shard_size": 10_000}
    bogglelab.run({}, out=tmp_path / "run", workers=1, progress=False, time_limit=limit, **settings)
    assert len(searches) == expected
