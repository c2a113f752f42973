"""Batch analytics for Boggle boards."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bogglelab.errors import InputError
from bogglelab.version import __version__

if TYPE_CHECKING:
    from bogglelab import plot
    from bogglelab.adhoc.dice_sets import dice
    from bogglelab.adhoc.frames import roll, score_boards, tiles
    from bogglelab.adhoc.solutions import check, solve
    from bogglelab.analysis.comparing import compare
    from bogglelab.analysis.loading import load
    from bogglelab.analysis.querying import sql
    from bogglelab.analysis.summaries import histogram, summary
    from bogglelab.analysis.words import load_words
    from bogglelab.chance.designing import design
    from bogglelab.chance.face_values import faces
    from bogglelab.chance.rare_boards import rarity
    from bogglelab.chance.word_odds import odds
    from bogglelab.optimize.searching import search
    from bogglelab.reporting.notebook import run
    from bogglelab.reporting.page import report

# Imported on first use, because pandas and Numba take a second that `--help` should not pay.
_HOMES = {
    "check": "bogglelab.adhoc.solutions",
    "compare": "bogglelab.analysis.comparing",
    "design": "bogglelab.chance.designing",
    "dice": "bogglelab.adhoc.dice_sets",
    "faces": "bogglelab.chance.face_values",
    "histogram": "bogglelab.analysis.summaries",
    "load": "bogglelab.analysis.loading",
    "load_words": "bogglelab.analysis.words",
    "odds": "bogglelab.chance.word_odds",
    "rarity": "bogglelab.chance.rare_boards",
    "report": "bogglelab.reporting.page",
    "roll": "bogglelab.adhoc.frames",
    "run": "bogglelab.reporting.notebook",
    "score_boards": "bogglelab.adhoc.frames",
    "search": "bogglelab.optimize.searching",
    "solve": "bogglelab.adhoc.solutions",
    "sql": "bogglelab.analysis.querying",
    "summary": "bogglelab.analysis.summaries",
    "tiles": "bogglelab.adhoc.frames",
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
