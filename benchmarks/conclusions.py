"""How often the report's conclusions, and `compare`'s intervals, are right. Nothing is timed.

    python benchmarks/conclusions.py [TRIALS]

Each trial draws boards, with replacement, from one real run. So that run's own means are exactly
the truth, and two draws from one variant are exactly equal variants.
"""

import logging
import sys
import tempfile

import numpy as np
import pandas as pd
from measuring import heading, row

import bogglelab
from bogglelab.analysis.compare import compare_with
from bogglelab.analysis.run_variants import open_variants
from bogglelab.html_report.rankings import Ranking
from bogglelab.results.metrics import STANDARD, Metric

POPULATION = 500_000
COLUMNS = list(STANDARD)
VARIANTS = {
    "any": {},
    "up to 4": {"rules.max_length": 4},
    "up to 9": {"rules.max_length": 9},
    "up to 10": {"rules.max_length": 10},
    "up to 11": {"rules.max_length": 11},
    "us, 7+": {"rules.min_length": 7, "rules.dictionary": "us"},
    "yawl, 7+": {"rules.min_length": 7},
}
RATIO = "score / word_count"


class Population:
    """The scores and word counts of the same boards under each of `VARIANTS`."""

    def __init__(self):
        config = {
            "boards": {"count": POPULATION, "seed": 1},
            "rules": {"dictionary": "yawl"},
            "variants": VARIANTS,
        }
        with tempfile.TemporaryDirectory() as folder:
            run = bogglelab.run(config, out=folder, workers=1, progress=False)
            rows = bogglelab.load(run, columns=["variant", *COLUMNS])
        self._values = {name: part[COLUMNS].to_numpy() for name, part in rows.groupby("variant")}
        self._random = np.random.default_rng(1)

    def mean(self, variant, expression):
        return pd.DataFrame(self._values[variant], columns=COLUMNS).eval(expression).mean()

    def draw(self, variants, boards, copies=1):
        """Return a frame for each variant, of the same random boards: a seed's, or a log's."""
        chosen = np.tile(self._random.integers(POPULATION, size=boards), copies)
        seed = int(self._random.integers(2**62))
        frames = []
        for variant in variants:
            frame = pd.DataFrame(self._values[variant][chosen], columns=COLUMNS)
            if copies == 1:
                frame["board_id"] = np.arange(boards)
                frame.attrs["seed"] = seed
            else:
                frame["board"] = chosen
            frames.append(frame)
        return frames

    def swapped(self, variants, boards):
        """Return two paired frames with equal means: a coin deals each board's two results."""
        first, second = self.draw(variants, boards)
        heads = self._random.random((boards, 1)) < 0.5
        a, b = first[COLUMNS].to_numpy(), second[COLUMNS].to_numpy()
        first[COLUMNS], second[COLUMNS] = np.where(heads, a, b), np.where(heads, b, a)
        return [first, second]


def rankings(frames, expressions):
    """Rank the frames as the report ranks a run's variants."""
    variants = open_variants(*frames)
    metrics = [Metric.parse(text, COLUMNS, {}) for text in expressions]
    comparisons = compare_with(variants[0], variants[1:], metrics)
    return [Ranking(metric, variants, comparisons, len(metrics)) for metric in metrics]


def print_winners(population, trials):
    def seeds(count, boards=500):
        return [population.draw(["any"], boards)[0] for _ in range(count)]

    def names_a_winner(frames, expressions=COLUMNS):
        return any(not each.is_level and each.is_spread for each in rankings(frames, expressions))

    def rules_out_a_best():
        lengths = ["up to 4", "up to 9", "up to 10"]
        frames = [frame for _ in range(4) for frame in population.draw(lengths, 500)]
        (ranking,) = rankings(frames, ["score"])
        return not set(ranking.variants[2::3]) <= set(ranking.highest.contenders)

    three = ["word_count < 30", "score >= 900", RATIO]
    twins = ["up to 4", "any"]
    cases = {
        "2 seeds, one metric": lambda: names_a_winner(seeds(2), ["score"]),
        "2 paired variants": lambda: names_a_winner(population.swapped(twins, 500)),
        "3 seeds, two shares and a ratio": lambda: names_a_winner(seeds(3), three),
        "5 seeds": lambda: names_a_winner(seeds(5)),
        "4 seeds × 3 maximum lengths: one of the best is ruled out": rules_out_a_best,
    }
    heading("Equal variants of 500 boards", "Trials", "The report finds a difference")
    for name, trial in cases.items():
        row(name, trials, f"{np.mean([trial() for _ in range(trials)]):.1%}")


def print_coverage(population, trials):
    cases = [
        ("us, 7+", "yawl, 7+", RATIO, 300, 1),
        ("up to 4", "yawl, 7+", RATIO, 1000, 1),
        ("up to 11", "any", "score", 10_000, 1),
        ("up to 10", "any", "score", 3000, 1),
        ("up to 10", "any", "word_count", 10_000, 1),
        ("up to 9", "any", "score", 10_000, 1),
        ("us, 7+", "yawl, 7+", RATIO, 300, 20),
    ]
    heading("Baseline", "Variant", "Metric", "Boards", "Pairs that differ", "Trials", "Covered")
    for baseline, variant, expression, boards, copies in cases:
        truth = population.mean(variant, expression) - population.mean(baseline, expression)
        metric, covered, differing = Metric.parse(expression, COLUMNS, {}), [], []
        for _ in range(trials):
            a, b = open_variants(*population.draw([baseline, variant], boards, copies))
            (comparison,) = compare_with(a, [b], [metric])
            low, high = comparison.difference(metric).ci95
            covered.append(low <= truth <= high)
            differing.append(comparison.pairs[metric].linearised().nonzero)
        size = f"{boards:,}" if copies == 1 else f"{boards:,}, each {copies} times"
        figures = f"{np.mean(differing):,.1f}", trials, f"{np.mean(covered):.1%}"
        row(baseline, variant, f"`{expression}`", size, *figures)


def main():
    logging.disable(logging.WARNING)
    trials = int(sys.argv[1]) if sys.argv[1:] else 400
    population = Population()
    print_winners(population, trials)
    print_coverage(population, trials)


if __name__ == "__main__":
    main()
