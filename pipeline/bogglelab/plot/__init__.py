"""Plots of a run or a DataFrame. Each draws on `ax`, or on a new figure, and returns the axes."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import TYPE_CHECKING

from matplotlib.axes import Axes

from bogglelab.analysis.compare import compare_variants
from bogglelab.analysis.letter_values import PRESENCE, measure_letters
from bogglelab.analysis.metric_choice import Given, one_metric
from bogglelab.analysis.run_variants import RunOrFrame, open_variants
from bogglelab.analysis.variant_data import VariantData, variant_named, with_boards
from bogglelab.errors import InputError
from bogglelab.game.topology import CELL_CLASSES
from bogglelab.plot import intervals, overlays, style, sweeps
from bogglelab.plot.dice_faces import faces

if TYPE_CHECKING:
    import pandas as pd

__all__ = [
    "differences",
    "distribution",
    "faces",
    "letter_positions",
    "letter_values",
    "metric",
    "tail",
    "words_by_length",
]

Names = str | Sequence[str] | None


def metric(
    run: RunOrFrame,
    metric: str = "score",
    *,
    metrics: Given = None,
    variants: Names = None,
    ax: Axes | None = None,
) -> Axes:
    """Each variant's mean of a metric: as ranked dots, or for a sweep as a line or a grid.

    `metric` is a metric's name, a column, or an expression such as "word_count < 30".
    """
    outcomes = _chosen(run, variants)
    chosen = one_metric(outcomes, metric, metrics)
    for outcome in outcomes:
        outcome.measure([chosen])
    ax = sweeps.draw_metric(style.axes(ax, sweeps.height_of(outcomes)), outcomes, chosen)
    if sweeps.kind_of(outcomes) != "dots":
        ax.set_title(style.label(chosen.title), loc="left", fontsize=11, parse_math=False)
    return style.caption(ax, outcomes)


def distribution(
    run: RunOrFrame, column: str = "score", *, variants: Names = None, ax: Axes | None = None
) -> Axes:
    """The histogram of any numeric column, with variants overlaid."""
    return _overlay(overlays.draw_distribution, _chosen(run, variants), ax, column)


def tail(
    run: RunOrFrame,
    column: str = "score",
    *,
    variants: Names = None,
    rarity: "pd.DataFrame | None" = None,
    ax: Axes | None = None,
) -> Axes:
    """The share of boards that reach each value, on a log scale, with its 95% band.

    `rarity` is a curve from `bogglelab.rarity`, which carries the tail on past the run's boards.
    """
    outcomes = _chosen(run, variants)
    if rarity is None:
        return _overlay(overlays.draw_tail, outcomes, ax, column)
    _check_curve(rarity, column)
    game = f"{rarity.attrs.get('boards')}; {rarity.attrs.get('rules')}"
    alike = [outcome for outcome in outcomes if outcome.description == game]
    colour = style.colour_of(alike[0]) if alike else style.INK
    note = "dashed: estimated by rarity" + f" for {game}" * (not alike and "rules" in rarity.attrs)
    ax = _overlay(overlays.draw_tail, outcomes, ax, column, note=note)
    return overlays.draw_rarity(ax, rarity, colour)


def words_by_length(run: RunOrFrame, *, variants: Names = None, ax: Axes | None = None) -> Axes:
    """The mean number of words of each length on a board, with 95% intervals."""
    outcomes = _chosen(run, variants)
    if not outcomes[0].by_length:
        raise InputError("The DataFrame has none of the columns words_1 to words_10_plus.")
    return _overlay(overlays.draw_lengths, outcomes, ax)


def differences(
    *runs: RunOrFrame,
    metric: str = "score",
    metrics: Given = None,
    baseline: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """What `compare` finds: each mean of a metric less the baseline's, with its 95% interval."""
    outcomes = open_variants(*runs)
    chosen = [one_metric(outcomes, metric, metrics)] if outcomes else []
    comparisons = compare_variants(outcomes, baseline, chosen)
    ax = style.axes(ax, intervals.differences_height(comparisons))
    return style.caption(intervals.draw_differences(ax, comparisons, chosen[0]), outcomes)


def letter_values(run: RunOrFrame, *, variant: str | None = None, ax: Axes | None = None) -> Axes:
    """The mean score of boards with and without each tile, from a sample of rows."""
    return _letters(run, variant, PRESENCE, ax)


def letter_positions(
    run: RunOrFrame, *, variant: str | None = None, ax: Axes | None = None
) -> Axes:
    """The mean score with each tile in a corner, on an edge or inside, from a sample of rows."""
    return _letters(run, variant, CELL_CLASSES, ax)


def _chosen(run: RunOrFrame, variants: Names) -> list[VariantData]:
    outcomes = open_variants(run)
    if variants:
        names = [variants] if isinstance(variants, str) else variants
        outcomes = [variant_named(outcomes, name) for name in dict.fromkeys(names)]
    return with_boards(outcomes)


def _overlay(
    draw: Callable[..., Axes],
    outcomes: list[VariantData],
    ax: Axes | None,
    *columns: str,
    note: str = "",
) -> Axes:
    for column, outcome in product(columns, outcomes):
        if not outcome.distribution(column).boards:  # before a figure is opened
            raise InputError(f"The column {column} is empty in {outcome.label}.")
    colours = {outcome: style.colour_of(outcome) for outcome in outcomes}
    ax = draw(style.axes(ax, variants=len(outcomes)), colours, *columns)
    if outcomes[0].name is not None:
        style.variant_legend(ax, outcomes)
    return style.caption(ax, outcomes, note=note)


def _letters(run: RunOrFrame, variant: str | None, cases: Sequence[str], ax: Axes | None) -> Axes:
    values = measure_letters(variant_named(open_variants(run), variant))
    ax = intervals.draw_letters(style.axes(ax, intervals.letters_height(values)), values, cases)
    return style.caption(ax, [values.data], values.coverage)


def _check_curve(curve: "pd.DataFrame", column: str) -> None:
    needed = {"value", "probability", "probability_low", "probability_high"}
    if not needed <= set(getattr(curve, "columns", ())):
        raise InputError('rarity is a curve, such as bogglelab.rarity("score >= 2500") returns.')
    if curve.attrs.get("column", column) != column or not curve.attrs.get("upwards", True):
        raise InputError(f'The tail of {column} needs the rarity of "{column} >= …".')
