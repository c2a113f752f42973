"""The boards that a run with the same source and seed would draw."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from bogglelab.adhoc.setup import Setup
from bogglelab.game.board import Boards
from bogglelab.generate.rolling import Roller
from bogglelab.settings.values import about, whole

if TYPE_CHECKING:
    import pandas as pd

_CELLS_AT_ONCE = 1 << 20
_MOST_IN_MEMORY = 10**9


def roll(
    count: int, *, config: Any = None, variant: str | None = None, **boards: Any
) -> "pd.Series[str]":
    """Roll a run's first `count` boards. The seed is in `.attrs["seed"]`.

    `config` is a config's path, a dict or a run folder, and `boards` are its keys:
    `seed=1`, `dice="classic"`, `letters="uniform"`, `rows=5`.
    """
    import pyarrow as pa

    from bogglelab.generate.text import board_strings

    with about("count"):
        ids = range(whole(count, 0, _MOST_IN_MEMORY))
    setup = Setup.from_keywords(config, boards, variant)
    strings = pa.chunked_array(list(map(board_strings, rolled(setup, ids))), pa.string())
    series: pd.Series[str] = strings.to_pandas().rename("board")
    series.attrs = {"source": str(setup.source), "seed": setup.seed}
    return series


def rolled(setup: Setup, ids: range) -> Iterator[Boards]:
    """Bad settings are refused by this call, before the first board is asked for."""
    roller = Roller(setup.source, setup.seed)
    step = _CELLS_AT_ONCE // setup.source.shape.cells
    return (roller.boards(start, min(start + step, ids.stop)) for start in ids[::step])
