"""A DataFrame with a run's columns, as outcomes. A column `variant` divides it into several."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from bogglelab.analysis.metric_choice import STANDARD
from bogglelab.analysis.variant_data import VariantData, label_of
from bogglelab.boards.score import tiles
from bogglelab.errors import InputError
from bogglelab.game.arrow_arrays import Integers
from bogglelab.game.board import Boards, Shape
from bogglelab.messages import quote_names
from bogglelab.render.names import readable_settings
from bogglelab.results.columns import optional_columns
from bogglelab.results.expressions import Values

logger = logging.getLogger(__name__)


class FrameVariant(VariantData):
    """One variant's rows. Its boards are counted by position, in the order of their ids."""

    def __init__(
        self, rows: pd.DataFrame, run: str, label: str, index: int, labels: Mapping[str, Any]
    ) -> None:
        super().__init__()
        self.run, self.label, self.index, self.labels = run, label, index, labels
        self.boards = self.planned = len(rows)
        self.spans = [range(len(rows))]
        numeric = rows.select_dtypes(["number", "bool"], exclude=["timedelta", "complex"])
        self.columns = [c for c in numeric if isinstance(c, str) and c != "board_id"]
        tags = [c[:-6] for c in self.columns if c.endswith("_count") and f"{c[:-6]}_score" in rows]
        known = [
            *STANDARD,
            *optional_columns(),
            *(t + e for t in tags for e in ("_count", "_score")),
        ]
        self.summarised = [name for name in dict.fromkeys(known) if name in self.columns]
        settings = {**rows.attrs, **rows.attrs.get("variants", {}).get(self.name, {}), **labels}
        self.description = _description(settings)
        self._rows = rows.reset_index(drop=True)
        if "board_id" in numeric:
            self._rows = self._rows.sort_values("board_id", kind="stable")
        # Rows may have been filtered, so two frames pair off only if they hold the very same ids.
        self.draws = None
        if key := next((name for name in ("board_id", "board") if name in rows), None):
            hashes = pd.util.hash_pandas_object(self._rows[key], index=False, categorize=False)
            self.draws = settings.get("seed"), hash(hashes.to_numpy().tobytes())

    @property
    def particulars(self) -> dict[str, Any]:
        if not (self.boards and "board" in self._rows and "score" in self.columns):
            return {}
        return {"best_board": self._rows["board"].iloc[self._rows["score"].argmax()]}

    def numbers(self, columns: Iterable[str], boards: range) -> dict[str, Values]:
        return {c: _numbers(self._rows[c].iloc[boards.start : boards.stop]) for c in columns}

    def scored_boards(self, boards: range, chosen: Integers) -> tuple[Iterable[Boards], Values]:
        if "board" not in self._rows:
            raise InputError('The worth of a letter needs a column "board" in the DataFrame.')
        rows = self._rows.iloc[boards.start + chosen].dropna(subset=["board", "score"])
        cells = tiles(rows["board"])
        shape = Shape(*(int(last) + 1 for last in re.findall(r"\d+", cells.columns[-1])))
        codes = np.column_stack([cells[cell].cat.codes for cell in cells]).astype(np.uint8)
        found = Boards(shape, tuple(cells["r0c0"].cat.categories), codes)
        return [found], _numbers(rows["score"])


def frame_variants(frame: pd.DataFrame, run: str, *, alone: bool) -> Iterator[FrameVariant]:
    if not frame.columns.is_unique:
        twice = quote_names(map(str, frame.columns[frame.columns.duplicated()]))
        raise InputError(f"The DataFrame has two columns named {twice}. Drop or rename one.")
    if frame.attrs.get("keep"):
        logger.warning("These rows are from a run with `keep`, so they are no fair sample.")
    if "variant" not in frame or frame.empty:
        yield FrameVariant(frame, run, run, 0, {})
        return
    groups = frame.groupby(frame["variant"], sort=False, observed=True, dropna=False)
    for index, (name, rows) in enumerate(groups):
        # A swept column is known by its part in the variant's name, as in "dice=new,seed=1".
        swept = {str(c): rows[c].iloc[:1].tolist()[0] for c in rows if f",{c}=" in f",{name}"}
        label = label_of(run, str(name), alone=alone)
        yield FrameVariant(rows, run, label, index, {"variant": name, **swept})


def _numbers(column: "pd.Series[Any]") -> Values:
    """As integers if they all are, so that `astype(float)` changes no answer."""
    if column.dtype.kind != "f" and not column.hasnans:
        return column.to_numpy(np.int64)
    values = column.to_numpy(np.float64, na_value=np.nan)
    is_whole = (np.abs(values) < 2**53).all() and (values == values.round()).all()
    return values.astype(np.int64) if is_whole else np.where(np.isinf(values), np.nan, values)


def _description(settings: Mapping[str, Any]) -> str:
    """Say what `attrs` tell of the rules: `score_boards` and `load` each leave their own."""
    keys = ("dictionary", "min_length", "adjacency", "scoring")
    known = {key: settings[key] for key in keys if isinstance(settings.get(key), str | int)}
    rules = settings.get("rules") or readable_settings(known)
    return f"boards of a DataFrame; {rules}" if rules else "boards of a DataFrame"
