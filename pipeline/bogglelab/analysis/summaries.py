"""Statistics of every finished board, whether or not its row was kept."""

from typing import TYPE_CHECKING, Any

from bogglelab.analysis.estimates import Distribution, share
from bogglelab.analysis.outcome import METRICS, Outcome, Run, open_run, outcomes_of
from bogglelab.results.columns import LENGTH_COLUMNS
from bogglelab.settings.values import MAX_INT64, about, whole

if TYPE_CHECKING:
    import pandas as pd  # the command has no use for it, and is quicker without

QUANTILES = (0.01, 0.05, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99, 0.999)


def summary(run: Run, *, at_least: int | None = None) -> "pd.DataFrame":
    """Exact statistics of every finished board, one row per variant.

    The columns `X_low` and `X_high` hold the 95% interval of each estimate `X`. With `at_least`,
    `at_least_share` is the share of boards that score that much or more.
    """
    import pandas as pd

    with about("at_least"):
        score = None if at_least is None else whole(at_least, 0, MAX_INT64)
    return pd.DataFrame([_row(outcome, score) for outcome in outcomes_of(open_run(run))])


def histogram(run: Run, column: str = "score") -> "pd.DataFrame":
    """How many `boards` have each value of `score`, `word_count` or `longest_length`.

    The counts are exact, and cover every finished board. Values that no board has are left out.
    """
    import pandas as pd

    frames = []
    for outcome in outcomes_of(open_run(run)):
        found = outcome.distribution(column)
        counts = {column: found.values, "boards": found.counts}
        frames.append(pd.DataFrame(_labels(outcome) | counts))
    return pd.concat(frames, ignore_index=True)


def summary_json(outcome: Outcome, at_least: int | None = None) -> dict[str, Any]:
    by_length = outcome.by_length
    document = {
        "variant": outcome.entry.name,
        "swept": outcome.entry.settings.swept,
        "settings": outcome.description,
        "boards": outcome.boards,
        "boards_planned": outcome.entry.count,
        **{metric: _metric_json(outcome.distribution(metric)) for metric in METRICS},
        "by_length": {length: mean.value for length, mean in by_length.items()},
        "by_length_ci95": {length: mean.ci95 for length, mean in by_length.items()},
        "best": [board.to_json() for board in outcome.tally.best],
    }
    if at_least is not None:
        hits = outcome.distribution("score").at_least(at_least)
        rate, *ci95 = share(hits, outcome.boards)
        document["at_least"] = {"score": at_least, "boards": hits, "share": rate, "ci95": ci95}
    return document


def _metric_json(found: Distribution) -> dict[str, Any]:
    mean = found.moments.estimate()
    quantiles = {str(level): found.quantile(level) for level in QUANTILES}
    return {
        "mean": mean.value,
        "ci95": mean.ci95,
        "std": found.moments.std,
        "min": found.min,
        "max": found.max,
        "quantiles": {level: quantile.value for level, quantile in quantiles.items()},
        "quantiles_ci95": {level: quantile.ci95 for level, quantile in quantiles.items()},
    }


def _row(outcome: Outcome, at_least: int | None) -> dict[str, Any]:
    row = {"variant": None, **_labels(outcome), "boards": outcome.boards}
    for metric in METRICS:
        found = outcome.distribution(metric)
        row |= found.moments.estimate().columns(f"{metric}_mean")
        row[f"{metric}_std"] = found.moments.std
        row |= {f"{metric}_min": found.min, f"{metric}_max": found.max}
        for level in QUANTILES:
            row |= found.quantile(level).columns(f"{metric}_p{100 * level:g}")
    for column, mean in zip(LENGTH_COLUMNS, outcome.by_length.values(), strict=True):
        row |= mean.columns(f"{column}_mean")
    if at_least is not None:
        hits = outcome.distribution("score").at_least(at_least)
        row |= {"at_least_boards": hits, **share(hits, outcome.boards).columns("at_least_share")}
    best = outcome.tally.best
    return row | {
        "best_board": best[0].board if best else None,
        "boards_planned": outcome.entry.count,
        "settings": outcome.description,
    }


def _labels(outcome: Outcome) -> dict[str, Any]:
    names = outcome.folder.manifest.output.label_types
    return {name: outcome.entry.labels.get(name) for name in names}
