"""The whole job for each game, against the plain game and against the walk, on one core.

    python benchmarks/games.py [--rounds 3] [--scale 1]

Set BOGGLELAB_SIMD to measure other vectors.
"""

import argparse
import resource
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from measuring import heading, one_core, processor, row, seconds

import bogglelab
from bogglelab.config.run_config import load_run_config
from bogglelab.generate.roller import Roller
from bogglelab.runner import shard
from bogglelab.solver.limits import BATCH_SIZE
from bogglelab.solver.solver import Solver

TAGS = {"common": "us", "rude": {"words": {"damn", "darn", "drat", "egads"}, "unlisted": True}}
WEIGHTED = {
    "casual": {"weight": "1 / (1 + exp(2 + 0.5 * length - zipf))"},
    "rare": {"weight": "8 - zipf"},
}
RUZZLE = {"letter_values": "ruzzle", "scoring": "ruzzle", "min_length": 2}
BONUSES = {"DL": 2, "TL": 1, "DW": 1, "TW": 1}

# A game's config, and how many batches to time.
GAMES = {
    "The plain game": ({}, 24),
    "Two tags": ({"tags": TAGS}, 24),
    "Two weighted tags of every word": ({"tags": WEIGHTED}, 24),
    "`cells_used`": ({"output": {"columns": ["cells_used"]}}, 16),
    "Ruzzle's points, and five random bonuses": (
        {"rules": RUZZLE, "boards": {"bonuses": BONUSES}},
        12,
    ),
    "A torus": ({"rules": {"wrap": True}}, 6),
    "Hexagons": ({"rules": {"adjacency": "hex"}}, 24),
    "One blank": ({"boards": {"layout": "..../.?../..../...."}}, 3),
}


def measure(game, batches):
    """Boards a second for a run and for the walk alone, and the run's peak memory in MB."""
    shard._WORK_TO_SEARCH = 0  # as a night's run would, once
    with tempfile.TemporaryDirectory() as folder:
        out, times = Path(folder, "run"), []
        for count in (BATCH_SIZE, BATCH_SIZE, (1 + batches) * BATCH_SIZE):
            shutil.rmtree(out, ignore_errors=True)
            config = game | {
                "boards": {"dice": "new", "seed": 1, "count": count, **game.get("boards", {})},
                "output": {"shard_size": count, **game.get("output", {})},
            }
            times.append(seconds(bogglelab.run, config, out=out, workers=1, progress=False))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        stored = pq.read_table(out / "boards", columns=["score"])["score"].to_numpy()

    [variant] = load_run_config(config).variants
    walk, boards = Solver(variant.rules, "walk"), Roller(variant.source, 1).boards(0, 500)
    if not np.array_equal(walk.score(boards).score, stored[:500]):
        sys.exit("The walk disagrees with the run.")
    # The difference between a long run and a short one leaves out start-up.
    return batches * BATCH_SIZE / (times[2] - times[1]), 500 / seconds(walk.score, boards), peak


def in_new_process(game, batches):
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(measure, game, batches).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="Of the number of boards.")
    arguments = parser.parse_args()
    games = [(game, max(1, round(batches * arguments.scale))) for game, batches in GAMES.values()]
    rounds = [[in_new_process(*game) for game in games] for _ in range(arguments.rounds)]
    rates, walks, peaks = np.transpose(rounds)

    print(f"{processor()}. Medians of {arguments.rounds} rounds.")
    heading("With", "Boards/s", "Share of the plain game", "Times the walk", "Peak memory")
    for name, rate, walk, peak in zip(GAMES, rates, walks, peaks, strict=True):
        ratios = f"{np.median(rate / rates[0]):.2f}", f"{np.median(rate / walk):.0f}×"
        row(name, f"{np.median(rate):,.0f}", *ratios, f"{max(peak):.0f} MB")


if __name__ == "__main__":
    with one_core():
        main()
