"""Plots with one curve for each variant."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator
from numpy.typing import NDArray

from bogglelab.analysis import figures
from bogglelab.analysis.estimates import Distribution, wilson
from bogglelab.analysis.outcome import LENGTHS, Outcome
from bogglelab.plot import style
from bogglelab.results.arrays import Integers

_AXES = {"score": "Score", "word_count": "Words on a board", "longest_length": "Longest word"}
_BULK = 0.998  # the share of boards that a histogram shows; the rest is the tail plot's
_WIDE_RATIO = 8  # means this far apart need a log scale, or the smaller is one spike
_MOST_FILLED = 3  # more histograms than this are clearer as bare lines
_TAIL_POINTS = 200
_TAIL_STEPS = 30


def draw_distribution(ax: Axes, outcomes: Sequence[Outcome], column: str) -> Axes:
    distributions = [outcome.distribution(column) for outcome in outcomes]
    is_log = _scale_x(ax, distributions)
    for outcome, found in zip(outcomes, distributions, strict=True):
        edges = _edges(found, is_log)
        shares = np.histogram(found.values, edges, weights=found.counts)[0] / found.boards
        heights = shares / np.diff(ax.xaxis.get_transform().transform(edges))
        colour = style.colour_of(outcome)
        if len(outcomes) <= _MOST_FILLED:
            ax.stairs(heights, edges, color=colour, linewidth=1.4)
            ax.stairs(heights, edges, color=colour, fill=True, alpha=0.22 / len(outcomes))
        else:
            dot = "o" if len(heights) == 1 else ""
            ax.plot((edges[:-1] + edges[1:]) / 2, heights, color=colour, linewidth=1.3, marker=dot)
    ax.set_ylim(bottom=0)
    ax.margins(x=0.01)
    if is_log:
        ax.set_yticks([])
        return style.dress(ax, f"{_AXES[column]} (log scale)", "Relative frequency")
    ax.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{style.plain_number(100 * y)}%"))
    ax.locator_params(axis="y", nbins=5)
    ax.grid(axis="y", color=style.FAINT)
    return style.dress(ax, _AXES[column], "Share of boards at each value")


def draw_tail(ax: Axes, outcomes: Sequence[Outcome], column: str) -> Axes:
    distributions = [outcome.distribution(column) for outcome in outcomes]
    is_log = _scale_x(ax, distributions)
    for outcome, found in zip(outcomes, distributions, strict=True):
        values = _tail_points(found, is_log)
        reaching = found.counts[::-1].cumsum()[::-1][np.searchsorted(found.values, values)]
        shares, low, high = wilson(reaching, found.boards)
        colour = style.colour_of(outcome)
        ax.plot(values, shares, color=colour, linewidth=1.5, marker="o", markevery=[-1], ms=3.5)
        ax.fill_between(values, low, high, color=colour, alpha=0.18, linewidth=0)
    _log_y(ax, FuncFormatter(_odds))
    ax.set_ylim(0.5 / max(10, *(found.boards for found in distributions)), 1.5)
    return style.dress(ax, _AXES[column] + " (log scale)" * is_log, "Boards that reach it")


def draw_lengths(ax: Axes, outcomes: Sequence[Outcome]) -> Axes:
    means = np.array([list(outcome.by_length.values()) for outcome in outcomes])
    used = np.flatnonzero(means[:, :, 0].any(axis=0))
    for outcome, estimates in zip(outcomes, means, strict=True):
        value, low, high = np.where(estimates[:, :1] > 0, estimates, np.nan).T
        colour = style.colour_of(outcome)
        ax.plot(value, color=colour, linewidth=1.5, marker="o", markersize=4)
        ax.vlines(range(len(LENGTHS)), low, high, color=colour, linewidth=1.2)
    ax.set_xticks(used, [LENGTHS[position] for position in used])
    if len(used):
        found = means[:, :, 0][means[:, :, 0] > 0]
        _log_y(ax, FuncFormatter(style.plain_number))
        ax.set_ylim(found.min() / 4, found.max() * 4)
    return style.dress(ax, "Letters in a word", "Words on a board (log scale)")


def _scale_x(ax: Axes, distributions: Sequence[Distribution]) -> bool:
    """Choose the scale of x, and return whether it is logarithmic."""
    means = [max(found.moments.mean, 1) for found in distributions]
    if max(means) < _WIDE_RATIO * min(means):
        style.number_ticks(ax, whole=True)
        return False
    ax.set_xscale("symlog", linthresh=1, linscale=0.3)  # which, unlike "log", has room for 0
    ax.xaxis.set_major_formatter(FuncFormatter(style.plain_number))
    return True


def _edges(found: Distribution, is_log: bool) -> NDArray[np.float64]:
    """Bin edges. Each bin holds equally many possible values, or the bars would alternate."""
    step = int(np.gcd.reduce(np.diff(found.values))) or 1
    lowest = int(found.values[0])
    steps = int(np.ceil((found.quantile(_BULK).value - lowest) / step)) + 1
    bins = int(np.clip(1.5 * found.boards ** (1 / 3), 8, 90))
    if is_log:
        shift = max(lowest / step, 1)
        cuts = np.unique(np.round(np.geomspace(shift, shift + steps, bins) - shift))
    else:
        width = -(-steps // bins)
        cuts = np.arange(0, steps + width, width, dtype=np.float64)
    return np.asarray(lowest + (cuts - 0.5) * step, np.float64)


def _tail_points(found: Distribution, is_log: bool) -> Integers:
    """Where to draw the tail: evenly along the axis, and on both sides of its last steps."""
    ends = found.values[[0, -1]] + 1
    spread = (np.geomspace if is_log else np.linspace)(ends[0], ends[1], _TAIL_POINTS) - 1
    last = found.values[-_TAIL_STEPS:]
    points = np.concatenate([spread.round().astype(np.int64), last, last + 1])
    return np.unique(points.clip(*found.values[[0, -1]]))


def _log_y(ax: Axes, formatter: FuncFormatter) -> None:
    ax.set_yscale("log")
    ax.yaxis.set_major_locator(LogLocator(numticks=12))
    ax.yaxis.set_major_formatter(formatter)
    ax.yaxis.set_minor_locator(NullLocator())
    ax.grid(axis="y", color=style.FAINT)


def _odds(share: float, _position: object) -> str:
    return "all" if share > 0.5 else figures.odds(share)
