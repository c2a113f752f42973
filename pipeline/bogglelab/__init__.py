"""Batch analytics for Boggle and other word-grid games."""

from importlib import import_module
from typing import TYPE_CHECKING

from bogglelab.errors import InputError
from bogglelab.version import __version__

if TYPE_CHECKING:
    from bogglelab import plot
    from bogglelab.api.analysis_functions import (
        compare,
        histogram,
        load,
        load_words,
        report,
        sql,
        summary,
    )
    from bogglelab.api.board_functions import check, dice, roll, score_boards, solve, tiles
    from bogglelab.api.explore_functions import design, faces, odds, prove, rarity, search
    from bogglelab.api.run_functions import run, status, verify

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
    "prove",
    "rarity",
    "report",
    "roll",
    "run",
    "score_boards",
    "search",
    "solve",
    "sql",
    "status",
    "summary",
    "tiles",
    "verify",
]

# Imported on first use, because pandas and Numba take a second that `--help` should not pay.
_FUNCTIONS = {
    "analysis_functions": (
        "compare",
        "histogram",
        "load",
        "load_words",
        "report",
        "sql",
        "summary",
    ),
    "board_functions": ("check", "dice", "roll", "score_boards", "solve", "tiles"),
    "explore_functions": ("design", "faces", "odds", "prove", "rarity", "search"),
    "run_functions": ("run", "status", "verify"),
}

if not TYPE_CHECKING:  # or a type checker would accept any name at all

    def __getattr__(name):
        if name == "plot":
            return import_module("bogglelab.plot")
        for module, functions in _FUNCTIONS.items():
            if name in functions:
                return getattr(import_module(f"bogglelab.api.{module}"), name)
        raise AttributeError(f"module 'bogglelab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
