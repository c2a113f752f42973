"""How often races, precisions and gates are right, by simulation. Nothing is timed.

    python benchmarks/decisions.py [TRIALS]

Each trial draws boards, with replacement, from one real run, so that run's own means are exactly
the truth. The product's own code plans the looks and makes every decision.
"""

import logging
import sys
import tempfile
from functools import partial

import numpy as np
from joblib import Parallel, delayed
from measuring import heading, row

import bogglelab
from bogglelab.analysis.compare import CompareResult, compare_with
from bogglelab.analysis.looks import take_look
from bogglelab.analysis.variant_data import VariantData
from bogglelab.results.expressions import Expression
from bogglelab.results.metrics import Metric
from bogglelab.results.moments import Moments
from bogglelab.results.stopping_rule import StoppingRule
from bogglelab.runner.races import after_look, open_race

POPULATION = 1_000_000
COLUMNS = ["score", "word_count", "longest_length"]
VARIANTS = {
    "new": {},
    "classic": {"boards.dice": "classic"},
    "one face": {"boards.dice.HLNNRZ": "HLNNRX"},
    "up to 10": {"rules.max_length": 10},
}
DUD, RARE, SKEWED = "word_count < 30", "score >= 1000", "score ** 3"
TWENTY = [
    *("score", "word_count", "longest_length", "score / word_count", SKEWED),
    *(f"word_count < {n}" for n in (5, 10, 30, 60, 120)),
    *(f"score >= {n}" for n in (200, 500, 1000, 1400, 1800)),
    *(f"longest_length >= {n}" for n in (7, 8, 9, 10, 11)),
]


class Population:
    """The same boards under each of `VARIANTS`."""

    def __init__(self):
        config = {"boards": {"count": POPULATION, "seed": 1}, "variants": VARIANTS}
        with tempfile.TemporaryDirectory() as folder:
            rows = bogglelab.load(bogglelab.run(config, out=folder, progress=False))
        parts = [rows[rows["variant"] == name] for name in VARIANTS]
        self.columns = {
            c: np.concatenate([p[c].to_numpy(np.int16) for p in parts]) for c in COLUMNS
        }

    def values(self, variant, metric):
        first = list(VARIANTS).index(variant) * POPULATION
        return metric.values(lambda c: self.columns[c][first : first + POPULATION], POPULATION)

    def draw(self, random, variants, boards, pairing):
        """Choose each variant's rows. With "dealt", a coin deals out each board's results."""
        kinds = np.array([list(VARIANTS).index(name) for name in variants])[:, None]
        if pairing == "dealt":  # so their means are exactly equal, and they still differ by board
            kinds = kinds[:, 0][random.integers(len(variants), size=(len(variants), boards))]
        lines = len(variants) if pairing == "unpaired" else 1
        return kinds * POPULATION + random.integers(POPULATION, size=(lines, boards))


class Drawn(VariantData):
    """A simulated variant, which like a run's has a tally of each metric."""

    columns = COLUMNS
    cells = board_keys = scored_boards = summary_extras = None  # no decision reads these

    def __init__(self, population, index, rows, pairing):
        super().__init__()
        self.index, self.label, self.boards = index, str(index), len(rows)
        self.spans, self.draws = [range(len(rows))], {index if pairing == "unpaired" else None}
        self._population, self._rows, self._read = population, rows, {}

    def numbers(self, columns, boards):
        for name in set(columns) - set(self._read):
            self._read[name] = self._population.columns[name][self._rows].astype(np.int64)
        return {name: self._read[name][boards.start : boards.stop] for name in columns}

    def tallied_moments(self, metric):
        numbers = self.numbers(metric.expression.columns, self.spans[0])
        return Moments.of(metric.values(numbers.__getitem__, self.boards))

    def _count_repeats(self):
        return 1.0


def metric_of(text, better=None):
    return Metric(text, Expression.parse(text), better)


def race(population, random, rule, variants, pairing, ceiling):
    """Play out one run with a stopping rule. Return its last state, and its last variants."""
    state, counts = open_race(rule, [ceiling] * len(variants), [0] * len(variants), None)
    rows = np.zeros((len(variants), 0), np.int64)
    while not state.is_over:
        more = population.draw(random, variants, max(counts) - rows.shape[1], pairing)
        rows = np.concatenate([rows, more], axis=1)
        running = [
            Drawn(population, n, rows[n, : counts[n]], pairing) for n in sorted(state.contenders)
        ]
        state, counts = after_look(
            state, counts, take_look(rule, running, len(variants), state.looks)
        )
    return state, running


def best_trial(population, random, text, variants, pairing, true_means):
    """Say whether a race ruled out a best variant, named a wrong winner, or the right one."""
    rule = StoppingRule(metric_of(text, "higher"))
    state, _ = race(population, random, rule, variants, pairing, ceiling=160_000)
    best = {n for n, mean in enumerate(true_means) if mean == max(true_means)}
    is_right = state.is_decided and best == set(state.contenders)
    return not best <= set(state.contenders), state.is_decided and not is_right, is_right


def precise_trial(population, random, text, precision, truth):
    """Say whether the summary's interval holds the truth, and the mean is as near as asked."""
    rule = StoppingRule(metric_of(text), precision)
    state, (data,) = race(population, random, rule, ["new"], "unpaired", ceiling=10**12)
    mean = data.mean(rule.metric)
    assert state.is_decided
    return (
        mean.low <= truth <= mean.high,
        abs(mean.value - truth) <= precision * mean.value,
        data.boards,
    )


def gate_trial(population, random, texts, variants, pairing, boards):
    rows = population.draw(random, variants, boards, pairing)
    baseline, *others = (Drawn(population, n, own, pairing) for n, own in enumerate(rows))
    metrics = [metric_of(text, "lower" if "<" in text else "higher") for text in texts]
    return [bool(CompareResult(compare_with(baseline, others, metrics)).regressions)]


def mean_of_trials(trial, trials):
    def some(seed, count):
        logging.disable(logging.WARNING)
        random = np.random.default_rng(seed)
        return [trial(random=random) for _ in range(count)]

    counts = enumerate(map(len, np.array_split(range(trials), 4)))
    parts = Parallel(n_jobs=-1)(delayed(some)(seed, count) for seed, count in counts)
    return np.mean([result for part in parts for result in part], axis=0)


def print_races(population, trials):
    cases = [
        ("2 equal", "score", ["new"] * 2, "unpaired"),
        ("2 equal", SKEWED, ["new"] * 2, "unpaired"),
        ("2 equal", RARE, ["new", "classic"], "dealt"),
        ("2 equal", "score", ["new", "up to 10"], "dealt"),
        ("4 equal", SKEWED, ["new", "classic", "one face", "up to 10"], "dealt"),
        ("new and classic dice", RARE, ["classic", "new"], "paired"),
        (
            "new and classic dice, and one face changed",
            "score",
            ["classic", "one face", "new"],
            "paired",
        ),
        ("One face changed", "score", ["one face", "new"], "unpaired"),
    ]
    heading(
        "Race of up to 160,000 boards",
        "Metric",
        "Paired",
        "A best is ruled out",
        "Wrong winner",
        "Right winner",
    )
    for name, text, variants, pairing in cases:
        means = [
            0 if pairing == "dealt" else population.values(v, metric_of(text)).mean()
            for v in variants
        ]
        trial = partial(
            best_trial, population, text=text, variants=variants, pairing=pairing, true_means=means
        )
        shares = (f"{share:.1%}" for share in mean_of_trials(trial, trials))
        row(name, f"`{text}`", "no" if pairing == "unpaired" else "yes", *shares)


def print_precisions(population, trials):
    """Ask for just what some look can give, so that chance decides whether it stops there."""
    cases = [("score", 20_000), (SKEWED, 20_000), (DUD, 20_000), (RARE, 160_000), (RARE, 640_000)]
    heading("Metric", "Precision", "The interval covers", "As near as asked", "Mean boards")
    for text, boards in cases:
        values = population.values("new", metric_of(text))
        truth = values.mean()
        precision = float(f"{2.2414 * values.std() / truth / boards**0.5:.3g}")
        trial = partial(precise_trial, population, text=text, precision=precision, truth=truth)
        covered, near, boards = mean_of_trials(trial, trials)
        row(f"`{text}`", f"{100 * precision:g}%", f"{covered:.1%}", f"{near:.1%}", f"{boards:,.0f}")


def print_gates(population, trials):
    cases = [
        ("2 equal", ["score"], ["new"] * 2, "unpaired"),
        ("2 equal", [SKEWED], ["new", "classic"], "dealt"),
        ("2 equal", [RARE], ["new", "classic"], "dealt"),
        ("2 equal", TWENTY, ["new"] * 2, "unpaired"),
        ("3 equal", TWENTY, ["new", "classic", "one face"], "dealt"),
        ("classic against new dice", [DUD], ["new", "classic"], "unpaired"),
        ("One face changed", [DUD], ["new", "one face"], "paired"),
        ("One face changed", TWENTY, ["new", "one face"], "paired"),
    ]
    heading("Gate on 10,000 boards", "Metrics", "Paired", "It fails")
    for name, texts, variants, pairing in cases:
        trial = partial(
            gate_trial, population, texts=texts, variants=variants, pairing=pairing, boards=10_000
        )
        (failed,) = mean_of_trials(trial, trials)
        metrics = f"`{texts[0]}`" if len(texts) == 1 else len(texts)
        row(name, metrics, "no" if pairing == "unpaired" else "yes", f"{failed:.1%}")


def main():
    trials = int(sys.argv[1]) if sys.argv[1:] else 1000
    population = Population()
    print(f"{trials:,} trials of each.")
    print_races(population, trials)
    print_precisions(population, trials)
    print_gates(population, trials)


if __name__ == "__main__":
    main()
