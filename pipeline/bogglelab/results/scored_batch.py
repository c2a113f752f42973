"""A batch of solved boards, as columns of numbers or as Arrow rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bogglelab.game.arrays import Integers
from bogglelab.game.arrow_arrays import WordViews, to_arrow
from bogglelab.game.board import BONUS_SIGNS, BoardBatch, Boards
from bogglelab.game.rules import Rules
from bogglelab.game.words import MILLION, WordList
from bogglelab.results.columns import Column, every_column

if TYPE_CHECKING:
    from bogglelab.solver.scores import Scores

_WORD_LIST = pa.list_(pa.field("element", pa.string()))
_WORD_TABLES: WeakKeyDictionary[WordList, tuple[WordViews, NDArray[np.uint8]]] = WeakKeyDictionary()


def row_schema(columns: Iterable[Column]) -> pa.Schema:
    """Return the Arrow schema of these columns."""
    return pa.schema(pa.field(c.name, _arrow_type(c.type), c.nullable) for c in columns)


def flat_rows(table: pa.Table) -> Iterator[dict[str, object]]:
    """Yield a table's rows for CSV or for a terminal, with spaces between the words of a list."""
    for row in zip(*(column.to_pylist() for column in table.columns), strict=True):
        cells = (" ".join(cell) if isinstance(cell, list) else cell for cell in row)
        yield dict(zip(table.column_names, cells, strict=True))


def _arrow_type(name: str) -> pa.DataType:
    if name.startswith("arrow:"):  # a carried type with no name, as a serialised schema
        return pa.ipc.read_schema(pa.py_buffer(bytes.fromhex(name[6:]))).types[0]
    return _WORD_LIST if name == "list" else pa.type_for_alias(name)


@dataclass(frozen=True, eq=False)
class ScoredBatch:
    """A batch of boards with their scores. Each column is computed when it is first needed."""

    batch: BoardBatch
    scores: "Scores"
    rules: Rules
    _texts: dict[str, pa.Array] = field(default_factory=dict)

    @property
    def boards(self) -> Boards:
        return self.batch.boards

    def __len__(self) -> int:
        return len(self.batch.ids)

    def carried(self, name: str) -> pa.ChunkedArray:
        """Return a column that came with the boards."""
        assert self.batch.carried is not None
        return self.batch.carried[name]

    def under(self, rules: Rules, scores: "Scores") -> "ScoredBatch":
        """Return the same boards with other scores. The two share the boards' text."""
        return replace(self, rules=rules, scores=scores)

    def take(self, which: NDArray[np.integer]) -> "ScoredBatch":
        """Select some of the boards by position. Their lists of words are dropped."""
        parts = self.scores._asdict().items()
        taken = {name: part[..., which] for name, part in parts if isinstance(part, np.ndarray)}
        scores = self.scores._replace(words=None, **taken)
        return ScoredBatch(self.batch.take(which), scores, self.rules)

    def numbers(self, name: str) -> NDArray[Any]:
        """Return a numeric column. A carried one has NaN for what is missing."""
        if name not in self._columns:  # not cached, since `table` would store these floats
            floats: NDArray[Any] = self.carried(name).cast(pa.float64(), safe=False).to_numpy()
            return floats
        if name not in self._numbers:
            self._numbers[name] = self._columns[name].compute(self)
        return self._numbers[name]

    def table(self, columns: Iterable[Column]) -> pa.Table:
        """Return these columns as an Arrow table."""
        columns = list(columns)
        values = (
            self._numbers[c.name] if c.name in self._numbers else c.compute(self) for c in columns
        )
        arrays = [to_arrow(each) if isinstance(each, np.ndarray) else each for each in values]
        return pa.Table.from_arrays(arrays, schema=row_schema(columns))

    def board_texts(self) -> pa.Array:
        return self._text("board", self.boards)

    def bonus_texts(self) -> pa.Array:
        boards = self.boards
        codes = np.zeros_like(boards.codes) if boards.bonuses is None else boards.bonuses
        return self._text("bonuses", Boards(boards.shape, tuple(BONUS_SIGNS), codes))

    def spelled(self, word_ids: Any) -> pa.Array:
        """The words with these ids, and null for -1."""
        return self._word_table[0].take(word_ids)

    def lengths(self, word_ids: NDArray[np.int32]) -> Integers:
        return self._word_table[1].take(word_ids).astype(np.int64)

    def word_lists(self) -> pa.ListArray:
        found = self.scores.words
        assert found is not None
        offsets = to_arrow(found.offsets.astype(np.int32))
        return pa.ListArray.from_arrays(offsets, self.spelled(found.ids), _WORD_LIST)

    def tag_totals(self, name: str, of_every_tag: Integers) -> NDArray[Any]:
        """Pick one tag's counts or points. The solver sums weights in millionths."""
        position = [tag.name for tag in self.rules.tags].index(name)
        totals: NDArray[Any] = of_every_tag[position]
        return totals / MILLION if self.rules.tags[position].is_weighted else totals

    def _text(self, name: str, boards: Boards) -> pa.Array:
        from bogglelab.generate.board_text import board_strings  # readers of rows need no Numba

        if name not in self._texts:
            self._texts[name] = board_strings(boards)
        return self._texts[name]

    @cached_property
    def _columns(self) -> dict[str, Column]:
        return every_column(tag.name for tag in self.rules.tags)

    @cached_property
    def _numbers(self) -> dict[str, NDArray[Any]]:
        return {}

    @property
    def _word_table(self) -> tuple[WordViews, NDArray[np.uint8]]:
        words = self.rules.words
        if words not in _WORD_TABLES:
            # Id -1, for no word, picks the 0. Bytes, because the solver leaves little cache.
            _WORD_TABLES[words] = WordViews(words), np.append(words.lengths, 0).astype(np.uint8)
        return _WORD_TABLES[words]
