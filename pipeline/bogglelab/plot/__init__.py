"""Plots of a run or a DataFrame. Each draws on `ax`, or on a new figure, and returns the axes."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from typing import TYPE_CHECKING

from matplotlib.axes import Axes

from bogglelab.analysis.compare import compare_variants
from bogglelab.analysis.histograms import bin_count
from bogglelab.analysis.letter_values import PRESENCE, measure_letters
from bogglelab.analysis.metric_choice import one_metric
from bogglelab.analysis.run_variants import RunOrFrame, open_variants
from bogglelab.analysis.variant_data import VariantData, variant_named, with_boards
from bogglelab.errors import InputError
from bogglelab.game.topology import CELL_CLASSES
from bogglelab.plot import intervals, overlays, style, sweeps
from bogglelab.plot.dice_faces import faces
from bogglelab.readers.dataframes import ArrowData, is_table, to_pandas
from bogglelab.render.names import metric_title, sample_coverage
from bogglelab.results.metrics import GivenMetrics, Metric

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


def metric(
    run: RunOrFrame,
    metric: str = "score",
    *,
    metrics: GivenMetrics = None,
    variants: str | Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each variant's mean of a metric: as ranked dots, or for a sweep as a line or a grid.

    Args:
        run: A run folder, or a table of its rows.
        metric: A metric's name, a column, an expression, or `NAME=EXPRESSION`.
        metrics: Further metrics that `metric` may name, as `bogglelab.summary` takes them.
        variants: The names of the variants to draw. By default, all are drawn.
        ax: The axes to draw on. By default a new figure is opened.

    Returns:
        The axes.

    Example:
        >>> bogglelab.plot.metric("outputs/pilot", "word_count < 30").get_xlabel()
        'Boards with under 30 words'
    """
    chosen = _chosen(run, variants)
    measured = one_metric(chosen, metric, metrics)
    for data in chosen:
        data.measure([measured])
    ax = sweeps.draw_metric(style.axes(ax, sweeps.height_of(chosen)), chosen, measured)
    if sweeps.kind_of(chosen) != "dots":
        ax.set_title(style.label(metric_title(measured)), loc="left", fontsize=11, parse_math=False)
    return style.caption(ax, chosen)


def distribution(
    run: RunOrFrame,
    column: str = "score",
    *,
    variants: str | Sequence[str] | None = None,
    bins: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the histogram of a column, up to its 99.8th percentile, with the variants overlaid.

    Args:
        run: A run folder, or a table of its rows.
        column: Any numeric column, a metric's name, or an expression.
        variants: The names of the variants to draw. By default, all are drawn.
        bins: How many equal bins to use. By default, numbers that are not whole have 50.
        ax: The axes to draw on. By default a new figure is opened.

    Returns:
        The axes.

    Example:
        >>> bogglelab.plot.distribution("outputs/pilot", "word_count").get_xlabel()
        'Words on a board'
    """
    chosen = _chosen(run, variants)
    draw = partial(overlays.draw_distribution, bins=None if bins is None else bin_count(bins))
    return _overlay(draw, chosen, ax, one_metric(chosen, column))


def tail(
    run: RunOrFrame,
    column: str = "score",
    *,
    variants: str | Sequence[str] | None = None,
    rarity: "pd.DataFrame | ArrowData | None" = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the share of boards that reach each value, on a log scale, with its 95% band.

    Args:
        run: A run folder, or a table of its rows.
        column: Any numeric column, a metric's name, or an expression.
        variants: The names of the variants to draw. By default, all are drawn.
        rarity: A curve from `bogglelab.rarity`, which carries the tail on past the run's boards.
        ax: The axes to draw on. By default a new figure is opened.

    Returns:
        The axes.

    Example:
        >>> bogglelab.plot.tail("outputs/pilot", variants="dice=new").get_yscale()
        'log'
    """
    chosen = _chosen(run, variants)
    measured = one_metric(chosen, column)
    if rarity is None:
        return _overlay(overlays.draw_tail, chosen, ax, measured)
    curve = _checked_curve(rarity, measured.expression.text)
    game = f"{curve.attrs.get('boards')}; {curve.attrs.get('rules')}"
    same_game = [data for data in chosen if data.description == game]
    note = "dashed: estimated by rarity"
    if not same_game and "rules" in curve.attrs:
        note += f" for {game}"
    ax = _overlay(overlays.draw_tail, chosen, ax, measured, note=note)
    return overlays.draw_rarity(
        ax, curve, style.colour_of(same_game[0]) if same_game else style.INK
    )


def words_by_length(
    run: RunOrFrame, *, variants: str | Sequence[str] | None = None, ax: Axes | None = None
) -> Axes:
    """Draw the mean number of words of each length on a board, with 95% intervals.

    Args:
        run: A run folder, or a table of its rows.
        variants: The names of the variants to draw. By default, all are drawn.
        ax: The axes to draw on. By default a new figure is opened.

    Returns:
        The axes.

    Example:
        >>> bogglelab.plot.words_by_length("outputs/pilot").get_xlabel()
        'Letters in a word'
    """
    chosen = _chosen(run, variants)
    if not chosen[0].by_length:
        raise InputError("The DataFrame has none of the columns words_1 to words_10_plus.")
    return _overlay(overlays.draw_lengths, chosen, ax)


def differences(
    *runs: RunOrFrame,
    metric: str = "score",
    metrics: GivenMetrics = None,
    baseline: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw what `compare` finds: each variant's mean less the baseline's, with its 95% interval.

    Args:
        runs: One experiment, or several run folders or tables of rows.
        metric: A metric's name, a column, an expression, or `NAME=EXPRESSION`.
        metrics: Further metrics that `metric` may name, as `bogglelab.summary` takes them.
        baseline: The name of the variant or run to compare with. By default, it is the first.
        ax: The axes to draw on. By default a new figure is opened.

    Returns:
        The axes.

    Example:
        >>> bogglelab.plot.differences("outputs/pilot").get_xlabel()
        'Mean score, less that of dice=classic'
    """
    variants = open_variants(*runs)
    chosen = [one_metric(variants, metric, metrics)] if variants else []
    comparisons = compare_variants(variants, baseline, chosen)
    ax = style.axes(ax, intervals.differences_height(comparisons))
    return style.caption(intervals.draw_differences(ax, comparisons, chosen[0]), variants)


def letter_values(run: RunOrFrame, *, variant: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw the mean score of the boards with and without each tile, from a sample of rows.

    Args:
        run: A run folder, or a table of its rows.
        variant: The name of the variant to draw. An experiment needs one.
        ax: The axes to draw on. By default a new figure is opened.

    Returns:
        The axes.

    Example:
        >>> len(bogglelab.plot.letter_values("outputs/pilot", variant="dice=new").get_yticks())
        26
    """
    return _letters(run, variant, PRESENCE, ax)


def letter_positions(
    run: RunOrFrame, *, variant: str | None = None, ax: Axes | None = None
) -> Axes:
    """Draw the mean score with each tile in a corner, on an edge or inside, from a sample of rows.

    Args:
        run: A run folder, or a table of its rows.
        variant: The name of the variant to draw. An experiment needs one.
        ax: The axes to draw on. By default a new figure is opened.

    Returns:
        The axes.

    Example:
        >>> ax = bogglelab.plot.letter_positions("outputs/pilot", variant="dice=new")
        >>> [text.get_text() for text in ax.get_legend().get_texts()]
        ['in a corner', 'on an edge', 'inside']
    """
    return _letters(run, variant, CELL_CLASSES, ax)


def _chosen(run: RunOrFrame, names: str | Sequence[str] | None) -> list[VariantData]:
    variants = open_variants(run)
    if names:
        wanted = [names] if isinstance(names, str) else names
        variants = [variant_named(variants, name) for name in dict.fromkeys(wanted)]
    return with_boards(variants)


def _overlay(
    draw: Callable[..., Axes],
    variants: list[VariantData],
    ax: Axes | None,
    *metrics: Metric,
    note: str = "",
) -> Axes:
    for measured, data in product(metrics, variants):
        if not data.distribution(measured).boards:  # before a figure is opened
            raise InputError(f"The column {measured.name} is empty in {data.label}.")
    colours = {data: style.colour_of(data) for data in variants}
    ax = draw(style.axes(ax, variants=len(variants)), colours, *metrics)
    if variants[0].name is not None:
        style.variant_legend(ax, variants)
    return style.caption(ax, variants, note=note)


def _letters(run: RunOrFrame, variant: str | None, cases: Sequence[str], ax: Axes | None) -> Axes:
    values = measure_letters(variant_named(open_variants(run), variant))
    ax = intervals.draw_letters(style.axes(ax, intervals.letters_height(values)), values, cases)
    return style.caption(ax, [values.data], sample_coverage(values))


def _checked_curve(rarity: object, column: str) -> "pd.DataFrame":
    needed = {"value", "probability", "probability_low", "probability_high"}
    if not is_table(rarity) or not needed <= set((curve := to_pandas(rarity)).columns):
        raise InputError('rarity is a curve, such as bogglelab.rarity("score >= 2500") returns.')
    if curve.attrs.get("column", column) != column or not curve.attrs.get("upwards", True):
        raise InputError(f'The tail of {column} needs the rarity of "{column} >= …".')
    return curve
