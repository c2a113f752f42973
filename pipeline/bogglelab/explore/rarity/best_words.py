"""The tail of a column that one word decides: the longest, or the one worth most.

Splitting would miss a long word that no shorter word leads to. So words are planted instead, and a
board counts if the planted word is its best.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from bogglelab.errors import InputError
from bogglelab.explore.odds.karp_luby import KarpLubySampler
from bogglelab.explore.sampler.draws import Floats, Ints, random_state
from bogglelab.explore.sampler.supply import Supply
from bogglelab.game.board import Boards
from bogglelab.game.rules import Rules
from bogglelab.game.words import WordList
from bogglelab.results.scored_batch import ScoredBatch
from bogglelab.solver.limits import Pause

# For each such column, the field of `Scores` that names its word.
DECIDED_BY = {"longest_length": "longest", "best_points": "best"}

_WORDS_A_GROUP, _BOARDS_A_WORD = 48, 8
_TYPICAL_CHOICES = 2.5  # of the next cell on a path
_TRUST = 0.8  # in a rough likelihood
_GROUPS_THAT_MATTER = 4  # from the first that can reach the goal


class BestWords:
    """Samples boards by planting a word on each, and weighs those on which it is the best word."""

    def __init__(self, supply: Supply, rules: Rules, column: str, least: float) -> None:
        """Plant most heavily the words that are worth about `least` in that column."""
        self._supply, self._rules, self._column = supply, rules, column
        lengths = rules.words.lengths
        worth = lengths if column == "longest_length" else _worth(rules, supply)
        likelihoods = _likelihoods(rules, supply)
        # Each group of words of about one worth gets as many samples, however rare it is.
        labels = lengths if column == "longest_length" else np.round(6 * np.log1p(worth))
        labels = 2 * labels + np.where(worth >= least, 1, 0)
        self._groups: list[tuple[Ints, Floats]] = []
        self._short = 0  # how many groups fall short of the goal
        for label in np.unique(labels[np.isfinite(likelihoods)]):
            ids = np.flatnonzero((labels == label) & np.isfinite(likelihoods))
            weights = np.exp(_TRUST * (likelihoods[ids] - likelihoods[ids].max())) + 1e-9
            self._groups.append((ids, weights / weights.sum()))
            if worth[ids].max() < least:
                self._short += 1

    def sample(
        self, key: object, score: Callable[[Boards], ScoredBatch], pause: Pause
    ) -> tuple[ScoredBatch, Floats]:
        """Draw boards with weights, whose sum over any set of boards estimates its probability."""
        rules, random = self._rules, random_state(key)
        sampler = KarpLubySampler(self._supply, rules, key, {}, pause)
        picker = np.random.default_rng(int(random[0]))
        parts: list[tuple[Any, Floats, Ints]] = [
            (self._supply.layout[None], np.zeros(1), np.zeros(1, np.int64))
        ]
        for number, (ids, shares) in enumerate(self._groups):
            for n in picker.choice(len(ids), _WORDS_A_GROUP, p=shares):
                try:
                    for cells, _, weights in sampler.boards(
                        rules.words[ids[n]], _BOARDS_A_WORD, random
                    ):
                        weights /= shares[n] * _WORDS_A_GROUP
                        parts.append((cells, weights, np.full(len(cells), ids[n])))
                except InputError:  # a word too long to plant
                    if number < self._short + _GROUPS_THAT_MATTER:
                        raise
        codes, weights, planted = map(np.concatenate, zip(*parts, strict=True))
        codes = codes.astype(np.uint8)
        rolls = self._supply.roll(len(codes), random)._replace(codes=codes)  # for their bonuses
        scored = score(self._supply.boards(rolls))
        is_best = getattr(scored.scores, DECIDED_BY[self._column]) == planted
        return scored, np.where(is_best, weights, 0)


def _likelihoods(rules: Rules, supply: Supply) -> Floats:
    """Roughly, the log of each word's chance. It is -inf only for a word that has none."""
    shares = defaultdict[str, float](float)
    fixed = Counter(tile for _, tile in supply.source.fixed)
    spelled = {tile: rules.alphabet.spellings(tile) for tile in supply.tiles}
    for tile, share in zip(supply.tiles, supply.shares, strict=True):
        for letter in "".join(spelled[tile]):
            shares[letter] += share + fixed[tile] / len(supply.layout)
    steps = {
        letter: math.log(_TYPICAL_CHOICES * share) for letter, share in shares.items() if share
    }
    likelihoods = _sums(rules.words, steps, -math.inf)

    cells = len(supply.layout) - len(supply.source.holes)
    long = {piece for pieces in spelled.values() for piece in pieces if piece[1:]}
    for n in np.flatnonzero(rules.words.lengths > cells).tolist():
        saved = sum(rules.words[n].count(piece) * (len(piece) - 1) for piece in long)
        if rules.words.lengths[n] - saved > cells:
            likelihoods[n] = -math.inf
    return likelihoods


def _worth(rules: Rules, supply: Supply) -> Floats:
    """Roughly, each word's points with no bonus."""
    pairs = ((tile, piece) for tile in supply.tiles for piece in rules.alphabet.spellings(tile))
    values: dict[str, float] = {}
    for tile, piece in pairs:
        values[piece[0]] = max(rules.tile_value(tile, piece), values.get(piece[0], 0))
    multipliers, points = np.array([rules.multipliers, rules.points], float)[:, rules.words.lengths]
    worth: Floats = _sums(rules.words, values, 0) * multipliers + points
    return worth


def _sums(words: WordList, by_letter: dict[str, float], otherwise: float) -> Floats:
    code_points = words.code_points()
    table = np.full(
        max([code_points.max(initial=ord("\n")), *map(ord, by_letter)]) + 1, float(otherwise)
    )
    table[[ord("\n"), *map(ord, by_letter)]] = [0, *by_letter.values()]
    return np.add.reduceat(table[code_points], words.starts[:-1])
