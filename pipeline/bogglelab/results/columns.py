"""The one table of columns: each one's type, encoding, computation and tally.

Settings and readers use it too, so it imports neither the solver nor Arrow.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, Protocol

from bogglelab.game.board import BoardBatch
from bogglelab.game.rules import Tag

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa
    from numpy.typing import NDArray

    from bogglelab.solver.scores import Scores

LENGTH_COLUMNS = (*(f"words_{length}" for length in range(1, 10)), "words_10_plus")
TAG_ENDINGS = ("_count", "_score")

# Chosen by measurement. A dictionary costs half as much again for integers, and twice as much
# for boards. Columns that are nearly all zero compress fastest as they are.
_DELTAS, _TEXTS = "DELTA_BINARY_PACKED", "DELTA_LENGTH_BYTE_ARRAY"
_NEARLY_ZERO = {"words_1", "words_2", "words_9", "words_10_plus"}


class ColumnInputs(Protocol):
    """What a column is computed from. `ScoredBatch` provides it."""

    @property
    def batch(self) -> BoardBatch: ...
    @property
    def scores(self) -> "Scores": ...
    def carried(self, name: str) -> "pa.ChunkedArray": ...
    def board_texts(self) -> "pa.Array": ...
    def bonus_texts(self) -> "pa.Array": ...
    def spelled(self, word_ids: Any) -> "pa.Array": ...
    def lengths(self, word_ids: "NDArray[np.int32]") -> "NDArray[np.int64]": ...
    def word_lists(self) -> "pa.ListArray": ...
    def tag_totals(self, name: str, of_every_tag: "NDArray[np.int64]") -> "NDArray[Any]": ...


@dataclass(frozen=True)
class Column:
    """One column of a run's rows. A manifest stores its name, type and tally."""

    name: str
    # Gives NumPy numbers or an Arrow array.
    compute: Callable[[ColumnInputs], Any] = field(compare=False, repr=False)
    # int64 throughout: smaller types overflow in an analyst's arithmetic, and save nothing on disk.
    type: str = "int64"
    tally: Literal["histogram", "sums", "mean"] | None = "histogram"
    encoding: str | None = _DELTAS  # Parquet's; None for a dictionary
    nullable: bool = False
    statistics: bool = True  # so that a filter can skip row groups
    when: Literal["always", "bonuses", "asked", "words"] = "always"
    extra: str | None = None  # what the solver must work out for it

    @property
    def is_numeric(self) -> bool:
        """Whether `keep`, metrics and objectives can use it."""
        is_number = self.type.startswith(("int", "uint", "float", "double", "bool"))
        return is_number and self.name != "board_id"


def _text(name: str, compute: Callable[[ColumnInputs], Any], **options: Any) -> Column:
    defaults: dict[str, Any] = {"type": "string", "encoding": _TEXTS, "statistics": False}
    return Column(name, compute, tally=None, **defaults | options)


def _length_column(row: int, name: str) -> Column:
    encoding = "PLAIN" if name in _NEARLY_ZERO else _DELTAS
    return Column(name, lambda s: s.scores.by_length[row], encoding=encoding, statistics=False)


COLUMNS = [
    Column("board_id", lambda s: s.batch.ids, tally=None),
    _text("board", lambda s: s.board_texts()),
    _text("bonuses", lambda s: s.bonus_texts(), when="bonuses"),
    Column("word_count", lambda s: s.scores.word_count),
    Column("score", lambda s: s.scores.score),
    _text("longest_word", lambda s: s.spelled(s.scores.longest), nullable=True),
    Column("longest_length", lambda s: s.lengths(s.scores.longest)),
    *(_length_column(row, name) for row, name in enumerate(LENGTH_COLUMNS)),
    Column("cells_used", lambda s: s.scores.cells_used, when="asked", extra="cells_used"),
    _text(
        "best_word", lambda s: s.spelled(s.scores.best), nullable=True, when="asked", extra="best"
    ),
    Column("best_points", lambda s: s.scores.best_points, when="asked", extra="best"),
    _text(
        "words", lambda s: s.word_lists(), type="list", encoding=None, nullable=True, when="words"
    ),
]


def tag_columns(tag: str) -> list[Column]:
    """Return the two columns of a tag."""
    return [
        Column(f"{tag}_count", lambda s: s.tag_totals(tag, s.scores.tag_counts)),
        Column(f"{tag}_score", lambda s: s.tag_totals(tag, s.scores.tag_scores)),
    ]


def weighted_columns(tags: Iterable[Tag]) -> set[str]:
    """Name the columns of those tags that have weights."""
    return {column.name for tag in tags if tag.is_weighted for column in tag_columns(tag.name)}


def with_weights(columns: Iterable[Column], tags: Iterable[Tag]) -> tuple[Column, ...]:
    """Make floats of the weighted tags' columns, which have too many values for a histogram."""
    weighted = weighted_columns(tags)
    return tuple(
        replace(column, type="double", tally="mean") if column.name in weighted else column
        for column in columns
    )


def carried_column(name: str, arrow_type: str) -> Column:
    """Return a column that is copied from a file of boards."""
    return Column(name, lambda s: s.carried(name), arrow_type, None, None, nullable=True)


def columns_for(
    tags: Iterable[str] = (),
    asked: Collection[str] = (),
    *,
    bonuses: bool = False,
    words: bool = False,
) -> tuple[Column, ...]:
    """The columns of a row, in order."""
    wanted = {"always": True, "bonuses": bonuses, "words": words}
    chosen = [column for column in COLUMNS if wanted.get(column.when, column.name in asked)]
    tagged = [column for tag in tags for column in tag_columns(tag)]
    return tuple(sorted(chosen + tagged, key=lambda column: column.when == "words"))


def every_column(tags: Iterable[str] = ()) -> dict[str, Column]:
    """Return every column that can be computed with these tags, by name."""
    columns = columns_for(tags, optional_columns(), bonuses=True, words=True)
    return {column.name: column for column in columns}


def optional_columns() -> list[str]:
    """List the names that `output.columns` may ask for."""
    return [column.name for column in COLUMNS if column.when == "asked"]


def numeric_columns(tags: Iterable[str] = ()) -> list[str]:
    """List the names that a metric or a condition may use."""
    return [name for name, column in every_column(tags).items() if column.is_numeric]


def extras_for(names: Collection[str]) -> frozenset[str]:
    """Return what the solver must work out, beyond the usual, for these columns."""
    return frozenset(column.extra for column in COLUMNS if column.extra and column.name in names)
