"""Plots with one curve for each variant."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator
from numpy.typing import NDArray

from bogglelab.analysis.histograms import bin_count, equal_bins
from bogglelab.analysis.measured_boards import LENGTHS
from bogglelab.analysis.variant_data import VariantData
from bogglelab.game.arrays import Integers
from bogglelab.plot import style
from bogglelab.render import figures
from bogglelab.results.distribution import Distribution
from bogglelab.results.estimates import Estimate, share_intervals
from bogglelab.results.expressions import Values
from bogglelab.results.metrics import Metric

if TYPE_CHECKING:
    import pandas as pd

Colours = Mapping[VariantData, str]  # in the order of drawing

_AXES = {"score": "Score", "word_count": "Words on a board", "longest_length": "Longest word"}
_BULK = 0.998  # the share of boards that a histogram shows; the rest is the tail plot's
_WIDE_RATIO = 8  # means this far apart need a log scale, or the smaller is one spike
_MOST_FILLED = 3  # more histograms than this are clearer as bare lines
_TAIL_POINTS = 200
_TAIL_STEPS = 30


def draw_distribution(ax: Axes, colours: Colours, metric: Metric, bins: int | None = None) -> Axes:
    """Draw each variant's histogram: by value if the values are whole, and else in equal bins."""
    distributions = [data.distribution(metric) for data in colours]
    if bins is not None or not all(found.is_whole for found in distributions):
        ends = (end for found in distributions for end in (found.min, found.quantile(_BULK).value))
        edges = equal_bins(ends, bin_count(bins))
        for colour, found in zip(colours.values(), distributions, strict=True):
            boards = np.histogram(found.values, edges, weights=found.counts)[0]
            _draw_steps(ax, boards / found.boards, edges, colour, len(colours))
        style.number_ticks(ax)
        return _with_shares(ax, _axis_name(metric), "Share of boards in each bin")

    is_log = _scale_x(ax, distributions)
    for colour, found in zip(colours.values(), distributions, strict=True):
        edges = _edges(found, is_log)
        below = np.append(0, found.up_to)[np.searchsorted(found.values, edges)]
        shares = np.diff(below) / found.boards
        heights = shares / np.diff(ax.xaxis.get_transform().transform(edges))
        _draw_steps(ax, heights, edges, colour, len(colours))
    if not is_log:
        return _with_shares(ax, _axis_name(metric), "Share of boards at each value")
    ax.set_ylim(bottom=0)
    ax.margins(x=0.01)
    ax.set_yticks([])
    return style.label_axes(ax, f"{_axis_name(metric)} (log scale)", "Relative frequency")


def _draw_steps(ax: Axes, heights: Values, edges: Values, colour: str, variants: int) -> None:
    if variants <= _MOST_FILLED:
        ax.stairs(heights, edges, color=colour, linewidth=1.4)
        ax.stairs(heights, edges, color=colour, fill=True, alpha=0.22 / variants)
    else:
        dot = "o" if len(heights) == 1 else ""
        middles, width = (edges[:-1] + edges[1:]) / 2, 0.7 if colour == style.BACKDROP else 1.4
        ax.plot(middles, heights, color=colour, linewidth=width, marker=dot)


def _with_shares(ax: Axes, x_label: str, y_label: str) -> Axes:
    ax.set_ylim(bottom=0)
    ax.margins(x=0.01)
    ax.yaxis.set_major_formatter(FuncFormatter(style.percent))
    ax.locator_params(axis="y", nbins=5)
    ax.grid(axis="y", color=style.FAINT)
    return style.label_axes(ax, x_label, y_label)


def _axis_name(metric: Metric) -> str:
    return _AXES.get(metric.name) or style.label(metric.name)


def draw_tail(ax: Axes, colours: Colours, metric: Metric) -> Axes:
    """Draw the share of each variant's boards that reach each value, on a log scale."""
    distributions = [data.distribution(metric) for data in colours]
    is_log = _scale_x(ax, distributions)
    for colour, found in zip(colours.values(), distributions, strict=True):
        values = _tail_points(found, is_log)
        at = np.searchsorted(found.values, values)
        reaching = found.boards - found.up_to[at] + found.counts[at]
        shares, low, high = share_intervals(reaching / found.repeats, found.boards / found.repeats)
        if colour == style.BACKDROP:
            ax.plot(values, shares, color=colour, linewidth=0.7)
        else:
            ax.plot(values, shares, color=colour, linewidth=1.5, marker="o", markevery=[-1], ms=3.5)
            ax.fill_between(values, low, high, color=colour, alpha=0.18, linewidth=0)
    _log_y(ax, FuncFormatter(_odds))
    ax.set_ylim(0.5 / max(10, *(found.boards for found in distributions)), 1.5)
    name = _axis_name(metric)
    return style.label_axes(ax, f"{name} (log scale)" if is_log else name, "Boards that reach it")


def draw_rarity(ax: Axes, curve: "pd.DataFrame", colour: str) -> Axes:
    """Carry a tail on with what `rarity` estimated, as a dashed line with its 95% band."""
    curve = curve[curve["probability"] > 0]
    values, low, high = (curve[name] for name in ("value", "probability_low", "probability_high"))
    ax.plot(values, curve["probability"], color=colour, linewidth=1.3, linestyle=(0, (4, 2)))
    ax.fill_between(values, low, high, color=colour, alpha=0.12, linewidth=0)
    ax.set_ylim(min([ax.get_ylim()[0], *curve["probability"] / 5]), 1.5)
    return ax


def draw_lengths(ax: Axes, colours: Colours) -> Axes:
    """Draw each variant's mean number of words of each length."""
    means = np.array([[o.by_length.get(name, Estimate(0)) for name in LENGTHS] for o in colours])
    used = np.flatnonzero(means[:, :, 0].any(axis=0))
    for colour, estimates in zip(colours.values(), means, strict=True):
        value, low, high = np.where(estimates[:, :1] > 0, estimates, np.nan).T
        ax.plot(value, color=colour, linewidth=1.5, marker="o", markersize=4)
        ax.vlines(range(len(LENGTHS)), low, high, color=colour, linewidth=1.2)
    ax.set_xticks(used, [list(LENGTHS.values())[position] for position in used])
    if len(used):
        found = means[:, :, 0][means[:, :, 0] > 0]
        _log_y(ax, FuncFormatter(style.plain_number))
        ax.set_ylim(found.min() / 4, found.max() * 4)
    return style.label_axes(ax, "Letters in a word", "Words on a board (log scale)")


def _scale_x(ax: Axes, distributions: Sequence[Distribution]) -> bool:
    """Choose the scale of x, and return whether it is logarithmic."""
    means = [max(found.moments.mean, 1) for found in distributions]
    if max(means) < _WIDE_RATIO * min(means):
        style.number_ticks(ax, whole=all(found.is_whole for found in distributions))
        return False
    ax.set_xscale("symlog", linthresh=1, linscale=0.3)  # which, unlike "log", has room for 0
    ax.xaxis.set_major_formatter(FuncFormatter(style.plain_number))
    return True


def _edges(found: Distribution, is_log: bool) -> NDArray[np.float64]:
    """Bin edges. Each bin holds equally many possible values, or the bars would alternate."""
    bins = int(np.clip(1.5 * found.boards ** (1 / 3), 8, 90))
    step = int(np.gcd.reduce(np.diff(found.values))) or 1
    lowest = int(found.values[0])
    steps = int(np.ceil((found.quantile(_BULK).value - lowest) / step)) + 1
    if is_log:
        shift = max(lowest / step, 1)
        cuts = np.unique(np.round(np.geomspace(shift, shift + steps, bins) - shift))
    else:
        width = -(-steps // bins)
        cuts = np.arange(0, steps + width, width, dtype=np.float64)
    return np.asarray(lowest + (cuts - 0.5) * step, np.float64)


def _tail_points(found: Distribution, is_log: bool) -> Integers:
    """Where to draw the tail: evenly along the axis, and on both sides of its last steps."""
    if not found.is_whole or found.values[0] < 0:
        lowest, highest = found.values[[0, -1]]
        evenly = np.searchsorted(found.values, np.linspace(lowest, highest, _TAIL_POINTS))
        return np.unique(found.values[evenly.clip(max=len(found.values) - 1)])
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
