"""Summaries and comparisons, as text for people."""

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from bogglelab.analysis.measured_boards import LENGTHS, MeasuredBoards
from bogglelab.analysis.run_variants import RunVariant
from bogglelab.analysis.summary import Summary
from bogglelab.analysis.variant_data import VariantData
from bogglelab.messages import counted, escape_control_characters
from bogglelab.render import figures
from bogglelab.render.names import and_joined, comparison_method, coverage, marked, metric_noun
from bogglelab.render.terminal import bold, paragraphs, text_table
from bogglelab.results.distribution import Distribution
from bogglelab.results.metrics import STANDARD, Metric

if TYPE_CHECKING:
    from bogglelab.analysis.compare import CompareResult, Comparison

_QUANTILES = {"5%": 0.05, "25%": 0.25, "median": 0.5, "75%": 0.75, "95%": 0.95, "99.9%": 0.999}


def summary_text(summary: Summary) -> str:
    """Give each variant's statistics, and then an overview if there are several."""
    variants, metrics, blocks = summary.variants, summary.metrics, []
    for data in variants:
        blocks.append(_heading(data, coverage(data)))
        if data.boards and summary.by is not None:
            blocks.append(_groups(data, summary))
        elif data.boards:
            blocks += [_statistics(data), _other_columns(data), _by_length(data)]
            blocks += [_extremes(data, summary), _metrics(data, metrics)]
            if summary.percentiles:
                blocks.append(_percentiles(data, metrics))
    if any(data.boards for data in variants):
        if len(variants) > 1 and summary.by is None:
            blocks += [_overview(variants), *(_ranking(variants, metric) for metric in metrics)]
        blocks.append("Intervals in brackets and after ± are 95%.")
    return paragraphs(blocks)


def comparison_text(result: "CompareResult") -> str:
    """Give each baseline's means, and then each variant's differences from them."""
    metrics, blocks = result.comparisons[0].metrics, []
    for baseline, comparisons in groupby(result.comparisons, key=lambda each: each.baseline):
        blocks.append(_baseline(baseline, metrics))
        for comparison in comparisons:
            name = marked(comparison.variant.label, comparison.variant)
            title = f"{bold(escape_control_characters(name))}: {comparison_method(comparison)}"
            changes = "\n".join(escape_control_characters(str(each)) for each in comparison.changes)
            blocks += [f"{title}\n{changes or 'the same settings'}", _differences(comparison)]
    if any(metric.is_share for metric in metrics):
        blocks.append("A difference of shares is in percentage points.")
    return paragraphs(blocks)


def gate_text(result: "CompareResult") -> str:
    """Name what is clearly worse than the baseline and by how much, or say that nothing is."""
    lines = []
    for comparison, metric in result.regressions:
        value, interval = figures.value_and_interval(
            comparison.difference(metric), is_share=metric.is_share, signed=True
        )
        if metric.is_share:
            value = value.removesuffix("%") + " percentage points"
        lines.append(
            f"Worse: {comparison.variant.label} differs from {comparison.baseline.label} "
            f"by {value} on {metric.name} ({interval}), where {metric.better} is better."
        )
    if lines:
        return "\n".join(lines)
    names = and_joined(metric.name for metric in result.judged)
    baselines = {each.baseline.label for each in result.comparisons}
    if len(baselines) > 1:
        return f"No variant is clearly worse than its namesake on {names}."
    return f"Nothing is clearly worse than {baselines.pop()} on {names}."


def _baseline(data: VariantData, metrics: Sequence[Metric]) -> str:
    means = []
    for metric in metrics:
        if metric.is_share:
            value, interval = figures.value_and_interval(data.mean(metric), is_share=True)
            means.append(f"{metric_noun(metric)} {value} ({interval})")
        else:
            means.append(f"mean {metric_noun(metric)} {figures.plus_minus(data.mean(metric))}")
    heading = _heading(data, f"the baseline, {coverage(data)}")
    return f"{heading}\n{escape_control_characters(', '.join(means))}"


def _heading(data: VariantData, detail: str) -> str:
    title = bold(escape_control_characters(data.label))
    return f"{title}: {detail}\n{escape_control_characters(data.description)}"


def _overview(variants: Sequence[VariantData]) -> str:
    """A line for each variant. It comes last, where a terminal leaves it in view."""
    rows = []
    for data in variants:
        means = (data.mean(column) for column in STANDARD)
        cells = (show(mean) for mean in means for show in (figures.value_of, figures.margin_of))
        rows.append([marked(data.label, data), data.boards, *cells])
    return text_table(["variant", "boards", "mean score", "", "mean words", ""], rows)


def _ranking(variants: Sequence[VariantData], metric: Metric) -> str:
    """List the variants from the best or the highest, but last any that a race ruled out."""
    known = [data for data in variants if data.moments(metric).count]
    if not known:
        return ""
    known.sort(key=lambda data: data.moments(metric).mean, reverse=metric.better != "lower")
    known.sort(key=lambda data: data.is_ruled_out_on(metric))
    rows = [[marked(data.label, data), *_mean_cells(data, metric)] for data in known]
    return text_table(["variant", metric.name, ""], rows)


def _groups(data: VariantData, summary: Summary) -> str:
    """A line for each value of the column that the boards are grouped by."""
    spread = _with_percentiles(data, summary.metrics) if summary.percentiles else []
    headers = [str(summary.by), "boards", "mean score", "", "mean words", ""]
    headers += [cell for metric in summary.metrics for cell in (metric.name, "")]
    headers += [f"median {metric.name}" for metric in spread]
    if summary.at_least is not None:
        headers += [f"{summary.at_least:,} or more", ""]
    rows = []
    for group in summary.groups[data]:
        row: list[object] = ["(empty)" if group.value is None else str(group.value), group.boards]
        for column in STANDARD:
            row += figures.value_and_margin(group.distribution(column).mean)
        row += [cell for metric in summary.metrics for cell in _mean_cells(group, metric)]
        row += [
            figures.significant(group.distribution(each).quantile(0.5).value) for each in spread
        ]
        if summary.at_least is not None:
            percent, interval = figures.percentage(group.reaching(summary.at_least)[1])
            row += [percent, _bracketed(interval)]
        rows.append(row)
    return text_table(headers, rows)


def _with_percentiles(data: VariantData, metrics: Sequence[Metric]) -> list[Metric]:
    """List the weighted tags' columns, and the metrics that are more than 0 or 1."""
    return [*map(Metric.of_column, data.averaged), *(m for m in metrics if not m.is_share)]


def _percentiles(data: VariantData, metrics: Sequence[Metric]) -> str:
    rows = []
    for metric in _with_percentiles(data, metrics):
        found = data.distribution(metric)
        quantiles = (found.quantile(level).value for level in _QUANTILES.values())
        values = [found.std, found.min, *quantiles, found.max]
        rows.append([metric.name, *map(figures.significant, values)])
    return text_table(["", "std", "min", *_QUANTILES, "max"], rows) if rows else ""


def _mean_cells(data: MeasuredBoards, metric: Metric) -> tuple[str, str]:
    value, interval = figures.value_and_interval(data.mean(metric), is_share=metric.is_share)
    return value, _bracketed(interval)


def _metrics(data: VariantData, metrics: Sequence[Metric]) -> str:
    rows = []
    for metric in metrics:
        left_out = data.moments(metric).left_out
        remark = f"leaving out {counted(left_out, 'board')} where it has no value"
        definition = f"{metric.definition}, {remark}" if left_out else str(metric.definition)
        rows.append([metric.name, *_mean_cells(data, metric), definition])
    return text_table(["metric", "mean", "", "of"], rows) if rows else ""


def _statistics(data: VariantData) -> str:
    columns = [_column(data.distribution(column)) for column in STANDARD]
    rows = [[name, *(cell for column in columns for cell in column[name])] for name in columns[0]]
    return text_table(["", *(cell for name in STANDARD.values() for cell in (name, ""))], rows)


def _other_columns(data: VariantData) -> str:
    """A line for each tag's columns, and for each that the config asked for."""
    rows = []
    for name in (name for name in data.summarised if name not in STANDARD):
        cells = _column(data.distribution(name))
        rows.append([name, *cells["mean"], *(cells[key][0] for key in ("min", "median", "max"))])
    for name in data.averaged:
        mean, interval = figures.value_and_interval(data.mean(name), is_share=False)
        rows.append([name, mean, _bracketed(interval), "", "", ""])
    return text_table(["column", "mean", "", "min", "median", "max"], rows) if rows else ""


def _column(found: Distribution) -> dict[str, tuple[str, str]]:
    """Each statistic, with its interval if it has one."""
    mean, interval = figures.value_and_interval(found.mean, is_share=False)
    quantiles = {name: found.quantile(level) for name, level in _QUANTILES.items()}
    return {
        "mean": (mean, _bracketed(interval)),
        "std": (figures.number(found.std, 2), ""),
        "min": (figures.number(found.min), ""),
        **{
            name: (figures.number(quantile.value), _bracketed(figures.bounds(quantile)))
            for name, quantile in quantiles.items()
        },
        "max": (figures.number(found.max), ""),
    }


def _bracketed(interval: str) -> str:
    return "" if interval in ("", figures.UNKNOWN) else f"({interval})"


def _by_length(data: VariantData) -> str:
    rows = [
        (f"{LENGTHS[column]} letters", figures.value_of(mean), figures.margin_of(mean))
        for column, mean in data.by_length.items()
        if mean.value
    ]
    return text_table(["length", "words", ""], rows) if rows else "No board has a word."


def _extremes(data: VariantData, summary: Summary) -> str:
    lines = []
    if isinstance(data, RunVariant):
        best = data.tally.best[0]
        totals = f"{counted(best.score, 'point')}, {counted(best.word_count, 'word')}"
        board = f"{best.board} with bonuses {best.bonuses}" if best.bonuses else best.board
        lines.append(f"Best: {board} ({totals}, board_id {best.board_id})")
    if summary.at_least is not None:
        hits, reaching = data.reaching(summary.at_least)
        percent, interval = figures.percentage(reaching)
        line = f"Scoring {summary.at_least:,} or more: {counted(hits, 'board')}, "
        line += f"{percent} ({interval})"
        if 0 < reaching.value < figures.RARE:
            line += f", about {figures.odds(reaching.value)}"
        elif not hits:
            line += f", rarer than {figures.odds(reaching.high)}"
        lines.append(line)
    return "\n".join(lines)


def _differences(comparison: "Comparison") -> str:
    rows = [
        (
            metric_noun(metric),
            *figures.value_and_interval(
                comparison.difference(metric), is_share=metric.is_share, signed=True
            ),
            figures.effect(comparison.effect_size(metric)),
        )
        for metric in comparison.metrics
    ]
    return text_table(["", "difference", "95% interval", "effect size"], rows)
