"""The solver and the whole job on one core, as ratios to baseline.cc on the same boards.

    python benchmarks/speed.py [--rounds 3]

Each round times everything in turn, so that a busy spell slows both sides of a ratio.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
from measuring import bogglelab, heading, one_core, processor, row, seconds

from bogglelab.config.run_config import load_run_config
from bogglelab.generate.roller import Roller
from bogglelab.solver.limits import BATCH_SIZE
from bogglelab.solver.sieve.path_format import available_simd, chosen_simd
from bogglelab.solver.solver import Solver

# The source of boards, and how many more the long run has than the short.
WORKLOADS = {
    "4×4 `new` dice": ('dice = "new"', 6_000_000),
    "4×4 uniform letters": ('letters = "uniform"', 10_000_000),
    "5×5 `master` dice": ('dice = "master"', 2_000_000),
}
SHORT_RUN = 1_000_000


def sample(config):
    [variant] = load_run_config(config).variants
    return variant.rules, Roller(variant.source, variant.seed).boards(0, BATCH_SIZE)


def time_solver(config):
    """Print what the baseline prints: the totals, and the best rate of three passes."""
    rules, boards = sample(config)
    solver, word_boards = Solver(rules), np.zeros(len(rules.words), np.int64)
    solver.prepare(boards)
    solver.search_for_trie(boards.shape)  # which is kept, so the whole job uses it too
    scores = solver.score(boards)
    best = min(seconds(solver.score, boards, word_boards=word_boards) for _ in range(3))
    totals = {"words": int(scores.word_count.sum()), "score": int(scores.score.sum())}
    print(json.dumps({"boards": len(boards), **totals, "boards_per_second": len(boards) / best}))


def measured(command, environment=None):
    printed = subprocess.check_output(command, env=os.environ | (environment or {}))
    totals = json.loads(printed)
    return totals.pop("boards_per_second"), totals


def baseline_command(config):
    rules, boards = sample(config)
    words, texts = config.with_name("words.txt"), config.with_name("boards.txt")
    words.write_text(rules.words.text.lower())
    texts.write_text("\n".join("".join(t[0] for t in board.tiles).lower() for board in boards))
    return [config.with_name("baseline"), words, texts, str(rules.min_length)]


def job_rate(config, more, environment):
    def run(count):
        options = ["--out", config.with_name("run"), "--workers", 1, "--count", count]
        shutil.rmtree(config.with_name("run"), ignore_errors=True)
        return seconds(bogglelab, "run", config, *options, **environment)

    run(1000)  # compiles, if need be
    return more / (run(SHORT_RUN + more) - run(SHORT_RUN))


def vector_paths(workload):
    """The default path and, for the first workload, the others."""
    paths = {chosen_simd(): {}}
    if workload == next(iter(WORKLOADS)):
        others = [simd for simd in reversed(available_simd()) if simd not in paths]
        paths |= {simd: {"BOGGLELAB_SIMD": simd} for simd in others}
        paths["portable, generic CPU"] = {"NUMBA_CPU_NAME": "generic", "BOGGLELAB_SIMD": "portable"}
    return paths


def compare(workload, config, rounds):
    source, more = WORKLOADS[workload]
    config.write_text(f"[boards]\n{source}\nseed = 1\ncount = 1\n")
    baseline, paths = baseline_command(config), vector_paths(workload)
    rates = {path: [] for path in paths}
    for _ in range(rounds):
        baseline_rate, expected = measured(baseline)
        for path, environment in paths.items():
            solver_rate, totals = measured(
                [sys.executable, __file__, "--solve", config], environment
            )
            if totals != expected:
                sys.exit(
                    f"{workload}, {path}: the totals {totals} are not the baseline's {expected}"
                )
            rates[path].append((baseline_rate, solver_rate, job_rate(config, more, environment)))
    for path, triples in rates.items():
        base, solver, job = np.array(triples).T
        row(workload, path, f"{median(base):,.0f}", *figures(solver, base), *figures(job, base))


def figures(rates, baseline_rates):
    ratios = rates / baseline_rates
    spread = f"({ratios.min():.1f}–{ratios.max():.1f})"
    return f"{round(median(rates), -3):,.0f}", f"**{median(ratios):.1f}×** {spread}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--solve", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.solve:
        time_solver(arguments.solve)
        return
    print(f"{processor()}. Boards a second; medians of {arguments.rounds} rounds.")
    with tempfile.TemporaryDirectory() as folder, one_core():
        source, flags = (
            Path(__file__).with_name("baseline.cc"),
            ["-std=c++20", "-O3", "-march=native"],
        )
        compiler = os.environ.get("CXX", "c++")
        subprocess.run([compiler, *flags, source, "-o", Path(folder, "baseline")], check=True)
        heading("Workload", "Vectors", "Baseline", "Solver", "Ratio", "Whole job", "Ratio")
        for workload in WORKLOADS:
            compare(workload, Path(folder, "workload.toml"), arguments.rounds)
    print("\nEvery total of words and points agreed with the baseline's.")


if __name__ == "__main__":
    main()
