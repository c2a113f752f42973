"""Weighted tags on both solvers, under every kind of rule, against sums of exact fractions."""

import random
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from bogglelab.errors import InputError
from bogglelab.game.rules import Tag
from bogglelab.game.words import WeightedWords, WordList
from bogglelab.solver.solver import Solver
from tests import reference_games
from tests.solver.games import SHAPES, random_mixture
from tests.solver.solving import boards_of, rules_of


def weighted(name, weights, unlisted=False):
    words = WordList.of(weights)
    values = np.array([float(weights[word]) for word in words.words])
    return Tag(name, WeightedWords.with_weights(words, values), unlisted)


@pytest.mark.parametrize(
    ("shapes", "games"),
    [(SHAPES[16], 25), pytest.param([(1, 17), (2, 17)], 8, marks=pytest.mark.slow)],
)
def test_weighted_sums_are_those_of_the_reference(method, shapes, games):
    words_seen = 0
    for seed in range(games):
        game, rng = random_mixture(seed, *shapes), random.Random(seed)
        some = [word for word in sorted(game.words | {"AB", "FED"}) if rng.random() < 0.7]
        weights = {word: Fraction(rng.randint(-(10**6), 10**7), 10**6) for word in some}
        unlisted = rng.random() < 0.5
        twos = weighted("twos", dict.fromkeys(game.words, 2))
        tags = (weighted("w", weights, unlisted), *game.rules.tags, twos)
        solver = Solver(replace(game.rules, tags=tags), method)
        scores = solver.score(game.boards)
        for n, board in enumerate(game.boards):
            asked = {"w": (weights, unlisted), **game.tags}
            row = reference_games.solve(
                str(board), game.words, board.bonus_text, tags=asked, **game.keys
            )
            found = row["tags"]["w"]
            count = sum(weights[word] for word in found)
            score = sum(weights[word] * points for word, points in found.items())
            counts = [count * 10**6, *(row[f"{name}_count"] for name in game.tags)]
            totals = [score * 10**6, *(row[f"{name}_score"] for name in game.tags)]
            counts.append(2 * 10**6 * row["word_count"])
            totals.append(2 * 10**6 * row["score"])
            assert scores.tag_counts[:, n].tolist() == counts, seed
            assert scores.tag_scores[:, n].tolist() == totals, seed
            assert scores.score[n] == row["score"]
            words_seen += len(found)
        assert solver.solve(board).tag_totals("w") == pytest.approx((count, score), rel=1e-15)
    assert words_seen > 100


def test_tiles_that_could_overflow_a_weighted_sum_are_refused(method):
    values = dict.fromkeys("ACTS", 10**6)
    rules = rules_of({"CAT"}, tags=(weighted("w", {"CAT": 10**9}),), letter_values=values)
    with pytest.raises(InputError, match="too large to sum exactly"):
        Solver(rules, method).score(boards_of("CA/TS"))
