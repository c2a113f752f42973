"""Metropolis steps that change boards a little, and keep each at or above a level.

Without the level, the steps would leave boards exactly as likely as when rolled. Most changes would
spoil a good board, so a rough model, learned on the way, skips the drastic ones unsolved. It skips
a change and its reverse equally often, so it cannot bias the boards.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.explore.sampler.draws import (
    Codes,
    DiceKinds,
    Floats,
    Ints,
    RandomState,
    below,
    restock,
    uniform,
    weighted,
)
from bogglelab.explore.sampler.supply import Rolls
from bogglelab.jit import inline, kernel

_SWAPS, _BONUS_MOVES = 0.2, 0.04  # shares of the steps; the rest roll one cell again
_ALWAYS_TRIED = 0.04  # of the changes that the model thinks drastic
_LEARNING_RATE = 0.15


class PairModel(NamedTuple):
    """A board's value, roughly, as a sum over its pairs of cells."""

    relations: NDArray[np.int8]  # [cell, cell]: apart or touching, or a cell's kind with itself
    weights: Floats  # [relation, tile, tile]
    error: Floats  # one number: the mean square of its recent errors


class Proposals(NamedTuple):
    """The dice tables and the scratch array from which changes to a board are drawn."""

    kinds: DiceKinds
    shows: Floats  # [kind, tile]
    open_cells: Ints
    bonuses: int  # how many are placed at random
    left: Floats  # of each kind


class Chains(NamedTuple):
    """A set of Metropolis chains, and the samples taken from them at even intervals."""

    rolls: Rolls
    values: Floats
    steps_done: Ints
    trials: Rolls  # changed boards that wait to be solved
    owners: Ints  # whose they are
    samples: Rolls
    sample_values: Floats


@kernel
def advance_chains(
    proposals: Proposals,
    model: PairModel,
    width: float,
    chains: Chains,
    interval: int,
    random: RandomState,
) -> int:
    """Step each board on until a change needs solving. Return how many trials that makes.

    Changes that the model expects to be much larger than `width` are mostly passed over.
    """
    rolls, trials, size, count = chains.rolls, chains.trials, len(chains.values), 0
    steps = interval * (len(chains.sample_values) // size)
    for n in range(size):
        if chains.steps_done[n] > steps:
            continue
        total = restock(proposals.left, proposals.kinds)
        for cell in proposals.open_cells:
            proposals.left[rolls.kinds[n, cell]] -= proposals.kinds.depletion
            total -= proposals.kinds.depletion
        _copy(rolls, n, trials, count)
        while True:
            done = chains.steps_done[n]
            if done and done % interval == 0:
                place = (done // interval - 1) * size + n
                _copy(trials, count, chains.samples, place)
                chains.sample_values[place] = chains.values[n]
            chains.steps_done[n] += 1
            if done == steps:
                break
            if _step(proposals, model, width, total, random, rolls, n, trials, count):
                chains.owners[count] = n
                count += 1
                break
    return count


@kernel
def accept_trials(model: PairModel, chains: Chains, tried: Floats, level: float) -> int:
    """Learn from the trials' values, and take those that keep the level. Return how many do."""
    taken = 0
    for k in range(len(tried)):
        n = chains.owners[k]
        before, after = chains.rolls.codes[n], chains.trials.codes[k]
        error = tried[k] - chains.values[n] - _effect(model, before, after, 0.0)
        if abs(error) < 1e100:
            _effect(model, before, after, _LEARNING_RATE * error / (4 * len(before)))
            model.error[0] += (error * error - model.error[0]) / 2048
        if tried[k] >= level:
            _copy(chains.trials, k, chains.rolls, n)
            chains.values[n] = tried[k]
            taken += 1
    return taken


@inline
def _step(
    proposals: Proposals, model: PairModel, width: float, total: float, random: RandomState,
    rolls: Rolls, n: int, trials: Rolls, k: int,
) -> bool:  # fmt: skip
    """Change trial k, which equals board n. If that needs no solving, leave the two equal again."""
    choice, cells = uniform(random), proposals.open_cells
    if proposals.bonuses and (choice < _BONUS_MOVES or not len(cells)):
        a, b = below(proposals.bonuses, random), below(rolls.order.shape[1], random)
        trials.order[k, a], trials.order[k, b] = rolls.order[n, b], rolls.order[n, a]
        return a != b
    if not len(cells):
        return False
    a, b = cells[below(len(cells), random)], cells[below(len(cells), random)]
    kinds, codes, new_kinds, new_codes = (
        rolls.kinds[n],
        rolls.codes[n],
        trials.kinds[k],
        trials.codes[k],
    )
    if choice > 1 - _SWAPS:
        new_kinds[a], new_kinds[b], new_codes[a], new_codes[b] = (
            kinds[b],
            kinds[a],
            codes[b],
            codes[a],
        )
    else:
        # Two dice may change places but keep their tiles, which brings other faces in reach.
        now = proposals.shows[kinds[a], codes[a]] * proposals.shows[kinds[b], codes[b]]
        if (
            uniform(random) * now
            < proposals.shows[kinds[b], codes[a]] * proposals.shows[kinds[a], codes[b]]
        ):
            kinds[a], kinds[b] = kinds[b], kinds[a]
            new_kinds[b] = kinds[b]
        proposals.left[kinds[a]] += proposals.kinds.depletion
        kind = new_kinds[a] = weighted(proposals.left, total + proposals.kinds.depletion, random)
        new_codes[a] = proposals.kinds.faces[kind, below(proposals.kinds.sizes[kind], random)]
        if new_codes[a] == codes[a]:
            kinds[a] = kind
        proposals.left[kinds[a]] -= proposals.kinds.depletion
    if new_codes[a] != codes[a]:
        size, chance = _effect(model, codes, new_codes, 0.0) / width, uniform(random)
        if chance < _ALWAYS_TRIED or chance < math.exp(-size * size / 2):
            return True
    new_kinds[a], new_kinds[b], new_codes[a], new_codes[b] = kinds[a], kinds[b], codes[a], codes[b]
    return False


@inline
def _effect(model: PairModel, before: Codes, after: Codes, nudge: float) -> float:
    """The change in value that the model expects. Each weight involved is nudged to raise it."""
    effect = 0.0
    for cell in range(len(before)):
        old, new = before[cell], after[cell]
        for other in range(len(before) if old != new else 0):
            weights = model.weights[np.uint64(model.relations[cell, other])]
            old_beside = after[other] if other < cell else before[other]
            new_beside = new if other == cell else old_beside
            effect += weights[new, new_beside] - weights[old, old_beside]
            if nudge:
                weights[new_beside, new] = weights[new, new_beside] = (
                    weights[new, new_beside] + nudge
                )
                weights[old_beside, old] = weights[old, old_beside] = (
                    weights[old, old_beside] - nudge
                )
    return effect


@inline
def _copy(source: Rolls, n: int, target: Rolls, k: int) -> None:
    for cell in range(source.codes.shape[1]):
        target.codes[k, cell], target.kinds[k, cell] = source.codes[n, cell], source.kinds[n, cell]
    for place in range(source.order.shape[1]):
        target.order[k, place] = source.order[n, place]
