"""One metric across an experiment: a line for a swept number, a grid for two keys, else dots."""

from collections.abc import Sequence
from numbers import Real

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from bogglelab.analysis.contenders import Contest
from bogglelab.analysis.variant_data import VariantData, varied_keys
from bogglelab.config.variant import Label
from bogglelab.plot import style
from bogglelab.render import figures
from bogglelab.render.names import key_name, marked, metric_title, value_text, variant_title
from bogglelab.results.estimates import Estimate
from bogglelab.results.metrics import Metric

_SHADES = LinearSegmentedColormap.from_list("shades", ["#f1f6fc", "#8db8e3", "#15497f"])
_MOST_WRITTEN = (14, 6)  # a grid with more rows or columns has a colour bar, and no figures
_LETTERS_ACROSS = 36  # longer names of columns are turned
_MOST_MARKED = 30


def kind_of(variants: Sequence[VariantData]) -> str:
    """Which plot suits these variants: "line", "grid" or "dots"."""
    keys = varied_keys(variants)
    places = {tuple(data.factors.get(key) for key in keys) for data in variants}
    if not keys or len(places) < len(variants) or any(None in place for place in places):
        return "dots"
    if len(keys) > 1:
        return "grid"
    is_numeric = all(isinstance(x, Real) and not isinstance(x, bool) for (x,) in places)
    return "line" if is_numeric and "seed" not in keys and len(places) > 2 else "dots"


def height_of(variants: Sequence[VariantData]) -> float:
    """Return the height, in inches, that `draw_metric` needs for these variants."""
    match kind_of(variants):
        case "grid":
            columns = min(map(len, varied_keys(variants).values()))
            return min(1.0 + 0.4 * len(variants) / columns, 4.0)
        case "dots":
            return 0.8 + 0.26 * len(variants)
    return style.HEIGHT


def draw_metric(ax: Axes, variants: Sequence[VariantData], metric: Metric) -> Axes:
    """Draw each variant's mean of a metric, in the kind of plot that suits them."""
    draw = {"line": _draw_line, "grid": _draw_grid, "dots": _draw_dots}[kind_of(variants)]
    return draw(ax, variants, metric)


def _draw_dots(ax: Axes, variants: Sequence[VariantData], metric: Metric) -> Axes:
    best_first = Contest(variants, metric).ranked(highest=metric.better != "lower")
    ranked = [*(data for data in variants if data not in best_first), *reversed(best_first)]
    value, low, high = np.transpose([data.mean(metric) for data in ranked])
    rows = np.arange(len(ranked))
    ax.hlines(rows, low, high, color=style.ACCENT, linewidth=1.4)
    ax.plot(value, rows, "o", color=style.ACCENT, markersize=5)
    names = [marked(style.label(variant_title(data), 36), data) for data in ranked]
    ax.set_yticks(rows, names, parse_math=False)
    ax.set_ylim(-0.7, len(ranked) - 0.3)
    ax.grid(axis="y", color=style.FAINT, linewidth=0.6)
    style.number_ticks(ax)
    ax.xaxis.set_major_formatter(style.metric_ticks(metric))
    return style.label_axes(ax, style.label(metric_title(metric)))


def _draw_line(ax: Axes, variants: Sequence[VariantData], metric: Metric) -> Axes:
    (key,) = varied_keys(variants)
    points = np.array(sorted((o.factors[key], *o.mean(metric)) for o in variants), np.float64)
    x, value, low, high = points.T
    marker = "o" if len(x) <= _MOST_MARKED else ""
    ax.plot(x, value, color=style.ACCENT, linewidth=1.5, marker=marker, markersize=4.5)
    ax.fill_between(x, low, high, color=style.ACCENT, alpha=0.18, linewidth=0)
    style.number_ticks(ax, whole=bool((x == x.round()).all()))
    ax.yaxis.set_major_formatter(style.metric_ticks(metric))
    ax.grid(axis="y", color=style.FAINT)
    return style.label_axes(ax, _axis_name(key))


def _draw_grid(ax: Axes, variants: Sequence[VariantData], metric: Metric) -> Axes:
    """The key with the fewest values goes across, and all the others go down."""
    keys = varied_keys(variants)
    across = min(reversed(keys), key=lambda key: len(keys[key]))
    down = [key for key in keys if key != across]
    places = [tuple(data.factors[key] for key in down) for data in variants]
    rows, columns = list(dict.fromkeys(places)), keys[across]
    means = np.full((len(rows), len(columns), 3), np.nan)
    for data, place in zip(variants, places, strict=True):
        means[rows.index(place), columns.index(data.factors[across])] = data.mean(metric)
    is_written = len(rows) <= _MOST_WRITTEN[0] and len(columns) <= _MOST_WRITTEN[1]
    edges = [np.arange(len(line) + 1) - 0.5 for line in (columns, rows)]
    mesh = ax.pcolormesh(
        *edges, means[:, :, 0], cmap=_SHADES, edgecolors="white", linewidth=1.5 if is_written else 0
    )
    if is_written:
        shades = np.asarray(mesh.norm(means[:, :, 0]))
        for row, column in np.argwhere(~np.isnan(means[:, :, 0])).tolist():
            mean = Estimate(*means[row, column])
            colour = "white" if shades[row, column] > 0.62 else style.INK
            text = figures.brief(mean, is_share=metric.is_share)
            ax.text(column, row, text, ha="center", va="center", fontsize=9, color=colour)
    else:
        bar = ax.figure.colorbar(mesh, ax=ax, format=style.metric_ticks(metric), aspect=30)
        bar.ax.tick_params(length=0, labelcolor=style.INK, labelsize=9)
        bar.ax.set_frame_on(False)
    _name_cells(ax, down, rows, across, columns)
    return ax


def _name_cells(
    ax: Axes, down: list[str], rows: list[tuple[Label, ...]], across: str, columns: list[Label]
) -> None:
    """Label a grid's axes. A row may stand for several keys, as "new, 4" does."""
    row_names = [", ".join(map(value_text, row)) for row in rows]
    column_names = list(map(value_text, columns))
    for axis, names, most in (ax.yaxis, row_names, 20), (ax.xaxis, column_names, 12):
        step = -(-len(names) // most)
        texts = [style.label(name, 28) for name in names[::step]]
        axis.set_ticks(range(0, len(names), step), texts, parse_math=False)
    if len(columns) * max(map(len, column_names)) > _LETTERS_ACROSS:
        ax.tick_params(axis="x", labelrotation=90 if len(columns) > 4 else 20)
    ax.invert_yaxis()
    style.label_axes(ax, _axis_name(across), _axis_name(*down))
    ax.spines["bottom"].set_visible(False)
    ax.tick_params(bottom=False)


def _axis_name(*keys: str) -> str:
    name = style.label(", ".join(map(key_name, keys)), 40)
    return name[:1].upper() + name[1:]
