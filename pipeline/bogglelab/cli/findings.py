"""Summaries and comparisons, as text for people."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bogglelab.analysis import figures
from bogglelab.analysis.estimates import Distribution, share, student
from bogglelab.analysis.metrics import STANDARD, Metric
from bogglelab.analysis.outcome import LENGTHS, Outcome
from bogglelab.analysis.runs import StoredOutcome
from bogglelab.cli.output import harmless, styled, table
from bogglelab.wording import counted

if TYPE_CHECKING:
    from bogglelab.analysis.comparing import Comparison

_QUANTILES = {"5%": 0.05, "25%": 0.25, "median": 0.5, "75%": 0.75, "95%": 0.95, "99.9%": 0.999}


def summary_text(
    outcomes: Sequence[StoredOutcome], at_least: int | None, metrics: Sequence[Metric]
) -> str:
    blocks = []
    for outcome in outcomes:
        blocks.append(_heading(outcome, outcome.coverage))
        if outcome.boards:
            blocks += [_statistics(outcome), _other_columns(outcome), _by_length(outcome)]
            blocks += [_extremes(outcome, at_least), _metrics(outcome, metrics)]
    if any(outcome.boards for outcome in outcomes):
        if len(outcomes) > 1:
            blocks += [_overview(outcomes), *(_ranking(outcomes, metric) for metric in metrics)]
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
    blocks = [f"{_heading(baseline, f'the baseline, {baseline.coverage}')}\n{harmless(means)}"]
    for comparison in comparisons:
        title = styled(harmless(comparison.variant.label), bold=True)
        changes = "\n".join(harmless(str(change)) for change in comparison.changes)
        blocks.append(f"{title}: {comparison.method}\n{changes or 'the same settings'}")
        blocks.append(_differences(comparison))
    if any(metric.is_share for metric in metrics):
        blocks.append("A difference of shares is in percentage points.")
    return "\n\n".join(blocks)


def _heading(outcome: Outcome, detail: str) -> str:
    title = styled(harmless(outcome.label), bold=True)
    return f"{title}: {detail}\n{harmless(outcome.description)}"


def _overview(outcomes: Sequence[Outcome]) -> str:
    """A line for each variant. It comes last, where a terminal leaves it in view."""
    rows = []
    for outcome in outcomes:
        means = (outcome.mean(column) for column in STANDARD)
        cells = (show(mean) for mean in means for show in (figures.value_of, figures.margin_of))
        rows.append([outcome.label, outcome.boards, *cells])
    return table(["variant", "boards", "mean score", "", "mean words", ""], rows)


def _ranking(outcomes: Sequence[Outcome], metric: Metric) -> str:
    known = [outcome for outcome in outcomes if outcome.moments(metric).count]
    known.sort(key=lambda outcome: -outcome.moments(metric).mean)
    rows = [[outcome.label, *_mean_cells(outcome, metric)] for outcome in known]
    return table(["variant", metric.name, ""], rows)


def _mean_cells(outcome: Outcome, metric: Metric) -> tuple[str, str]:
    value, interval = figures.reading(outcome.mean(metric), is_share=metric.is_share)
    return value, _bracketed(interval)


def _metrics(outcome: Outcome, metrics: Sequence[Metric]) -> str:
    rows = []
    for metric in metrics:
        left_out = outcome.moments(metric).left_out
        remark = f"leaving out {counted(left_out, 'board')} where it has no value"
        definition = f"{metric.expression}, {remark}" if left_out else str(metric.expression)
        rows.append([metric.name, *_mean_cells(outcome, metric), definition])
    return table(["metric", "mean", "", "of"], rows) if rows else ""


def _statistics(outcome: Outcome) -> str:
    columns = [_column(outcome.distribution(column)) for column in STANDARD]
    rows = [[name, *(cell for column in columns for cell in column[name])] for name in columns[0]]
    return table(["", *(cell for name in STANDARD.values() for cell in (name, ""))], rows)


def _other_columns(outcome: Outcome) -> str:
    """A line for each tag's columns, and for each that the config asked for."""
    rows = []
    for name in (name for name in outcome.summarised if name not in STANDARD):
        cells = _column(outcome.distribution(name))
        rows.append([name, *cells["mean"], *(cells[key][0] for key in ("min", "median", "max"))])
    return table(["column", "mean", "", "min", "median", "max"], rows) if rows else ""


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


def _by_length(outcome: Outcome) -> str:
    rows = [
        (f"{LENGTHS[column]} letters", figures.value_of(mean), figures.margin_of(mean))
        for column, mean in outcome.by_length.items()
        if mean.value
    ]
    return table(["length", "words", ""], rows) if rows else "No board has a word."


def _extremes(outcome: StoredOutcome, at_least: int | None) -> str:
    best = outcome.tally.best[0]
    totals = f"{counted(best.score, 'point')}, {counted(best.word_count, 'word')}"
    board = f"{best.board} with bonuses {best.bonuses}" if best.bonuses else best.board
    lines = [f"Best: {board} ({totals}, board_id {best.board_id})"]
    if at_least is not None:
        hits = outcome.distribution("score").at_least(at_least)
        rate = share(hits, outcome.boards)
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
    return table(["", "difference", "95% interval", "effect size"], rows)
