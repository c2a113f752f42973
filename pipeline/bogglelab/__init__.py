"""Batch analytics for Boggle boards."""

from importlib import import_module
from typing import Any

from bogglelab.errors import InputError

__version__ = "1.0.0"

# Imported on first use, because pandas and Numba take a second that `--help` should not pay.
_HOMES = {
    "compare": "bogglelab.analysis.comparing",
    "histogram": "bogglelab.analysis.summaries",
    "load": "bogglelab.analysis.loading",
    "load_words": "bogglelab.analysis.words",
    "roll": "bogglelab.adhoc.rolling",
    "run": "bogglelab.runner.job",
    "score_boards": "bogglelab.adhoc.frames",
    "solve": "bogglelab.adhoc.solving",
    "summary": "bogglelab.analysis.summaries",
    "tiles": "bogglelab.adhoc.frames",
}

__all__ = ["InputError"]


def __getattr__(name: str) -> Any:
    if name == "plot":
        return import_module("bogglelab.plot")
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'bogglelab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "plot"]
