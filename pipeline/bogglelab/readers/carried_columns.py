"""The type of each column that a run carries over from a table of boards.

The whole file decides it, and no type may round a cell or merge two different values. Where
numbers would do either, the column is text.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

from bogglelab.readers.board_arrays import as_arrow, as_text

# What text may become, in order of preference. 007 and an id of twenty digits stay text.
_PATTERNS = {
    pa.int64(): r"0|-?[1-9]\d{0,17}",
    pa.float64(): r"-?(0|[1-9]\d{0,14}|(0|[1-9]\d*)?\.\d+|\d+(\.\d+)?e[-+]?\d{1,3}|inf|nan)",
    pa.bool_(): "true|false",
}
_MISSING = r"#?n/?a|null"  # among numbers only: NA is also Namibia
_PADDED = r"-?\d*\.\d*[1-9]0+"  # as 1.10 is
_THOUSANDS = r"-?[1-9]\d{0,2}\.\d{3}"
_SAFE_DIGITS = 15  # any number of so many digits survives being a float


class TextColumn:
    """A column of a CSV file, whose type is the first that holds every cell."""

    def __init__(self, has_decimal_commas: bool) -> None:
        self.changed_at = 0  # the line that last changed its type
        self._has_decimal_commas = has_decimal_commas
        self._kinds = list(_PATTERNS)
        self._is_empty = True
        self._padded: list[pa.Array] = []

    @property
    def type(self) -> pa.DataType:
        return self._kinds[0] if self._kinds and not self._is_empty else pa.string()

    def add(self, cells: Sequence[str], lines: Sequence[int]) -> pa.Array:
        """Take in some cells, and return them as an array for `convert`."""
        column = pa.array([text or None for text in cells], pa.string())
        if not self._kinds:
            return column
        values = self._values(column)
        if self._is_empty and values.null_count < len(values):
            self._is_empty, self.changed_at = (
                False,
                lines[pc.index(values.is_valid(), True).as_py()],
            )
        for kind in list(self._kinds):
            if kind == pa.float64() and self.type == pa.int64():
                misfit = pc.index(pc.greater(pc.utf8_length(values), _SAFE_DIGITS), True).as_py()
            else:
                misfit = self._first_misfit(column, values, kind)
            if misfit >= 0:
                self.changed_at = lines[misfit] if kind == self.type else self.changed_at
                self._kinds.remove(kind)
        if self.type == pa.float64():
            self._padded.append(pc.unique(values.filter(_matches(values, _PADDED))))
        return column

    def settle(self, columns: Iterable[pa.Array]) -> None:
        """Make the column text if one number is spelled in two ways, as 1.1 and 1.10 are."""
        padded = pc.unique(pa.chunked_array(self._padded, pa.string()))
        if self.type != pa.float64() or not len(padded):
            return
        bare = pc.unique(pc.utf8_rtrim(padded, "0"))
        has_twins = (pc.any(pc.is_in(self._values(column), bare)).as_py() for column in columns)
        if len(bare) < len(padded) or any(has_twins):
            self._kinds = []

    def convert(self, column: pa.Array) -> pa.Array:
        """Give cells the column's type."""
        return column if self.type == pa.string() else self._values(column).cast(self.type)

    def _values(self, column: pa.Array) -> pa.Array:
        """Write cells as Arrow parses numbers, with nulls for those that are missing."""
        values = pc.utf8_trim_whitespace(column)
        if self._has_decimal_commas:
            values = pc.replace_substring(values, ",", ".")
        return pc.if_else(_matches(values, f"|{_MISSING}"), None, values)

    def _first_misfit(self, column: pa.Array, values: pa.Array, kind: pa.DataType) -> int:
        """Find the first cell that a type cannot hold, or return -1."""
        fits = _matches(values, _PATTERNS[kind])
        if kind == pa.bool_():
            fits = pc.and_kleene(fits, pc.invert(_matches(column, _MISSING)))
        if kind == pa.float64() and self._has_decimal_commas:  # where 1.200 may be 1,200
            fits = pc.and_(fits, pc.invert(_matches(column, _THOUSANDS)))
        misfit: int = pc.index(fits, False).as_py()
        if misfit >= 0 or kind != pa.float64():
            return misfit
        is_long = pc.or_(
            pc.greater(pc.utf8_length(values), _SAFE_DIGITS), _matches(values, ".*e.*")
        )
        long = values.filter(is_long)
        shortest = long.cast(kind).cast(pa.string())
        for text in long.filter(pc.not_equal(long, shortest)).to_pylist():
            if Decimal(text) != Decimal(repr(float(text))):
                return int(pc.index(values, text).as_py())
        return -1


class TypedColumn:
    """A column of JSON, Parquet or a DataFrame, whose parts may have different types."""

    def __init__(self) -> None:
        self.changed_at = 0  # the first row of the part that last changed its type
        self._kind, self._is_mixed = pa.null(), False

    @property
    def type(self) -> pa.DataType:
        return pa.string() if self._kind == pa.null() else self._kind

    def add(self, cells: object, lines: Sequence[int]) -> pa.Array:
        """Take in some cells, and return them as an array for `convert`."""
        column = as_arrow(cells)
        if pa.types.is_dictionary(column.type):
            column = column.dictionary_decode()
        if "struct<>" in str(column.type):  # which Parquet cannot hold
            column = as_text(column.to_pylist())
        elif "pandas.interval" in str(column.type):
            column = as_text(column.to_pandas().tolist())
        if column.type in (pa.large_string(), pa.string_view()):
            column = column.cast(pa.string())
        if column.type not in (self._kind, pa.null()):
            self._is_mixed = self._is_mixed or self._kind != pa.null()
            self._kind = _common_type(self._kind, column.type)
            self.changed_at = lines[max(pc.index(column.is_valid(), True).as_py(), 0)]
        return column

    def settle(self, columns: Iterable[pa.Array]) -> None:
        """Make the column text if its common type would change a value."""
        try:
            for column in columns if self._is_mixed else ():
                self.convert(column)
        except pa.ArrowException:
            self._kind = pa.string()

    def convert(self, column: pa.Array) -> pa.Array:
        """Give cells the column's type."""
        if self.type == pa.string() and column.type not in (pa.string(), pa.null()):
            return as_text(column.to_pylist())
        return column.cast(self.type)


def _matches(texts: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(texts, f"(?i)^({pattern})$")


def _common_type(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    if first == pa.null():
        return second
    if "struct" not in f"{first} {second}":  # or each object would gain the others' keys
        with suppress(pa.ArrowException):
            schemas = [pa.schema({"": kind}) for kind in (first, second)]
            return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    return pa.string()
