"""Statistics of every finished board, whether or not its row was kept."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from bogglelab.analysis.metric_choice import Given, Metric, own_metrics
from bogglelab.analysis.passes import with_progress
from bogglelab.analysis.run_variants import RunOrFrame, RunVariant, open_variants
from bogglelab.analysis.variant_data import LENGTHS, VariantData
from bogglelab.errors import InputError, error_context
from bogglelab.results.estimates import Distribution, share, student
from bogglelab.values import MAX_INT64, whole_number

if TYPE_CHECKING:
    import pandas as pd  # the command has no use for it, and is quicker without

QUANTILES = (0.01, 0.05, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99, 0.999)


def summary(
    run: RunOrFrame, *, at_least: int | None = None, metrics: Given = None
) -> "pd.DataFrame":
    """Exact statistics of every finished board of a run or a DataFrame, one row per variant.

    The columns `X_low` and `X_high` hold the 95% interval of each estimate `X`. Each metric of the
    config has a column for its mean, as has each in `metrics`, such as
    `{"dud": "word_count < 30"}`. With `at_least`, `at_least_share` is the share of boards that
    score that much or more.
    """
    import pandas as pd

    with error_context("at_least"):
        score = None if at_least is None else whole_number(at_least, 0, MAX_INT64)
    variants = open_variants(run)
    own = measured(variants, metrics)
    if not (own or variants[0].summarised):
        raise InputError('The DataFrame has no numbers named "score" or "word_count".')
    return pd.DataFrame([summary_row(data, score, own) for data in variants])


def histogram(run: RunOrFrame, column: str = "score") -> "pd.DataFrame":
    """Count the `boards` that have each value of a numeric column, in a run or a DataFrame.

    The counts are exact, and cover every finished board. Values that no board has are left out.
    """
    import pandas as pd

    if column == "boards":
        raise InputError('A histogram puts its counts in "boards". Rename that column first.')
    frames = []
    for data in open_variants(run):
        found = data.distribution(column)
        frames.append(pd.DataFrame({**data.labels, column: found.values, "boards": found.counts}))
    return pd.concat(frames, ignore_index=True)


def measured(variants: Sequence[VariantData], given: Given) -> list[Metric]:
    """Choose the user's metrics, and measure them in every outcome."""
    metrics = own_metrics(variants, given)
    for data in with_progress(variants, "Measuring the variants"):
        data.measure(metrics)
    return metrics


def summary_json(
    data: RunVariant, at_least: int | None = None, metrics: Sequence[Metric] = ()
) -> dict[str, Any]:
    by_length = {LENGTHS[column]: mean for column, mean in data.by_length.items()}
    document = {
        "variant": data.name,
        "swept": dict(data.entry.settings.swept),
        "settings": data.description,
        "boards": data.boards,
        "boards_planned": data.planned,
        **{column: _column_json(data.distribution(column)) for column in data.summarised},
        "by_length": {length: mean.value for length, mean in by_length.items()},
        "by_length_ci95": {length: mean.ci95 for length, mean in by_length.items()},
        "best": [board.to_json() for board in data.tally.best],
    }
    if at_least is not None:
        hits = data.distribution("score").at_least(at_least)
        rate, *ci95 = share(hits, data.boards)
        document["at_least"] = {"score": at_least, "boards": hits, "share": rate, "ci95": ci95}
    if metrics:
        means = {metric: data.mean(metric) for metric in metrics}
        document["metrics"] = {
            m.name: {"mean": mean.value, "ci95": mean.ci95, "boards": data.moments(m).count}
            for m, mean in means.items()
        }
    return document


def summary_row(
    data: VariantData, at_least: int | None, metrics: Sequence[Metric]
) -> dict[str, Any]:
    """The summary as a table has it. The user's metrics come first."""
    row: dict[str, Any] = {}
    for column in data.summarised:
        found = data.distribution(column)
        row |= student(found.moments).columns(f"{column}_mean")
        row |= {f"{column}_std": found.std, f"{column}_min": found.min, f"{column}_max": found.max}
        for level in QUANTILES:
            row |= found.quantile(level).columns(f"{column}_p{100 * level:g}")
    for column, mean in data.by_length.items():
        row |= mean.columns(f"{column}_mean")
    if at_least is not None:
        hits = data.distribution("score").at_least(at_least)
        row |= {"at_least_boards": hits, **share(hits, data.boards).columns("at_least_share")}
    first = {"variant": None, **data.labels, "boards": data.boards}
    for metric in metrics:
        if metric.name in row:
            raise InputError(f"A summary has a column {metric.name}. Rename that metric.")
        first |= data.mean(metric).columns(metric.name)
    return first | row | data.particulars


def _column_json(found: Distribution) -> dict[str, Any]:
    mean = student(found.moments)
    quantiles = {str(level): found.quantile(level) for level in QUANTILES}
    return {
        "mean": mean.value,
        "ci95": mean.ci95,
        "std": found.std,
        "min": found.min,
        "max": found.max,
        "quantiles": {level: quantile.value for level, quantile in quantiles.items()},
        "quantiles_ci95": {level: quantile.ci95 for level, quantile in quantiles.items()},
    }
