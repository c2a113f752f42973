"""Batch analytics for Boggle and other word-grid games."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bogglelab.errors import InputError
from bogglelab.version import __version__

if TYPE_CHECKING:
    from bogglelab import plot
    from bogglelab.analysis.compare import compare
    from bogglelab.analysis.load import load
    from bogglelab.analysis.sql import sql
    from bogglelab.analysis.summary import histogram, summary
    from bogglelab.analysis.word_probabilities import load_words
    from bogglelab.boards.dice_sets import dice
    from bogglelab.boards.score import roll, score_boards, tiles
    from bogglelab.boards.solve import check, solve
    from bogglelab.explore.design.design import design
    from bogglelab.explore.faces.face_values import faces
    from bogglelab.explore.odds.odds import odds
    from bogglelab.explore.rarity.rarity import rarity
    from bogglelab.explore.search.search import search
    from bogglelab.html_report.page import report
    from bogglelab.render.notebook import run

# Imported on first use, because pandas and Numba take a second that `--help` should not pay.
_HOMES = {
    "check": "bogglelab.boards.solve",
    "compare": "bogglelab.analysis.compare",
    "design": "bogglelab.explore.design.design",
    "dice": "bogglelab.boards.dice_sets",
    "faces": "bogglelab.explore.faces.face_values",
    "histogram": "bogglelab.analysis.summary",
    "load": "bogglelab.analysis.load",
    "load_words": "bogglelab.analysis.word_probabilities",
    "odds": "bogglelab.explore.odds.odds",
    "rarity": "bogglelab.explore.rarity.rarity",
    "report": "bogglelab.html_report.page",
    "roll": "bogglelab.boards.score",
    "run": "bogglelab.render.notebook",
    "score_boards": "bogglelab.boards.score",
    "search": "bogglelab.explore.search.search",
    "solve": "bogglelab.boards.solve",
    "sql": "bogglelab.analysis.sql",
    "summary": "bogglelab.analysis.summary",
    "tiles": "bogglelab.boards.score",
}

__all__ = [
    "InputError",
    "__version__",
    "check",
    "compare",
    "design",
    "dice",
    "faces",
    "histogram",
    "load",
    "load_words",
    "odds",
    "plot",
    "rarity",
    "report",
    "roll",
    "run",
    "score_boards",
    "search",
    "solve",
    "sql",
    "summary",
    "tiles",
]


def __getattr__(name: str) -> Any:
    if name == "plot":
        return import_module("bogglelab.plot")
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'bogglelab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
