"""The solver that is chosen automatically, against the walk on the same boards.

python benchmarks/solvers.py
"""

import sys

import numpy as np
from measuring import config_of, heading, one_core, row, seconds

from bogglelab.boards.typed_boards import read_board
from bogglelab.game.board import Boards
from bogglelab.generate.roller import Roller
from bogglelab.solver.solver import Solver

RICHEST_4X4, RICHEST_5X5 = "PERS/LATG/SINE/TERS", "LIGDR/MANES/IETIL/DSRAC/SEPES"


def rolled(count, **settings):
    setup = config_of(**settings)
    return setup.rules, Roller(setup.source, seed=1).boards(0, count)


def copies(count, text):
    setup = config_of()
    return setup.rules, Boards.of([read_board(setup, text)] * count)


def workloads():
    yield "any order, 4×4 `new` dice", rolled(2048, adjacency="none")
    yield "6×6 `super-big` dice", rolled(8192, dice="super-big")
    yield "8×8 dictionary letters", rolled(2048, letters="dictionary", rows=8, cols=8)
    for count in (1, 20, 1000, 10_000):
        yield "4×4 `new` dice", rolled(count)
    for count in (1, 4096):
        yield "the best 4×4 board", copies(count, RICHEST_4X4)
    yield "the best 5×5 board", copies(2048, RICHEST_5X5)
    yield "8×8 of only E and S", rolled(2048, letters={"E": 1, "S": 1}, rows=8, cols=8)


def times(rules, boards, method):
    """A new solver's first call, and a later call once it is ready for a long job."""
    solver = Solver(rules, method)
    first = seconds(solver.score, boards)
    solver.prepare(boards)
    repeats = 20 if first < 0.1 else 1
    return first, min(seconds(solver.score, boards) for _ in range(repeats))


def main():
    heading("Boards", "Batch", "Walk, boards/s", "Times as fast: first call", "Later calls")
    for name, (rules, boards) in workloads():
        some = boards.take(slice(20))
        by_walk, by_sieve = (Solver(rules, method).score(some) for method in ("walk", "sieve"))
        if not np.array_equal(by_walk.score, by_sieve.score):
            sys.exit(f"{name}: the solvers disagree")
        rounds = np.array([[times(rules, boards, m) for m in ("walk", "auto")] for _ in range(2)])
        walk, auto = rounds.min(axis=0)
        ratios = (f"{ratio:.1f}×" for ratio in walk / auto)
        row(name, f"{len(boards):,}", f"{len(boards) / walk[1]:,.0f}", *ratios)


if __name__ == "__main__":
    with one_core():
        main()
