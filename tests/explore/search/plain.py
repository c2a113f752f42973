"""Symmetry and dice, worked out without the product."""

from itertools import permutations

import numpy as np
from scipy.optimize import linear_sum_assignment

from tests import reference_games


def forms(tiles, shape, adjacency="standard"):
    if adjacency == "none":
        return {tuple(sorted(tiles))}
    rows, cols = shape
    grid = [tiles[row * cols : (row + 1) * cols] for row in range(rows)]
    grids = [grid, list(zip(*grid, strict=True))] if rows == cols else [grid]
    return {
        tuple(tile for row in each[::down] for tile in row[::across])
        for each in grids
        for down in (1, -1)
        for across in (1, -1)
    }


def most_shown(dice, tiles):
    carries = np.array([[tile in die for die in dice] for tile in tiles])
    return carries[linear_sum_assignment(carries, maximize=True)].sum()


def orders(layout, bonuses=None, **rules):
    """Every order of a small layout's cells that keeps their kinds, and touching ones together."""
    kinds, signs = reference_games.grid(layout), reference_games.by_cell(bonuses or "", ".")
    cells, shape = list(kinds), [n + 1 for n in max(kinds)]
    usable = [n for n, cell in enumerate(cells) if kinds[cell] != "#"]
    kind = [(kinds[cell], signs.get(cell)) for cell in cells]
    pairs = permutations(usable, 2)
    links = {
        (a, b) for a, b in pairs if reference_games.touches(cells[a], cells[b], *shape, **rules)
    }
    images = (dict(zip(usable, order, strict=True)) for order in permutations(usable))
    return [
        [to.get(n, n) for n in range(len(cells))]
        for to in images
        if all(kind[n] == kind[to[n]] for n in to)
        and all((to[a], to[b]) in links for a, b in links)
    ]
