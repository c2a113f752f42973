"""The variants of a DataFrame that has a run's columns."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from bogglelab.analysis.variant_data import VariantData, label_of
from bogglelab.config.variant_names import is_swept
from bogglelab.errors import InputError
from bogglelab.game.arrays import Integers
from bogglelab.game.board import Boards
from bogglelab.messages import Phrase, quote_names
from bogglelab.readers.board_items import read_as_written
from bogglelab.readers.dataframes import is_from_bogglelab
from bogglelab.results.columns import optional_columns
from bogglelab.results.expressions import Values
from bogglelab.results.metrics import STANDARD

log = logging.getLogger(__name__)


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
        self.phrases = _phrases(settings)
        self._rows = rows.reset_index(drop=True)
        if "board_id" in numeric:
            self._rows = self._rows.sort_values("board_id", kind="stable")
        # Rows may have been filtered, so two frames pair off only if they hold the very same ids.
        self.draws = None
        if key := next((name for name in ("board_id", "board") if name in rows), None):
            hashes = pd.util.hash_pandas_object(self._rows[key], index=False, categorize=False)
            self.draws = settings.get("seed"), hash(hashes.to_numpy().tobytes())

    @property
    def summary_extras(self) -> dict[str, Any]:
        if not (self.boards and "board" in self._rows and "score" in self.columns):
            return {}
        return {"best_board": self._rows["board"].iloc[self._rows["score"].argmax()]}

    def numbers(self, columns: Iterable[str], boards: range) -> dict[str, Values]:
        return {c: _numbers(self._rows[c].iloc[boards.start : boards.stop]) for c in columns}

    def scored_boards(self, boards: range, chosen: Integers) -> tuple[Iterable[Boards], Values]:
        if "board" not in self._rows:
            raise InputError('The worth of a letter needs a column "board" in the DataFrame.')
        rows = self._rows.iloc[boards.start + chosen].dropna(subset=["board", "score"])
        boards_found = read_as_written(rows["board"], is_stored=is_from_bogglelab(rows))
        return [] if boards_found is None else [boards_found], _numbers(rows["score"])


def frame_variants(frame: pd.DataFrame, run: str, *, alone: bool) -> Iterator[FrameVariant]:
    """Divide a DataFrame by its column `variant`, or take it whole if it has none."""
    if not frame.columns.is_unique:
        twice = quote_names(map(str, frame.columns[frame.columns.duplicated()]))
        raise InputError(f"The DataFrame has two columns named {twice}. Drop or rename one.")
    if frame.attrs.get("keep"):
        log.warning("These rows are from a run with `keep`, so they are no fair sample.")
    if "variant" not in frame or frame.empty:
        yield FrameVariant(frame, run, run, 0, {})
        return
    groups = frame.groupby(frame["variant"], sort=False, observed=True, dropna=False)
    for index, (name, rows) in enumerate(groups):
        swept = {str(c): rows[c].iloc[:1].tolist()[0] for c in rows if is_swept(str(c), str(name))}
        label = label_of(run, str(name), alone=alone)
        yield FrameVariant(rows, run, label, index, {"variant": name, **swept})


def _numbers(column: "pd.Series[Any]") -> Values:
    """Return a column as integers if it can be, so that `astype(float)` changes no answer."""
    if column.dtype.kind != "f" and not column.hasnans:
        return column.to_numpy(np.int64)
    values = column.to_numpy(np.float64, na_value=np.nan)
    is_whole = (np.abs(values) < 2**53).all() and (values == values.round()).all()
    return values.astype(np.int64) if is_whole else np.where(np.isinf(values), np.nan, values)


def _phrases(settings: Mapping[str, Any]) -> dict[str, Phrase]:
    """Describe the rules as far as `attrs` give them: `score_boards` and `load` each leave some."""
    phrases = {"boards": Phrase("boards of a DataFrame")}
    if settings.get("rules"):
        return phrases | {"rules": Phrase(str(settings["rules"]))}
    known = {key: value for key, value in settings.items() if isinstance(value, str | int)}
    if "dictionary" in known:
        phrases["dictionary"] = Phrase(str(known["dictionary"]), after="words")
    if "min_length" in known:
        phrases["length"] = Phrase(f"{known['min_length']}+", after="letters")
    for key in ("adjacency", "scoring"):
        if key in known:
            phrases[key] = Phrase(str(known[key]), after=key)
    if known.get("adjacency") == "none":
        phrases["adjacency"] = Phrase("any order")
    return phrases
