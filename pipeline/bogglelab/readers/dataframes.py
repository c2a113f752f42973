"""Tables and columns in memory, whether they are pandas', Polars' or Arrow's.

None of those libraries is imported until one of its objects turns up.
"""

import json
from typing import TYPE_CHECKING, Any, Protocol, cast

if TYPE_CHECKING:
    import pandas as pd


COLUMNS_OF_OUR_ROWS = frozenset({"board_id", "board", "longest_word"})


class ArrowData(Protocol):
    """A Polars or Arrow table or column, or anything else that can export itself to Arrow."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


def is_table(value: object) -> bool:
    """Say whether a value is a DataFrame or an Arrow table, rather than one column or a list."""
    return _is_lazy_frame(value) or hasattr(value, "columns")


def as_column(value: object) -> object:
    """Turn a Polars Series into an Arrow array, which readers slice quickly. Others stay."""
    if _library(value) == "polars" and hasattr(value, "to_arrow"):
        return value.to_arrow()
    return value


def is_column(value: object) -> bool:
    """Say whether a value is a Series, or an array with one dimension."""
    if is_table(value):
        return False
    return getattr(value, "ndim", None) == 1 or hasattr(as_column(value), "to_pylist")


def is_from_bogglelab(boards: object) -> bool:
    """Say whether boards came from `roll` or are a run's rows, and so are in stored form."""
    if is_table(boards):
        return COLUMNS_OF_OUR_ROWS.issubset(heading for heading, _ in named_columns(boards))
    return {"source", "seed"} <= getattr(boards, "attrs", {}).keys()


def named_columns(table: Any) -> list[tuple[str, Any]]:
    """List a table's columns with their headings, each as a pandas Series or an Arrow array."""
    if hasattr(table, "iloc"):
        return [(str(heading), values) for heading, values in table.items()]
    table = _to_arrow(table)
    return list(zip(table.column_names, table.columns, strict=True))


def with_index(table: Any) -> Any:
    """Return a table with each named level of its pandas index as a last column."""
    for name in table.index.names if hasattr(table, "iloc") else ():
        if name is not None and name not in table.columns:
            table = table.assign(**{str(name): table.index.get_level_values(name)})
    return table


def to_pandas(table: Any) -> "pd.DataFrame":
    """Return a table as a pandas DataFrame, with any `attrs` that its Parquet file had."""
    if hasattr(table, "iloc"):
        return cast("pd.DataFrame", table)
    table = _to_arrow(table)
    frame: pd.DataFrame = table.to_pandas()
    frame.attrs = json.loads((table.schema.metadata or {}).get(b"PANDAS_ATTRS", "{}"))
    return frame


def _to_arrow(table: Any) -> Any:
    import pyarrow as pa

    if _is_lazy_frame(table):
        table = table.collect()
    # Polars' own export avoids the newest Arrow types, which not every function takes.
    return table.to_arrow() if _library(table) == "polars" else pa.table(table)


def _is_lazy_frame(value: object) -> bool:
    return _library(value) == "polars" and hasattr(value, "collect")


def _library(value: object) -> str:
    return type(value).__module__.partition(".")[0]
