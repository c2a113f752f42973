"""What each face is worth: a row for each die, with its faces as letters along it."""

import io
import math
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from bogglelab.errors import InputError
from bogglelab.plot import style
from bogglelab.readers.dataframes import ArrowData, is_table, to_pandas

if TYPE_CHECKING:
    import pandas as pd

    from bogglelab.explore.faces.face_values import FacesResult

_COLUMNS = ["die", "face", "difference", "difference_low", "difference_high"]
_MOST_ROWS = 100
_CROWDED = 0.025  # of the plot's width; a face this near the last is written on the other side


def faces(table: "pd.DataFrame | ArrowData", *, ax: Axes | None = None) -> Axes:
    """Draw what each face of each die is worth, with its 95% interval.

    Args:
        table: The table that `bogglelab.faces` returns.
        ax: The axes to draw on. By default a new figure is opened.

    Returns:
        The axes.

    Example:
        >>> table = bogglelab.faces(boards=20_000, dictionary="us", seed=1)
        >>> len(bogglelab.plot.faces(table).get_yticks())
        16
    """
    if not is_table(table) or not set(_COLUMNS) <= set((frame := to_pandas(table)).columns):
        raise InputError("Give the table that bogglelab.faces returns.")
    return _draw(frame, ax)


def _draw(table: "pd.DataFrame", ax: Axes | None) -> Axes:
    rows = _rows(table)
    ax = style.axes(ax, _height(rows))
    span = table["difference"].max() - table["difference"].min()
    for y, (_, row) in enumerate(rows):
        last, is_below = -math.inf, False
        for _, face, value, low, high in row.sort_values("difference")[_COLUMNS].to_numpy():
            colour = style.PALETTE[int(value < 0)]
            ax.plot([low, high], [y, y], color=colour, linewidth=1.2)
            ax.plot(value, y, "o", color=colour, markersize=3.5)
            is_below = value - last < _CROWDED * span and not is_below
            last = value
            if row["die"].notna().all():
                place = {"xytext": (0, -10 if is_below else 4), "textcoords": "offset points"}
                ax.annotate(face, (value, y), ha="center", size=8.5, color=style.INK, **place)  # type: ignore[arg-type]
    ax.axvline(0, color=style.MUTED, linewidth=0.8, linestyle=(0, (3, 3)), zorder=1)
    ax.set_yticks(
        np.arange(len(rows)), [style.label(name, 24) for name, _ in rows], parse_math=False
    )
    ax.set_ylim(len(rows) - 0.3, -0.8)
    ax.grid(axis="y", color=style.FAINT, linewidth=0.6)
    style.number_ticks(ax)
    if table.attrs.get("is_share"):
        ax.xaxis.set_major_formatter(FuncFormatter(style.percent))
    metric = style.label(table.attrs.get("metric", "the metric"), 36)
    about = "\n".join(
        style.label(table.attrs[k], 90) for k in ("boards", "rules") if k in table.attrs
    )
    ax.set_title(about, loc="left", fontsize=8, color=style.MUTED, parse_math=False)
    where = "where it shows" if table["die"].notna().all() else "with it put in one cell"
    return style.label_axes(ax, f"Mean of {metric} {where}, less the mean overall")


def faces_image(result: "FacesResult", suffix: str) -> bytes:
    """Draw the result as the contents of an image file, with no need of a display."""
    table, image = result.to_frame(), io.BytesIO()
    figure = Figure((7, _height(_rows(table)) + 0.9), layout="constrained")
    faces(table, ax=figure.subplots())
    figure.savefig(image, format=suffix.removeprefix("."), dpi=150)
    return image.getvalue()


def _rows(table: "pd.DataFrame") -> list[tuple[str, "pd.DataFrame"]]:
    """Each die, or without dice each tile, the best first. Equal dice are drawn once."""

    known = table.dropna(subset="difference").drop_duplicates(["die", "face"])
    ranked = known.sort_values("difference", ascending=False)
    groups = ranked.groupby(ranked["die"].fillna(ranked["face"]), sort=False)
    return [(str(name), row) for name, row in groups][:_MOST_ROWS]


def _height(rows: list[tuple[str, "pd.DataFrame"]]) -> float:
    has_labels = any(len(row) > 1 for _, row in rows)
    return 0.6 + (0.36 if has_labels else 0.18) * max(len(rows), 3)
