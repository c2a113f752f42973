"""Every board of a small source, with its exact probability, from the definitions alone."""

import itertools
import math
from collections import Counter

import numpy as np

from bogglelab.game.board import BoardBatch, Boards
from bogglelab.results.expressions import Expression
from bogglelab.results.scored_batch import ScoredBatch
from bogglelab.solver.solver import Solver
from tests.support import config_of


def every_filling(source):
    """The tile codes of the open cells, and the probability of each row. Rows may repeat."""
    code, cells = source.tiles.index, len(source.open_cells)
    if source.as_dice() is None:
        codes = np.array([code(tile) for tile, _ in source.weights], np.uint8)
        weights = np.array([weight for _, weight in source.weights])
        picks = np.indices((len(codes),) * cells, np.uint8).reshape(cells, -1).T
        return codes[picks], (weights / weights.sum())[picks].prod(axis=1)
    dice = [tuple(map(code, die)) for die in source.as_dice().dice]
    rows, chances = [], []
    for order, ways in Counter(itertools.permutations(dice, cells)).items():
        faces = np.array(list(itertools.product(*order)), np.uint8)
        rows.append(faces)
        chances.append(np.full(len(faces), ways / math.perm(len(dice), cells) / len(faces)))
    return np.concatenate(rows), np.concatenate(chances)


def every_board(source):
    fillings, chances = every_filling(source)
    codes = np.zeros((len(fillings), source.shape.cells), np.uint8)
    codes[:, source.open_cells] = fillings
    for cell, tile in source.fixed:
        codes[:, cell] = source.tiles.index(tile)
    if source.random_bonuses is None:
        bonuses = source.fixed_bonuses and np.tile(np.uint8(source.fixed_bonuses), (len(codes), 1))
        return Boards(source.shape, source.tiles, codes, bonuses), chances
    kinds = np.repeat([1, 2, 3, 4], source.random_bonuses)
    places = list(itertools.permutations(range(source.shape.cells), len(kinds)))
    dealt = np.zeros((len(places), source.shape.cells), np.uint8)
    np.put_along_axis(dealt, np.array(places), kinds, axis=1)
    codes, bonuses = np.repeat(codes, len(dealt), axis=0), np.tile(dealt, (len(codes), 1))
    chances = np.repeat(chances / len(dealt), len(dealt))
    return Boards(source.shape, source.tiles, codes, bonuses), chances


def exact_values(metric, **settings):
    """The metric on every board, and each board's probability."""
    setup = config_of(**settings)
    boards, chances = every_board(setup.source)
    extras = frozenset(e for e in ("cells_used", "best") if e in metric)
    scores = Solver(setup.rules, extras=extras).score(boards)
    solved = ScoredBatch(BoardBatch.numbered(boards), scores, setup.rules)
    return Expression.parse(metric).evaluate(solved.numbers, len(boards)), chances


def exact_mean(metric, **settings):
    values, chances = exact_values(metric, **settings)
    return float(values @ chances)


def exact_odds(words, **settings):
    setup = config_of(**settings)
    boards, chances = every_board(setup.source)
    listed = type(setup.rules.words).of(words)
    found = Solver(setup.rules.with_only(listed), "walk").score(boards, words=True).words
    weights = np.repeat(chances, np.diff(found.offsets))
    return dict(zip(listed.words, np.bincount(found.ids, weights, len(listed)), strict=True))
