"""Summaries and comparisons, as text for people."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bogglelab.analysis.metric_choice import STANDARD, Metric
from bogglelab.analysis.run_variants import RunVariant
from bogglelab.analysis.variant_data import LENGTHS, VariantData
from bogglelab.cli.output import escape_control_characters, styled, text_table
from bogglelab.messages import counted
from bogglelab.render import figures
from bogglelab.results.estimates import Distribution, share, student

if TYPE_CHECKING:
    from bogglelab.analysis.compare import Comparison

_QUANTILES = {"5%": 0.05, "25%": 0.25, "median": 0.5, "75%": 0.75, "95%": 0.95, "99.9%": 0.999}


def summary_text(
    variants: Sequence[RunVariant], at_least: int | None, metrics: Sequence[Metric]
) -> str:
    blocks = []
    for data in variants:
        blocks.append(_heading(data, data.coverage))
        if data.boards:
            blocks += [_statistics(data), _other_columns(data), _by_length(data)]
            blocks += [_extremes(data, at_least), _metrics(data, metrics)]
    if any(data.boards for data in variants):
        if len(variants) > 1:
            blocks += [_overview(variants), *(_ranking(variants, metric) for metric in metrics)]
        blocks.append("Intervals in brackets and after ± are 95%.")
    return "\n\n".join(filter(None, blocks))


def comparison_text(comparisons: "Sequence[Comparison]") -> str:
    baseline, metrics = comparisons[0].baseline, comparisons[0].metrics
    means = ", ".join(
        "{} {} ({})".format(m.noun, *figures.reading(baseline.mean(m), is_share=True))
        if m.is_share
        else f"mean {m.noun} {figures.plus_minus(baseline.mean(m))}"
        for m in metrics
    )
    blocks = [
        f"{_heading(baseline, f'the baseline, {baseline.coverage}')}\n{escape_control_characters(means)}"
    ]
    for comparison in comparisons:
        title = styled(escape_control_characters(comparison.variant.label), bold=True)
        changes = "\n".join(escape_control_characters(str(change)) for change in comparison.changes)
        blocks.append(f"{title}: {comparison.method}\n{changes or 'the same settings'}")
        blocks.append(_differences(comparison))
    if any(metric.is_share for metric in metrics):
        blocks.append("A difference of shares is in percentage points.")
    return "\n\n".join(blocks)


def _heading(data: VariantData, detail: str) -> str:
    title = styled(escape_control_characters(data.label), bold=True)
    return f"{title}: {detail}\n{escape_control_characters(data.description)}"


def _overview(variants: Sequence[VariantData]) -> str:
    """A line for each variant. It comes last, where a terminal leaves it in view."""
    rows = []
    for data in variants:
        means = (data.mean(column) for column in STANDARD)
        cells = (show(mean) for mean in means for show in (figures.value_of, figures.margin_of))
        rows.append([data.label, data.boards, *cells])
    return text_table(["variant", "boards", "mean score", "", "mean words", ""], rows)


def _ranking(variants: Sequence[VariantData], metric: Metric) -> str:
    known = [data for data in variants if data.moments(metric).count]
    known.sort(key=lambda data: -data.moments(metric).mean)
    rows = [[data.label, *_mean_cells(data, metric)] for data in known]
    return text_table(["variant", metric.name, ""], rows)


def _mean_cells(data: VariantData, metric: Metric) -> tuple[str, str]:
    value, interval = figures.reading(data.mean(metric), is_share=metric.is_share)
    return value, _bracketed(interval)


def _metrics(data: VariantData, metrics: Sequence[Metric]) -> str:
    rows = []
    for metric in metrics:
        left_out = data.moments(metric).left_out
        remark = f"leaving out {counted(left_out, 'board')} where it has no value"
        definition = f"{metric.expression}, {remark}" if left_out else str(metric.expression)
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
    return text_table(["column", "mean", "", "min", "median", "max"], rows) if rows else ""


def _column(found: Distribution) -> dict[str, tuple[str, str]]:
    """Each statistic, with its interval if it has one."""
    mean, interval = figures.reading(student(found.moments), is_share=False)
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


def _extremes(data: RunVariant, at_least: int | None) -> str:
    best = data.tally.best[0]
    totals = f"{counted(best.score, 'point')}, {counted(best.word_count, 'word')}"
    board = f"{best.board} with bonuses {best.bonuses}" if best.bonuses else best.board
    lines = [f"Best: {board} ({totals}, board_id {best.board_id})"]
    if at_least is not None:
        hits = data.distribution("score").at_least(at_least)
        rate = share(hits, data.boards)
        line = f"Scoring {at_least:,} or more: {counted(hits, 'board')}, "
        line += "{} ({})".format(*figures.percentage(rate))
        if 0 < rate.value < figures.RARE:
            line += f", about {figures.odds(rate.value)}"
        elif not hits:
            line += f", rarer than {figures.odds(rate.high)}"
        lines.append(line)
    return "\n".join(lines)


def _differences(comparison: "Comparison") -> str:
    rows = [
        (
            metric.noun,
            *figures.reading(comparison.difference(metric), is_share=metric.is_share, signed=True),
            figures.effect(comparison.effect_size(metric)),
        )
        for metric in comparison.metrics
    ]
    return text_table(["", "difference", "95% interval", "effect size"], rows)
