"""Multilevel splitting: follow a population of boards into the tail, one level at a time.

The best of a population are copied, and each copy wanders by small changes that keep it at or
above their level. All the boards that the copies pass through are the next population. The chance
of a level is the product of the shares that were kept on the way.
"""

from collections.abc import Callable, Generator

import numpy as np

from bogglelab.chance.draws import Floats, Ints, Kinds, Random, below, restock, uniform, weighted
from bogglelab.chance.supply import Rolls, Supply
from bogglelab.jit import inline, kernel

_KEPT = 0.4
_MOST_WANDERERS, _CELLS_WANDERING = 512, 1 << 16
_FEWEST_STEPS, _MOST_STEPS = 6, 48
_CHANGES_A_LEVEL = 3.0  # that a wanderer should make, on average
_SWAPS, _BONUS_MOVES = 0.35, 0.2  # shares of the steps
_LEAST_FAVOUR = 0.02

Climb = Generator[Rolls, Floats, None]  # yields boards, and is sent their values


def split(
    supply: Supply, measure: Callable[[Rolls], Floats], grid: Floats, random: Random, curves: Floats
) -> int:
    """Fill each row of `curves` with an independent estimate of the chance of reaching the grid.

    The populations move in step, since the solver is quickest with many boards. A row is a fair
    estimate at any moment, although it is 0 beyond what its population has reached. Return the
    number of boards measured.
    """
    tiles = np.zeros((len(curves), len(supply.layout), len(supply.tiles)))  # in each population
    climbs = [_climb(supply, grid, random, curve, tiles, n) for n, curve in enumerate(curves)]
    asked = {climb: next(climb) for climb in climbs}
    measured = 0
    while asked:
        values = measure(Rolls.joined(list(asked.values())))
        measured += len(values)
        ends = np.cumsum([len(rolls.codes) for rolls in asked.values()])
        for climb, own in zip(list(asked), np.split(values, ends[:-1]), strict=True):
            try:
                asked[climb] = climb.send(own)
            except StopIteration:
                del asked[climb]
    return measured


def _climb(
    supply: Supply, grid: Floats, random: Random, curve: Floats, tiles: Floats, number: int
) -> Climb:
    size, steps = min(_MOST_WANDERERS, _CELLS_WANDERING // len(supply.layout)), _FEWEST_STEPS
    picker = np.random.default_rng(int(random[0]))
    rolls = supply.roll(size * steps, random)
    values = yield rolls
    chance, level = 1.0, -np.inf
    while True:
        ordered, ahead = np.sort(values), grid > level
        curve[ahead] = chance * (1 - np.searchsorted(ordered, grid[ahead]) / len(values))
        above_lowest = np.searchsorted(ordered, ordered[0], "right")
        if above_lowest == len(values):
            return
        level = ordered[max(int((1 - _KEPT) * len(values)), above_lowest)]
        if level >= grid[-1]:
            return
        kept = np.flatnonzero(values >= level)
        chance *= len(kept) / len(values)
        starts = picker.choice(kept, size, replace=len(kept) < size)
        rolls, values = rolls.take(starts), values[starts]
        places = rolls.codes + np.arange(len(supply.layout)) * len(supply.tiles)
        tiles[number].flat = np.bincount(places.ravel(), minlength=tiles[number].size)
        # Steps that were fitted to this population's own boards would bias its estimate.
        favour = _favour(tiles.sum(axis=0) - tiles[number], supply.shares)
        rolls, values, changes = yield from _wander(
            supply, favour, rolls, values, level, steps, random
        )
        wanted = _CHANGES_A_LEVEL * size * steps / max(changes, 1)
        steps = int(np.clip(wanted, _FEWEST_STEPS, _MOST_STEPS))


def _wander(
    supply: Supply,
    favour: Floats,
    rolls: Rolls,
    values: Floats,
    level: float,
    steps: int,
    random: Random,
) -> Generator[Rolls, Floats, tuple[Rolls, Floats, int]]:
    """Return every board passed through, their values, and how many changes were made."""
    tables = supply.kinds, supply.shows, favour, supply.open_cells
    bonuses, left = sum(supply.source.random_bonuses or ()), np.empty(len(supply.dice))
    trials, owners = Rolls._make(map(np.empty_like, rolls)), np.empty(len(values), np.int64)
    seen, seen_values, changes = [], [], 0
    for _ in range(steps):
        count = _propose(*tables, bonuses, left, random, rolls, trials, owners)
        tried = yield Rolls._make(array[:count] for array in trials)
        taken = np.flatnonzero(tried >= level)
        moved = owners[taken]
        values[moved], rolls.codes[moved] = tried[taken], trials.codes[taken]
        rolls.kinds[moved], rolls.order[moved] = trials.kinds[taken], trials.order[taken]
        seen.append(rolls.take(np.arange(len(values))))
        seen_values.append(values.copy())
        changes += len(taken)
    return Rolls.joined(seen), np.concatenate(seen_values), changes


def _favour(seen: Floats, shares: Floats) -> Floats:
    """[cell, tile]: how much more often it was seen than chance would have it, scaled to 1."""
    ratios = (seen + 5) / (seen[0].sum() * shares + 5)
    favour: Floats = np.maximum(ratios / ratios.max(axis=1, keepdims=True), _LEAST_FAVOUR)
    return favour


@kernel
def _propose(
    kinds: Kinds,
    shows: Floats,
    favour: Floats,
    open_cells: Ints,
    bonuses: int,
    left: Floats,
    random: Random,
    rolls: Rolls,
    trials: Rolls,
    owners: Ints,
) -> int:
    """List small changes that need solving, and return how many. Others are made at once.

    Without the level, these Metropolis steps would leave boards exactly as likely as when rolled.
    """
    count, cells = 0, rolls.order.shape[1]
    for n in range(len(owners) if len(open_cells) or cells else 0):
        if kinds.faces.shape[1] > 1:
            _exchange_dice(shows, open_cells, random, rolls, n)
        for cell in range(rolls.codes.shape[1]):
            trials.codes[count, cell] = rolls.codes[n, cell]
            trials.kinds[count, cell] = rolls.kinds[n, cell]
        for place in range(cells):
            trials.order[count, place] = rolls.order[n, place]
        owners[count] = n
        if cells and (uniform(random) < _BONUS_MOVES or not len(open_cells)):
            a, b = below(bonuses, random) % cells, below(cells, random)
            trials.order[count, a], trials.order[count, b] = rolls.order[n, b], rolls.order[n, a]
            count += a != b
            continue
        a, b = (
            open_cells[below(len(open_cells), random)],
            open_cells[below(len(open_cells), random)],
        )
        old = rolls.codes[n, a]
        if uniform(random) < _SWAPS:
            kind, tile = int(rolls.kinds[n, b]), rolls.codes[n, b]
            trials.kinds[count, b], trials.codes[count, b] = rolls.kinds[n, a], old
            is_change = tile != old
        else:
            total = restock(left, kinds)
            for cell in open_cells:
                left[rolls.kinds[n, cell]] -= kinds.depletion * (cell != a)
                total -= kinds.depletion * (cell != a)
            kind, tile = _redraw(kinds, left, total, favour[a], random)
            if tile == old:
                rolls.kinds[n, a] = kind
            is_change = tile != old and uniform(random) * favour[a, tile] < favour[a, old]
        trials.kinds[count, a], trials.codes[count, a] = kind, tile
        count += is_change
    return count


@inline
def _redraw(
    kinds: Kinds, left: Floats, total: float, favour: Floats, random: Random
) -> tuple[int, int]:
    """A die that is left and one of its tiles, as likely as chance times `favour` makes them."""
    while True:
        kind = weighted(left, total, random)
        tile = kinds.faces[kind, below(kinds.sizes[kind], random)]
        if uniform(random) < favour[tile]:
            return kind, tile


@inline
def _exchange_dice(shows: Floats, open_cells: Ints, random: Random, rolls: Rolls, n: int) -> None:
    """Let pairs of dice change places but keep the tiles, which brings other faces in reach."""
    for _ in range(len(open_cells) // 2):
        a, b = (
            open_cells[below(len(open_cells), random)],
            open_cells[below(len(open_cells), random)],
        )
        one, other = rolls.kinds[n, a], rolls.kinds[n, b]
        before = shows[one, rolls.codes[n, a]] * shows[other, rolls.codes[n, b]]
        if (
            uniform(random) * before
            < shows[other, rolls.codes[n, a]] * shows[one, rolls.codes[n, b]]
        ):
            rolls.kinds[n, a], rolls.kinds[n, b] = other, one
