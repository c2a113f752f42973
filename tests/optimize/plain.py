"""Symmetry and dice, worked out without the product."""

import numpy as np
from scipy.optimize import linear_sum_assignment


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
