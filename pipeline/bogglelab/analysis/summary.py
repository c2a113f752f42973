"""`summary` and `histogram`: statistics of every finished board, kept or not."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from bogglelab.analysis.metric_choice import own_metrics
from bogglelab.analysis.run_variants import RunOrFrame, RunVariant, open_variants
from bogglelab.analysis.variant_data import LENGTHS, VariantData
from bogglelab.errors import InputError, error_context
from bogglelab.progress import with_progress
from bogglelab.results.distribution import Distribution
from bogglelab.results.estimates import Estimate
from bogglelab.results.metrics import GivenMetrics, Metric
from bogglelab.values import MAX_INT64, whole_number

if TYPE_CHECKING:
    import pandas as pd

QUANTILES = (0.01, 0.05, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99, 0.999)


@dataclass(frozen=True)
class Summary:
    """The statistics of each variant, with the user's metrics and any score to reach."""

    variants: Sequence[VariantData]
    metrics: Sequence[Metric]
    at_least: int | None

    def reaching(self, data: VariantData) -> tuple[int, Estimate]:
        """Count a variant's boards that score `at_least` or more, and estimate their share."""
        scores, least = data.distribution("score"), self.at_least or 0
        return scores.at_least(least), scores.share_at_least(least)

    def rows(self) -> list[dict[str, object]]:
        return [self._row(data) for data in self.variants]

    def to_json(self) -> list[dict[str, object]]:
        return [self._document(data) for data in self.variants if isinstance(data, RunVariant)]

    def _row(self, data: VariantData) -> dict[str, object]:
        row: dict[str, object] = {}
        for column in data.summarised:
            found = data.distribution(column)
            row |= found.mean.to_columns(f"{column}_mean")
            row[f"{column}_std"] = found.std
            row[f"{column}_min"], row[f"{column}_max"] = found.min, found.max
            for level in QUANTILES:
                row |= found.quantile(level).to_columns(f"{column}_p{100 * level:g}")
        for column in data.averaged:
            row |= data.mean(column).to_columns(f"{column}_mean")
        for column, mean in data.by_length.items():
            row |= mean.to_columns(f"{column}_mean")
        if self.at_least is not None:
            row["at_least_boards"], share = self.reaching(data)
            row |= share.to_columns("at_least_share")
        first: dict[str, object] = {"variant": None, **data.labels, "boards": data.boards}
        for metric in self.metrics:
            if metric.name in row:
                raise InputError(f"A summary has a column {metric.name}. Rename that metric.")
            first |= data.mean(metric).to_columns(metric.name)
        return first | row | data.summary_extras

    def _document(self, data: RunVariant) -> dict[str, object]:
        by_length = {LENGTHS[column]: mean for column, mean in data.by_length.items()}
        document: dict[str, object] = {
            "variant": data.name,
            "swept": dict(data.entry.settings.swept),
            "settings": data.description,
            "boards": data.boards,
            "boards_planned": data.planned,
            **{column: _column_json(data.distribution(column)) for column in data.summarised},
            **{column: data.mean(column).to_json("mean") for column in data.averaged},
            "by_length": {length: mean.value for length, mean in by_length.items()},
            "by_length_ci95": {length: mean.ci95 for length, mean in by_length.items()},
            "best": [board.to_json() for board in data.tally.best],
        }
        if self.at_least is not None:
            hits, share = self.reaching(data)
            document["at_least"] = {
                "score": self.at_least,
                "boards": hits,
                **share.to_json("share"),
            }
        if self.metrics:
            document["metrics"] = {
                metric.name: data.mean(metric).to_json("mean")
                | {"boards": data.moments(metric).count}
                for metric in self.metrics
            }
        return document


def summarise(run: RunOrFrame, at_least: object = None, given: GivenMetrics = None) -> Summary:
    """Measure every variant of a run or a table."""
    with error_context("at_least"):
        score = None if at_least is None else whole_number(at_least, 0, MAX_INT64)
    variants = open_variants(run)
    metrics = own_metrics(variants, given)
    if not (metrics or variants[0].summarised):
        raise InputError('The DataFrame has no numbers named "score" or "word_count".')
    for data in with_progress(variants, "Measuring the variants"):
        data.measure(metrics)
    return Summary(variants, metrics, score)


def count_values(run: RunOrFrame, column: str = "score") -> "pd.DataFrame":
    """Count the boards that have each value of a numeric column, in each variant."""
    import pandas as pd

    if column == "boards":
        raise InputError('A histogram puts its counts in "boards". Rename that column first.')
    frames = []
    for data in open_variants(run):
        found = data.distribution(column)
        frames.append(pd.DataFrame({**data.labels, column: found.values, "boards": found.counts}))
    return pd.concat(frames, ignore_index=True)


def _column_json(found: Distribution) -> dict[str, Any]:
    mean = found.mean
    quantiles = {str(level): found.quantile(level) for level in QUANTILES}
    return {
        **mean.to_json("mean"),
        "std": found.std,
        "min": found.min,
        "max": found.max,
        "quantiles": {level: quantile.value for level, quantile in quantiles.items()},
        "quantiles_ci95": {level: quantile.ci95 for level, quantile in quantiles.items()},
    }
