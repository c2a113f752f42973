"""Plots with a row for each estimate: a dot, and a line for its 95% interval."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from bogglelab.analysis.compare import Comparison
from bogglelab.analysis.letter_values import LetterValues
from bogglelab.plot import style
from bogglelab.render import figures
from bogglelab.render.names import metric_title
from bogglelab.results.metrics import Metric

_NAME_LETTERS = 62
# Its name in the legend, its marker, and how strongly it is filled.
_CASES = {
    "with": ("with the tile", "o", 1.0),
    "without": ("without it", "o", 0.0),
    "corner": ("in a corner", "s", 0.0),
    "edge": ("on an edge", "D", 0.4),
    "inner": ("inside", "o", 1.0),
}


def differences_height(comparisons: Sequence[Comparison]) -> float:
    """Return the height, in inches, that `draw_differences` needs."""
    return 0.85 + 0.46 * len(comparisons)


def draw_differences(ax: Axes, comparisons: Sequence[Comparison], metric: Metric) -> Axes:
    """Draw a row for each comparison, with its name above it, where a long one has room."""
    for row, comparison in enumerate(comparisons):
        difference, colour = comparison.difference(metric), style.colour_of(comparison.variant)
        ax.barh(row, np.nan_to_num(difference.value), 0.26, color=colour, alpha=0.25)
        ax.plot(difference.ci95, [row, row], color=colour, marker="|", markersize=9, mew=1.4)
        ax.plot(difference.value, row, color=colour, marker="o", markersize=5)
        ax.text(
            0,
            row - 0.22,
            style.label(comparison.variant.label, _NAME_LETTERS),
            transform=ax.get_yaxis_transform(),
            va="bottom",
            fontsize=9,
            color=style.INK,
            parse_math=False,
            in_layout=False,
        )
        ax.vlines(0, row - 0.2, row + 0.3, color=style.MUTED, linewidth=1, zorder=1)
    ax.use_sticky_edges = False
    texts = [
        figures.plus_minus(each.difference(metric), is_share=metric.is_share, signed=True)
        for each in comparisons
    ]
    ax.set_yticks(range(len(comparisons)), texts, fontweight="bold")
    ax.tick_params(labelleft=False, labelright=True)
    ax.set_ylim(len(comparisons) - 0.6, -0.7)
    style.number_ticks(ax)
    ax.xaxis.set_major_formatter(style.metric_ticks(metric))
    baseline = style.label(comparisons[0].baseline.label)
    that = "those" if metric.is_share else "that"
    return style.label_axes(
        ax, textwrap.fill(f"{style.label(metric_title(metric))}, less {that} of {baseline}", 44)
    )


def letters_height(values: LetterValues) -> float:
    """Return the height, in inches, that `draw_letters` needs."""
    return 1.1 + 0.18 * max(len(values.means), 3)


def draw_letters(ax: Axes, values: LetterValues, cases: Sequence[str]) -> Axes:
    """Draw a row for each tile, with its mean score in each of these cases."""
    tiles, colour = list(values.means), style.colour_of(values.data)
    rows = np.arange(len(tiles))
    for case in cases:
        value, low, high = np.transpose([values.means[t].get(case, [np.nan] * 3) for t in tiles])
        if not np.isnan(value).all():
            name, marker, strength = _CASES[case]
            fill = 1 - strength * (1 - np.array(to_rgb(colour)))
            ax.hlines(rows, low, high, color=colour, linewidth=1.1)
            (dots,) = ax.plot(value, rows, marker, color=colour, label=name)
            dots.set(markerfacecolor=tuple(fill), markersize=5.5 if marker == "o" else 4.5)
    mean = values.data.mean("score").value
    ax.axvline(mean, color=style.MUTED, linewidth=0.8, linestyle=(0, (3, 3)), zorder=1)
    ax.set_yticks(rows, tiles, parse_math=False)
    ax.set_ylim(len(tiles) - 0.3, -0.7)
    ax.grid(axis="y", color=style.FAINT, linewidth=0.6)
    style.number_ticks(ax)
    if ax.get_legend_handles_labels()[0]:
        spacing = {"handletextpad": 0, "columnspacing": 0.8, "borderaxespad": 0}
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False, **spacing)
    return style.label_axes(ax, "Mean score (dashed: of all boards)")
