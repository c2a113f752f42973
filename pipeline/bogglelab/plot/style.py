"""The look that the plots share. It is set on each axes, never on Matplotlib as a whole."""

import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from bogglelab.analysis.variant_data import VariantData
from bogglelab.render.names import coverage, joint_description
from bogglelab.results.metrics import Metric

# The first six stay apart under the common kinds of colour blindness.
PALETTE = (
    "#1f66b0",
    "#e0701a",
    "#12917a",
    "#b5367f",
    "#5bb4e5",
    "#d9a900",
    "#6b4cb8",
    "#8c5a38",
    "#7fae2b",
    "#c9302f",
    "#ee8fb8",
    "#3c4652",
)
INK, MUTED, FAINT = "#1f2733", "#5d6878", "#e4e7ec"
ACCENT = PALETTE[0]
BACKDROP = "#c3cad4"  # for variants that have no colour of their own
HEIGHT = 3.1  # in inches, as are all heights here

_WIDTH = 7.0
_CAPTION_HEIGHT = 0.9
_CAPTION_LETTERS_PER_INCH = 18
_LABEL_LETTERS = 56
_MOST_INSIDE = 4  # a longer legend stands beside the plot
_LEGEND_WIDTH = 3.0


def colour_of(data: VariantData) -> str:
    """The variant's colour, which is the same in every plot."""
    return PALETTE[data.index % len(PALETTE)]


def axes(ax: Axes | None, height: float = HEIGHT, *, variants: int = 1) -> Axes:
    """Return `ax`, or else the axes of a new figure that has room for so many variants' legend."""
    if ax is not None:
        return ax
    from matplotlib import pyplot  # chooses a display, which the report does without

    width = _WIDTH + _LEGEND_WIDTH if variants > _MOST_INSIDE else _WIDTH
    return pyplot.subplots(figsize=(width, height + _CAPTION_HEIGHT), layout="constrained")[1]


def label_axes(ax: Axes, x_label: str, y_label: str = "") -> Axes:
    """Label the axes, and give them the shared look."""
    ax.set_xlabel(x_label, color=MUTED, parse_math=False)
    ax.set_ylabel(y_label, color=MUTED, parse_math=False)
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.spines["bottom"].set_color(MUTED)
    ax.tick_params(which="both", color=MUTED, labelcolor=INK, left=False, labelsize=9.5)
    ax.set_axisbelow(True)
    return ax


def number_ticks(ax: Axes, *, whole: bool = False) -> None:
    """A few round values along x."""
    ax.xaxis.set_major_locator(MaxNLocator(7, integer=whole, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(FuncFormatter(plain_number))


def metric_ticks(metric: Metric) -> FuncFormatter:
    """Return a formatter of a metric's values, in percent for a share."""
    return FuncFormatter(percent if metric.is_share else plain_number)


def percent(share: float, _position: object = None) -> str:
    """Format a share as a tick's label."""
    return f"{plain_number(100 * share)}%"


def plain_number(value: float, _position: object = None) -> str:
    """Format a number as a tick's label, with no needless zeros."""
    text = f"{value:.3g}" if abs(value) >= 1e7 else f"{value:,.12f}".rstrip("0").rstrip(".")
    return "0" if text == "-0" else text.replace("-", "−")


def label(text: str, letters: int = _LABEL_LETTERS) -> str:
    """A user's name for something, cut to fit. Show it with `parse_math=False`."""
    text = _printable(text)
    return text if len(text) <= letters else f"{text[: letters // 2]}…{text[1 - letters // 2 :]}"


def variant_legend(ax: Axes, variants: Sequence[VariantData]) -> None:
    """Add a legend of the variants, beside the plot if it is long."""
    handles = [Line2D([], [], color=colour_of(data), linewidth=2) for data in variants]
    place: dict[str, Any] = {"loc": "best", "fontsize": 9.5}
    if len(variants) > _MOST_INSIDE:
        place = {"loc": "upper left", "bbox_to_anchor": (1, 1), "fontsize": 8}
    # The names go in afterwards, as some versions drop one that starts with an underscore.
    legend = ax.legend(handles, ["name"] * len(handles), frameon=False, **place)
    for text, data in zip(legend.get_texts(), variants, strict=True):
        text.set(text=label(data.label), parse_math=False, color=INK)


def caption(
    ax: Axes, variants: Sequence[VariantData], covered: str | None = None, note: str = ""
) -> Axes:
    """Name the boards, the word list and the rules, which every figure depends on."""
    if covered is None:
        coverages = set(map(coverage, variants))
        if len(coverages) > 1:
            covered = f"{sum(data.boards for data in variants):,} boards in all"
        else:
            covered = coverages.pop() + (" each" if len(variants) > 1 else "")
    inches = min(ax.bbox.width / ax.figure.dpi, _WIDTH)
    text = _printable("; ".join(filter(None, [joint_description(variants), covered, note])))
    ax.annotate(
        textwrap.fill(text, max(int(_CAPTION_LETTERS_PER_INCH * inches), 20)),
        xy=(0, 0),
        xycoords=("axes fraction", ax.xaxis.label),
        xytext=(0, -8),
        textcoords="offset points",
        va="top",
        fontsize=8,
        color=MUTED,
        parse_math=False,
    )
    return ax


def _printable(text: str) -> str:
    return "".join(sign if sign.isprintable() else " " for sign in text)
