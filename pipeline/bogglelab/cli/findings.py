"""Summaries and comparisons, as text for people."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bogglelab.analysis import figures
from bogglelab.analysis.estimates import Distribution, share
from bogglelab.analysis.outcome import METRICS, Outcome
from bogglelab.cli.output import harmless, styled, table
from bogglelab.wording import counted

if TYPE_CHECKING:
    from bogglelab.analysis.comparing import Comparison

_QUANTILES = {"5%": 0.05, "25%": 0.25, "median": 0.5, "75%": 0.75, "95%": 0.95, "99.9%": 0.999}


def summary_text(outcomes: Sequence[Outcome], at_least: int | None) -> str:
    blocks = []
    for outcome in outcomes:
        blocks.append(_heading(outcome, outcome.coverage))
        if outcome.boards:
            blocks += [_statistics(outcome), _by_length(outcome), _extremes(outcome, at_least)]
    if any(outcome.boards for outcome in outcomes):
        if len(outcomes) > 1:
            blocks.append(_overview(outcomes))
        blocks.append("Intervals in brackets and after ± are 95%.")
    return "\n\n".join(blocks)


def comparison_text(comparisons: "Sequence[Comparison]") -> str:
    baseline = comparisons[0].baseline
    means = ", ".join(
        f"mean {name} {figures.plus_minus(baseline.mean(metric))}"
        for metric, name in METRICS.items()
    )
    blocks = [f"{_heading(baseline, f'the baseline, {baseline.coverage}')}\n{means}"]
    for comparison in comparisons:
        title = styled(harmless(comparison.variant.label), bold=True)
        changes = "\n".join(harmless(str(change)) for change in comparison.changes)
        blocks.append(f"{title}: {comparison.method}\n{changes or 'the same settings'}")
        blocks.append(_differences(comparison))
    return "\n\n".join(blocks)


def _heading(outcome: Outcome, detail: str) -> str:
    title = styled(harmless(outcome.label), bold=True)
    return f"{title}: {detail}\n{harmless(outcome.description)}"


def _overview(outcomes: Sequence[Outcome]) -> str:
    """A line for each variant. It comes last, where a terminal leaves it in view."""
    rows = []
    for outcome in outcomes:
        means = (outcome.mean(metric) for metric in METRICS)
        cells = (show(mean) for mean in means for show in (figures.value_of, figures.margin_of))
        rows.append([outcome.label, outcome.boards, *cells])
    return table(["variant", "boards", "mean score", "", "mean words", ""], rows)


def _statistics(outcome: Outcome) -> str:
    columns = [_column(outcome.distribution(metric)) for metric in METRICS]
    rows = [[name, *(cell for column in columns for cell in column[name])] for name in columns[0]]
    return table(["", *(cell for name in METRICS.values() for cell in (name, ""))], rows)


def _column(found: Distribution) -> dict[str, tuple[str, str]]:
    """Each statistic, with its interval if it has one."""
    mean = found.moments.estimate()
    quantiles = {name: found.quantile(level) for name, level in _QUANTILES.items()}
    return {
        "mean": (figures.value_of(mean), _bracketed(figures.interval(mean))),
        "std": (figures.number(found.moments.std, 2), ""),
        "min": (figures.number(found.min), ""),
        **{
            name: (figures.number(quantile.value), _bracketed(figures.bounds(quantile)))
            for name, quantile in quantiles.items()
        },
        "max": (figures.number(found.max), ""),
    }


def _bracketed(interval: str) -> str:
    return "" if interval == figures.UNKNOWN else f"({interval})"


def _by_length(outcome: Outcome) -> str:
    rows = [
        (f"{length} letters", figures.value_of(mean), figures.margin_of(mean))
        for length, mean in outcome.by_length.items()
        if mean.value
    ]
    return table(["length", "words", ""], rows) if rows else "No board has a word."


def _extremes(outcome: Outcome, at_least: int | None) -> str:
    best = outcome.tally.best[0]
    totals = f"{counted(best.score, 'point')}, {counted(best.word_count, 'word')}"
    lines = [f"Best: {best.board} ({totals}, board_id {best.board_id})"]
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
            METRICS[metric],
            figures.value_of(difference, signed=True),
            figures.interval(difference, signed=True),
            figures.effect(comparison.effect_size(metric)),
        )
        for metric, difference in comparison.differences.items()
    ]
    return table(["", "difference", "95% interval", "effect size"], rows)
