"""The report's plots. Each draws on `ax`, or on a new figure, and returns the axes."""

from collections.abc import Callable, Sequence

from matplotlib.axes import Axes

from bogglelab.analysis import letters
from bogglelab.analysis.comparing import compare_runs
from bogglelab.analysis.outcome import (
    METRICS,
    Run,
    listed,
    named,
    open_run,
    outcomes_of,
    with_boards,
)
from bogglelab.errors import InputError
from bogglelab.plot import intervals, overlays, style

__all__ = [
    "differences",
    "distribution",
    "letter_positions",
    "letter_values",
    "tail",
    "words_by_length",
]

Names = str | Sequence[str] | None


def distribution(
    run: Run, column: str = "score", *, variants: Names = None, ax: Axes | None = None
) -> Axes:
    """The histogram of `score`, `word_count` or `longest_length`, with variants overlaid."""
    return _overlay(overlays.draw_distribution, run, variants, ax, column)


def tail(
    run: Run, column: str = "score", *, variants: Names = None, ax: Axes | None = None
) -> Axes:
    """The share of boards that reach each value, on a log scale, with its 95% band."""
    return _overlay(overlays.draw_tail, run, variants, ax, column)


def words_by_length(run: Run, *, variants: Names = None, ax: Axes | None = None) -> Axes:
    """The mean number of words of each length on a board, with 95% intervals."""
    return _overlay(overlays.draw_lengths, run, variants, ax)


def differences(
    *runs: Run, metric: str = "score", baseline: str | None = None, ax: Axes | None = None
) -> Axes:
    """What `compare` finds: each mean less the baseline's, with its 95% interval."""
    if metric not in METRICS:
        raise InputError(f'"{metric}" is not compared. Choose from: {listed(METRICS)}.')
    comparisons = compare_runs(runs, baseline)
    ax = style.axes(ax, intervals.differences_height(comparisons))
    intervals.draw_differences(ax, comparisons, metric)
    return style.caption(ax, [comparisons[0].baseline, *(c.variant for c in comparisons)])


def letter_values(run: Run, *, variant: str | None = None, ax: Axes | None = None) -> Axes:
    """The mean score of boards with and without each tile, from a sample of rows."""
    return _letters(run, variant, letters.PRESENCE, ax)


def letter_positions(run: Run, *, variant: str | None = None, ax: Axes | None = None) -> Axes:
    """The mean score with each tile in a corner, on an edge or inside, from a sample of rows."""
    return _letters(run, variant, letters.PLACES, ax)


def _overlay(
    draw: Callable[..., Axes], run: Run, variants: Names, ax: Axes | None, *columns: str
) -> Axes:
    outcomes = outcomes_of(open_run(run))
    for column in columns:
        outcomes[0].distribution(column)  # refuses an unknown one before a figure is opened
    if variants:
        names = [variants] if isinstance(variants, str) else variants
        outcomes = [named(outcomes, name) for name in names]
    outcomes = with_boards(outcomes)
    ax = draw(style.axes(ax, variants=len(outcomes)), outcomes, *columns)
    if outcomes[0].entry.name is not None:
        style.variant_legend(ax, outcomes)
    return style.caption(ax, outcomes)


def _letters(run: Run, variant: str | None, cases: Sequence[str], ax: Axes | None) -> Axes:
    values = letters.letter_values(named(outcomes_of(open_run(run)), variant))
    ax = intervals.draw_letters(style.axes(ax, intervals.letters_height(values)), values, cases)
    return style.caption(ax, [values.outcome], values.coverage)
