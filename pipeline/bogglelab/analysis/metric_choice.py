"""Chooses the metrics of an answer, and checks that every variant can give them."""

import logging
from collections.abc import Mapping, Sequence

from bogglelab.analysis.variant_data import VariantData
from bogglelab.errors import InputError, error_context
from bogglelab.results.columns import every_column
from bogglelab.results.metrics import (
    STANDARD,
    GivenMetrics,
    Metric,
    MetricChange,
    check_names,
    columns_of,
    define_metrics,
    parse_change,
    parse_changes,
    require_stored,
)

log = logging.getLogger(__name__)


def standard_metrics(variants: Sequence[VariantData]) -> list[Metric]:
    """Return the score and the word count, unless a DataFrame lacks them."""
    shared = [name for name in STANDARD if all(name in data.columns for data in variants)]
    return [Metric.of_column(name) for name in shared]


def own_metrics(
    variants: Sequence[VariantData],
    given: GivenMetrics = None,
    *,
    for_gate: bool = False,
    needs_rows: bool = False,
) -> list[Metric]:
    """Return the metrics of the runs' configs, and then those given, which replace namesakes.

    One that cannot be answered is refused if it was given, or if a gate is to judge it. Otherwise
    it is left out with a warning. With `needs_rows`, a tally is no answer.
    """
    changes = _given_changes(variants, given)
    defined = _defined(variants, changes)
    _require_one_meaning(list(defined), variants, changes)
    asked = [change.name for change in changes]
    columns = {name: Metric.of_column(name) for name in asked if name not in (*defined, *STANDARD)}
    metrics = []
    for name, metric in (defined | columns).items():
        try:
            require_answerable(metric, variants, needs_rows=needs_rows)
        except InputError as refusal:
            if name in asked or (for_gate and metric.better):
                raise
            log.warning("%s So it is left out.", refusal)
        else:
            metrics.append(metric)
    return metrics


def one_metric(variants: Sequence[VariantData], text: str, given: GivenMetrics = None) -> Metric:
    """Parse a column or one metric, which may name those given or those of the runs' configs."""
    if all(text in data.columns for data in variants):  # whose name may be no expression
        return Metric.of_column(text)
    changes, numeric = _given_changes(variants, given), _numeric(variants)
    defined = _defined(variants, changes)
    with error_context("metric"):
        metric = Metric.parse(text, numeric, defined)
    changes.append(parse_change(text, numeric, defined))
    _require_one_meaning([metric.name], variants, changes)
    require_answerable(metric, variants)
    return metric


def require_answerable(
    metric: Metric, variants: Sequence[VariantData], *, needs_rows: bool = False
) -> None:
    """Refuse a metric unless each variant has tallied it, or has the rows to compute it."""
    for data in variants:
        if needs_rows:
            require_stored(metric, data.columns)
        if data.tallied_moments(metric) is None:
            with error_context(f"The metric {metric.name}, on {data.run}"):
                metric.expression.check_columns(data.columns)
            data.require_no_keep(f"The metric {metric.name}")


def _configured(variants: Sequence[VariantData]) -> list[MetricChange]:
    """List the runs' metrics. Those of one run may lack a `better` that another's have."""
    runs = {data.run: data.metrics for data in variants}
    metrics = (metric for each in runs.values() for metric in each.values())
    return [MetricChange(metric.name, metric.definition, metric.better) for metric in metrics]


def _defined(variants: Sequence[VariantData], changes: Sequence[MetricChange]) -> dict[str, Metric]:
    metrics, numeric = define_metrics([*_configured(variants), *changes]), _numeric(variants)
    for change in (change for change in changes if change.value):
        with error_context(
            f"metrics.{change.name}" if metrics[change.name].has_own_name else "metric"
        ):
            metrics[change.name].check_columns(numeric, metrics)
    return metrics


def _require_one_meaning(
    names: list[str], variants: Sequence[VariantData], changes: Sequence[MetricChange]
) -> None:
    """Refuse a metric, or one that it uses, if two runs differ on it and no change settles that."""
    defined = define_metrics([*_configured(variants), *changes])
    for name in names:
        if name not in defined:
            continue
        names += [used for used in defined[name].definition.columns if used not in names]
        stored = {data.run: data.metrics[name] for data in variants if name in data.metrics}
        values = {metric.definition: run for run, metric in stored.items()}
        if len(values) > 1 and not any(c.name == name and c.value for c in changes):
            (first, first_run), (second, second_run), *_ = values.items()
            raise InputError(
                f"The metric {name} is `{first}` in {first_run}, but `{second}` in {second_run}. "
                f'Say which to use for both, as in --metric "{name}={first}".'
            )
        ways = {metric.better: run for run, metric in stored.items() if metric.better}
        if len(ways) > 1 and not any(c.name == name and c.better for c in changes):
            raise InputError(
                f"For {name}, lower is better in {ways['lower']}, but higher in {ways['higher']}. "
                f"Change one with `bogglelab run RUN --set metrics.{name}.better=lower`."
            )


def _numeric(variants: Sequence[VariantData]) -> list[str]:
    """List the stored numeric columns, and any that a run tallied a metric over."""
    stored = [name for data in variants for name in data.columns]
    tallied = [name for data in variants for name in columns_of(data.metrics.values())]
    return list(dict.fromkeys(stored + tallied))


def _given_changes(variants: Sequence[VariantData], given: GivenMetrics) -> list[MetricChange]:
    numeric, configured = _numeric(variants), {change.name for change in _configured(variants)}
    changes = parse_changes(given, numeric, configured)
    is_dict = isinstance(given, Mapping)
    named = [c.name for c in changes if is_dict or (c.value and c.name != c.value.written)]
    taken = {*every_column(), *(name for data in variants for name in data.labels)}
    check_names(named, numeric, taken)
    return changes
