"""The variants of a DataFrame that has a run's columns."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from bogglelab.analysis.repeats import mean_repeats, sample_blocks
from bogglelab.analysis.variant_data import VariantData, label_of
from bogglelab.config.variant_names import is_swept
from bogglelab.errors import InputError
from bogglelab.game.arrays import Integers
from bogglelab.game.board import Boards
from bogglelab.messages import Phrase, quote_names
from bogglelab.readers.board_items import read_as_written
from bogglelab.readers.dataframes import is_from_bogglelab
from bogglelab.results.columns import TAG_ENDINGS, optional_columns
from bogglelab.results.expressions import Values
from bogglelab.results.metrics import STANDARD

# What `infer_dtype` calls Python objects that are all numbers or missing.
_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"}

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
            *(t + e for t in tags for e in TAG_ENDINGS),
        ]
        self.summarised = [name for name in dict.fromkeys(known) if name in self.columns]
        settings = {**rows.attrs, **rows.attrs.get("variants", {}).get(self.name, {}), **labels}
        self.phrases = _phrases(settings)
        self.every_column = [name for name in rows if isinstance(name, str)]
        self._converted: dict[str, pa.Array] = {}
        self._rows = rows.reset_index(drop=True)
        if "board_id" in numeric:
            self._rows = self._rows.sort_values("board_id", kind="stable")
        self._seed = None if settings.get("file") else settings.get("seed")

    @cached_property
    def draws(self) -> Set[object]:  # type: ignore[override]
        """Rows may have been filtered or sorted, so all their ids or all their boards must match.

        Without a seed, equal ids mean nothing: `score_boards` numbers any boards from 0.
        """
        draws: set[object] = set()
        if "board" in self._rows:
            draws.add(_digest(self._rows["board"]))
        if "board_id" in self._rows and self._seed is not None:
            draws.add((self._seed, _digest(self._rows["board_id"])))
        return draws

    @property
    def summary_extras(self) -> dict[str, Any]:
        if not (self.boards and "board" in self._rows and "score" in self.columns):
            return {}
        return {"best_board": self._rows["board"].iloc[self._rows["score"].argmax()]}

    def numbers(self, columns: Iterable[str], boards: range) -> dict[str, Values]:
        return {c: _numbers(self._rows[c].iloc[boards.start : boards.stop]) for c in columns}

    def cells(self, columns: Sequence[str], boards: range) -> pa.Table:
        for name in (name for name in columns if name not in self._converted):
            try:
                self._converted[name] = pa.array(self._rows[name], from_pandas=True)
            except pa.ArrowException:
                raise InputError(
                    f'The column "{name}" mixes kinds of value. Convert it, as with astype(str).'
                ) from None
        return pa.table(
            {name: self._converted[name][boards.start : boards.stop] for name in columns}
        )

    def categories(self, column: str) -> Sequence[object] | None:
        kind = self._rows[column].dtype
        return list(kind.categories) if isinstance(kind, pd.CategoricalDtype) else None

    def board_keys(self, boards: range) -> pa.ChunkedArray:
        block = self._rows["board"].iloc[boards.start : boards.stop]
        return pa.chunked_array([pa.array(_hashes(block), mask=block.isna().to_numpy())])

    def scored_boards(self, boards: range, chosen: Integers) -> tuple[Iterable[Boards], Values]:
        if "board" not in self._rows:
            raise InputError('The worth of a letter needs a column "board" in the DataFrame.')
        rows = self._rows.iloc[boards.start + chosen].dropna(subset=["board", "score"])
        boards_found = read_as_written(rows["board"], is_stored=is_from_bogglelab(rows))
        return [] if boards_found is None else [boards_found], _numbers(rows["score"])

    def _count_repeats(self) -> float:
        if self._seed is not None or "board" not in self._rows:
            return 1.0
        keys = list(map(self.board_keys, sample_blocks(self.spans)))
        return self._announce(mean_repeats(keys, self.boards))


def frame_variants(frame: pd.DataFrame, run: str, *, alone: bool) -> Iterator[FrameVariant]:
    """Divide a DataFrame by its column `variant`, or take it whole if it has none."""
    if not frame.columns.is_unique:
        twice = quote_names(map(str, frame.columns[frame.columns.duplicated()]))
        raise InputError(f"The DataFrame has two columns named {twice}. Drop or rename one.")
    if frame.attrs.get("keep"):
        log.warning("These rows are from a run with `keep`, so they are no fair sample.")
    frame = _with_typed_numbers(frame)
    if "variant" not in frame or frame.empty:
        yield FrameVariant(frame, run, run, 0, {})
        return
    groups = frame.groupby(frame["variant"], sort=False, observed=True, dropna=False)
    for index, (name, rows) in enumerate(groups):
        swept = {str(c): rows[c].iloc[:1].tolist()[0] for c in rows if is_swept(str(c), str(name))}
        label = label_of(run, str(name), alone=alone)
        yield FrameVariant(rows, run, label, index, {"variant": name, **swept})


def _with_typed_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    """Give a numeric type to each column that holds numbers as objects or as categories."""
    frame = frame.copy(deep=False)
    for name in frame.columns.drop("variant", errors="ignore"):
        column = frame[name]
        if name in STANDARD and isinstance(column.dtype, pd.CategoricalDtype):
            column = column.astype(object)
        if column.dtype == object and pd.api.types.infer_dtype(column) in _NUMBERS:
            frame[name] = pd.to_numeric(column.where(column.notna(), np.nan))
        elif name in STANDARD and not pd.api.types.is_numeric_dtype(column):
            raise InputError(
                f'The DataFrame\'s column "{name}" holds values that are not numbers. '
                "Convert it with pandas.to_numeric."
            )
    return frame


def _hashes(column: "pd.Series[Any]") -> Values:
    if column.dtype == object:
        column = column.astype(str)  # a board may be a list of rows, which has no hash
    return pd.util.hash_pandas_object(column, index=False, categorize=False).to_numpy()


def _digest(column: "pd.Series[Any]") -> int:
    return hash(_hashes(column).tobytes())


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
