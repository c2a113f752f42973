"""Letter values, bonuses, blanks, topologies, tags and hints, on both solvers."""

import json
import pickle
import random
from dataclasses import replace
from decimal import Decimal
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest

from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.board import BONUS_SIGNS, Boards
from bogglelab.game.rules import Rules
from bogglelab.solver.sieve import batches
from bogglelab.solver.solver import Solver, best_path
from tests.solver.games import EXTRAS, SHAPES, assert_agrees, random_mixture
from tests.solver.solving import board_of, columns, rules_of, word_list

CASES = list(map(json.loads, Path(__file__).with_name("games.jsonl").read_bytes().splitlines()))
ANSWERS = ("word_count", "score", "cells_used", "best_word", "best_points")


def with_bonuses(board, text):
    return replace(board, bonuses=tuple(map(BONUS_SIGNS.index, text.replace("/", ""))) or None)


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"])
def test_known_games_give_their_answers(method, case):
    keys = dict(case["rules"])
    alphabet = Alphabet(q_is_qu=keys.pop("q_is_qu", True))
    if "letter_values" in keys:
        keys.setdefault("scoring", "none")
        table = keys.get("length_multiplier", {})
        keys["length_multiplier"] = {int(n): Decimal(str(x)) for n, x in table.items()}
    rules = Rules(word_list(), alphabet=alphabet, **keys)
    board = with_bonuses(board_of(case["board"]), case.get("bonuses", ""))
    solver = Solver(rules, method, EXTRAS)
    [row] = columns(rules, solver.score(Boards.of([board])))
    assert [row[key] for key in ANSWERS] == [case[key] for key in ANSWERS]
    if method == "walk":
        solution = solver.solve(board)
        assert [getattr(solution, key) for key in ANSWERS] == [case[key] for key in ANSWERS]


@pytest.mark.parametrize("size", [16, *(pytest.param(n, marks=pytest.mark.slow) for n in (32, 64))])
def test_mixtures_of_every_rule_agree_with_the_reference(method, size, monkeypatch):
    words_seen = 0
    for seed in range({16: 60, 32: 20, 64: 10}[size]):
        game = random_mixture(seed, *SHAPES[size])
        extras = [EXTRAS, frozenset({"best"}), frozenset()][seed % 3]
        monkeypatch.setattr(batches, "_LOGGED_PER_CALL", 20 if seed % 5 else 10_000)
        rules = game.rules
        held = np.zeros(len(rules.words), np.int64)
        scores = Solver(rules, method, extras).score(game.boards, words=seed % 2, word_boards=held)
        words_seen += assert_agrees(game, scores, held, f"seed {seed}")
    assert words_seen > 500


@pytest.mark.slow
@pytest.mark.parametrize("more", [24, 120, 230])
def test_mixtures_among_many_tiles_agree_with_the_reference(more):
    others = [chr(0x4E00 + n) for n in range(more)]
    for seed in range(20):
        game = random_mixture(seed, *SHAPES[16])
        rules = game.rules
        if values := rules.letter_values:
            rules = replace(rules, letter_values=values | dict.fromkeys(others, 1))
        boards = game.boards.recoded((*others, *game.boards.tiles))
        held = np.zeros(len(rules.words), np.int64)
        assert_agrees(game, Solver(rules, "sieve", EXTRAS).score(boards, word_boards=held), held)


@cache  # so that the reference solves each once, for all the solvers
def variants(seed):
    rng, first = random.Random(seed), random_mixture(seed, *SHAPES[16])
    apart = replace(first, keys=first.keys | {"adjacency": "orthogonal"})
    return first, apart, *(first.varied(rng) for _ in range(3))


def test_rules_that_share_a_pass_each_get_their_own_answers(method):
    for seed in range(25):
        for _, sharing in groupby(variants(seed), lambda game: game.rules.search_key):
            games = list(sharing)
            rules = [game.rules for game in games]
            held = [np.zeros(len(each.words), np.int64) for each in rules]
            solver = Solver(rules, method, EXTRAS if seed % 2 else frozenset())
            scores = solver.score_each(games[0].boards, words=seed % 3, word_boards=held)
            for answers in zip(games, scores, held, strict=True):
                assert_agrees(*answers, f"seed {seed}")


def test_solutions_show_best_paths_tags_and_hints():
    paths_seen = 0
    for seed in range(60):
        game = random_mixture(seed, *SHAPES[16], (5, 5), (9, 9))
        game = replace(game, boards=game.boards.take(slice(1)))
        [board], [expected] = game.boards, game.expected
        solution = pickle.loads(pickle.dumps(Solver(game.rules).solve(board)))
        for key in ("words", "points", "tags", "cell_words", *ANSWERS):
            assert getattr(solution, key) == expected[key], (seed, key)
        assert all(path in expected["paths"][word] for word, path in solution.paths.items())
        for word in solution.words[:3]:
            points, path = best_path(board, word, game.rules)
            assert (points, path in expected["paths"][word]) == (expected["points"][word], True)
        paths_seen += len(solution.paths)
    assert paths_seen > 500


def test_a_multiplier_is_exact_where_a_float_falls_short(method):
    rules = rules_of(
        ["AAA"], letter_values={"A": 100}, length_multiplier={3: Decimal("0.57")}, scoring="none"
    )
    assert Solver(rules, method).score(Boards.of([board_of("AAA/")])).score.tolist() == [171]


def test_a_tile_without_a_value_is_refused(method):
    solver = Solver(rules_of(["AAA"], letter_values={"A": 1}), method)
    with pytest.raises(InputError, match="no value for the tile B"):
        solver.score(Boards.of([board_of("AAB/")]))


@pytest.mark.parametrize(("length", "value"), [(7, 10**6), (64, 1)])
def test_a_word_worth_too_much_is_refused_and_never_wraps_round(method, length, value):
    word = ("ABCDEFGH" * 8)[:length]
    solver = Solver(rules_of([word], letter_values=dict.fromkeys(word, value)), method)
    board = with_bonuses(board_of(word + "/"), "T" * length)
    with pytest.raises(InputError, match=f"board {word}/, the tiles of {word} are worth more"):
        solver.score(Boards.of([board]))
