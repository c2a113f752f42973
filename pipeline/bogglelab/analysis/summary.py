"""`summary`: statistics of every finished board, kept or not."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from bogglelab.analysis.measured_boards import LENGTHS, MeasuredBoards
from bogglelab.analysis.metric_choice import own_metrics
from bogglelab.analysis.run_variants import RunOrFrame, RunVariant, open_variants
from bogglelab.analysis.variant_data import VariantData
from bogglelab.errors import InputError, error_context
from bogglelab.progress import with_progress
from bogglelab.results.distribution import QUANTILES, Distribution
from bogglelab.results.metrics import GivenMetrics, Metric
from bogglelab.values import MAX_INT64, plain_text, whole_number

if TYPE_CHECKING:
    from bogglelab.analysis.groups import Group


@dataclass(frozen=True)
class Summary:
    """The statistics of each variant, or of each group in it, with what else the user asked for."""

    variants: Sequence[VariantData]
    metrics: Sequence[Metric]
    at_least: int | None
    percentiles: bool  # whether metrics and weighted tags have them too
    by: str | None
    groups: "Mapping[VariantData, Sequence[Group]]"  # if there is a column to group by

    def rows(self) -> list[dict[str, object]]:
        return [self._row(data, group) for data, group in self._records()]

    def to_json(self) -> list[dict[str, object]]:
        records = self._records()
        return [self._document(d, group) for d, group in records if isinstance(d, RunVariant)]

    def _records(self) -> "Iterator[tuple[VariantData, Group | None]]":
        for data in self.variants:
            for group in self.groups.get(data, [None]):
                yield data, group

    def _row(self, data: VariantData, group: "Group | None") -> dict[str, object]:
        part: MeasuredBoards = group or data
        row: dict[str, object] = {}
        for column in data.summarised:
            found = part.distribution(column)
            row |= found.mean.to_columns(f"{column}_mean") | _spread_columns(column, found)
        for column in data.averaged:
            row |= part.mean(column).to_columns(f"{column}_mean")
            if self.percentiles:
                row |= _spread_columns(column, part.distribution(column))
        for column, mean in part.by_length.items():
            row |= mean.to_columns(f"{column}_mean")
        if self.at_least is not None:
            row["at_least_boards"], share = part.reaching(self.at_least)
            row |= share.to_columns("at_least_share")
        row |= data.summary_extras
        if group and "best_board" in row:
            row["best_board"] = group.best[0]["board"] if group.best else None

        figures: dict[str, object] = {"boards": part.boards}
        for metric in self.metrics:
            own: dict[str, object] = {**part.mean(metric).to_columns(metric.name)}
            if self.percentiles:
                own |= _spread_columns(metric.name, part.distribution(metric))
            if clashes := [name for name in own if name in row or name in figures]:
                raise InputError(f"A summary has a column {clashes[0]}. Rename that metric.")
            figures |= own
        labels: dict[str, object] = {"variant": None, **data.labels}
        if group and self.by:
            if self.by in row or (self.by in figures and self.by not in data.metrics):
                raise InputError(f"--by: a summary has its own column {self.by}. Use --json.")
            labels[self.by] = figures[self.by] = group.value
        return labels | figures | row

    def _document(self, data: RunVariant, group: "Group | None") -> dict[str, object]:
        part: MeasuredBoards = group or data
        by_length = {LENGTHS[column]: mean for column, mean in part.by_length.items()}
        document: dict[str, object] = {"variant": data.name}
        if group:
            document["by"] = {self.by: group.value}
        document |= {
            "swept": dict(data.entry.settings.swept),
            "settings": data.description,
            "boards": part.boards,
            "boards_planned": data.planned,
            **{column: _column_json(part.distribution(column)) for column in data.summarised},
            **{column: self._mean_json(part, column) for column in data.averaged},
            "by_length": {length: mean.value for length, mean in by_length.items()},
            "by_length_ci95": {length: mean.ci95 for length, mean in by_length.items()},
            "best": group.best if group else [board.to_json() for board in data.tally.best],
        }
        if data.stopped_early is not None:
            document["stopped_early"] = data.stopped_early
        if self.at_least is not None:
            hits, share = part.reaching(self.at_least)
            document["at_least"] = {
                "score": self.at_least,
                "boards": hits,
                **share.to_json("share"),
            }
        if self.metrics:
            document["metrics"] = {
                metric.name: self._mean_json(part, metric) | {"boards": part.moments(metric).count}
                for metric in self.metrics
            }
        return document

    def _mean_json(self, part: MeasuredBoards, measured: Metric | str) -> dict[str, Any]:
        mean = part.mean(measured).to_json("mean")
        return _column_json(part.distribution(measured)) | mean if self.percentiles else mean


def summarise(
    run: RunOrFrame,
    at_least: object = None,
    given: GivenMetrics = None,
    *,
    by: object = None,
    percentiles: bool = False,
) -> Summary:
    """Measure every variant of a run or a table, or each of its groups by a column's values."""
    with error_context("at_least"):
        score = None if at_least is None else whole_number(at_least, 0, MAX_INT64)
    with error_context("--by"):
        column = None if by is None else plain_text(by)
    variants = open_variants(run)
    metrics = own_metrics(variants, given, needs_rows=percentiles or column is not None)
    if column is not None:
        _require_unchanged(column, variants[0], metrics)
    if not (metrics or variants[0].summarised):
        raise InputError('The DataFrame has no numbers named "score" or "word_count".')
    if percentiles and (metrics or variants[0].averaged):
        variants[0].require_rows_of(metrics, "--percentiles")
    groups = {}
    for data in with_progress(variants, "Measuring the variants"):
        if column is None:
            data.measure(metrics)
            continue
        from bogglelab.analysis.groups import Grouping  # which imports pandas

        groups[data] = Grouping(data, column).groups
        means = [*data.averaged, *(name for name in LENGTHS if name in data.columns)]
        for group in groups[data]:
            group.measure([*metrics, *map(Metric.of_column, means)])
    return Summary(variants, metrics, score, percentiles, column, groups)


def _require_unchanged(column: str, data: VariantData, metrics: Sequence[Metric]) -> None:
    """Refuse to group by one of the run's metrics if it has been given another meaning."""
    stored = data.metrics.get(column)
    if stored and any(m.name == column and m.expression != stored.expression for m in metrics):
        raise InputError(
            f"--by {column} would use the run's own {column}, which --metric changes. "
            "Give the new one another name."
        )


def _spread_columns(name: str, found: Distribution) -> dict[str, object]:
    row: dict[str, object] = {
        f"{name}_std": found.std,
        f"{name}_min": found.min,
        f"{name}_max": found.max,
    }
    for level in QUANTILES:
        row |= found.quantile(level).to_columns(f"{name}_p{100 * level:g}")
    return row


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
