"""The CPU time and memory of `prove`, and what a second worker gains.

    python benchmarks/proofs.py ENABLE2K_FILE [--rounds 3] [--beside COMMAND COMMAND]

It proves all of 3×3, and a sample of 3×4. `--beside` takes two shell commands that do the same with
another prover, to be timed in the same rounds.
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from measuring import COMMAND, bogglelab, cost_of, heading, processor, row

SMALL = ("--rows", 3, "--cols", 3, "--at-least", 500)
LARGE = ("--rows", 3, "--cols", 4, "--at-least", 1500)


def spread(values, digits=1):
    low, middle, high = min(values), statistics.median(values), max(values)
    return f"{middle:,.{digits}f} ({low:,.{digits}f}–{high:,.{digits}f})"


def sample_of_large(prove, parts, workers):
    """Return what one part of the proof costs, and the CPU time of the whole at that rate."""
    with tempfile.TemporaryDirectory() as out:
        cost = cost_of(*prove, *LARGE, "--out", out, "--part", f"0/{parts}", "--workers", workers)
        status = json.loads(bogglelab("status", out, "--json"))
    return cost, status["cpu_seconds"] / status["share_done"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("words", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--parts", type=int, default=60, help="the sample is one of so many")
    parser.add_argument("--beside", nargs=2, default=[])
    options = parser.parse_args()
    print(processor())
    prove = [*COMMAND, "prove", "--dictionary", options.words]
    cost_of(*prove, "--rows", 2, "--cols", 2)  # compiles

    small, alone, paired, whole, others = [], [], [], [], [[] for _ in options.beside]
    for _ in range(options.rounds):
        small.append(cost_of(*prove, *SMALL, "--workers", 1))
        cost, seconds = sample_of_large(prove, options.parts, workers=1)
        alone.append(cost)
        whole.append(seconds)
        paired.append(sample_of_large(prove, options.parts, workers=2)[0])
        for command, costs in zip(options.beside, others, strict=True):
            costs.append(cost_of("sh", "-c", command))

    heading("With start-up", "CPU seconds", "Peak MB")
    named = {"All of 3×3": small, f"One part in {options.parts} of 3×4": alone}
    named |= dict(zip(["The other's 3×3", "The other's 3×4"], others, strict=False))
    for name, costs in named.items():
        peak = max(cost.megabytes for cost in costs)
        row(name, spread([cost.cpu_seconds for cost in costs]), f"{peak:,.0f}")
    gains = [one.seconds / two.seconds for one, two in zip(alone, paired, strict=True)]
    print(f"\nAll of 3×4 at that rate: {spread(whole, 0)} CPU seconds.")
    print(f"Two workers against one on that sample, with start-up: {spread(gains, 2)}.")


if __name__ == "__main__":
    main()
