"""Plots as images that live inside the page."""

import base64
import io
import threading
import warnings
from collections.abc import Callable

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine

from bogglelab.plot.style import HEIGHT

# In inches. Two sit side by side on a desktop, and one can still be read on a phone.
_WIDTH = 4.4

# Text is left as text, so the reader's browser finds a font for any script.
_SVG = {
    "svg.fonttype": "none",
    "svg.hashsalt": "bogglelab",
    "font.sans-serif": ["Helvetica Neue", "Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
}

# Matplotlib's settings are global. Threads that overlapped would restore each other's changes.
_DRAWING = threading.Lock()


def image(draw: Callable[..., Axes], *arguments: object, height: float = HEIGHT) -> str:
    """What `draw(ax, *arguments)` draws, as a data URL. The user's own style has no say."""
    with _DRAWING, matplotlib.style.context(["default", _SVG]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        figure = Figure(figsize=(_WIDTH, height))
        FigureCanvasSVG(figure)
        draw(figure.add_subplot(), *arguments)
        TightLayoutEngine(pad=0.3).execute(figure)  # a figure's own engine would draw it twice
        svg = io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
