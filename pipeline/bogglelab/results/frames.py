"""Arrow rows as the pandas values that users get, with no cell rounded or cut short."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa


def to_frame(table: pa.Table) -> pd.DataFrame:
    """Convert a table, each column as `to_series` does."""
    columns = {name: to_series(table[name]) for name in table.column_names}
    return pd.DataFrame(columns, index=pd.RangeIndex(len(table)), copy=False)


def to_series(column: pa.ChunkedArray) -> "pd.Series[Any]":
    """Convert a column. Lists stay lists, and an empty cell does not turn integers into floats."""
    kind = column.type
    series: pd.Series[Any]
    if column.null_count and pa.types.is_integer(kind):
        prefix = "Int" if pa.types.is_signed_integer(kind) else "UInt"
        nullable = pd.api.types.pandas_dtype(f"{prefix}{kind.bit_width}")
        series = column.to_pandas(types_mapper={kind: nullable}.get)
    elif column.null_count and pa.types.is_boolean(kind):
        series = column.to_pandas(types_mapper={kind: pd.BooleanDtype()}.get)
    elif pa.types.is_list(kind) and pa.types.is_string(kind.value_type):
        series = arrays_as_lists(column.to_pandas())  # which holds each distinct word only once
    elif pa.types.is_nested(kind):
        series = pd.Series(column.to_pylist(), dtype=object)
    else:
        series = column.to_pandas()
    return series


def arrays_as_lists(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    """Turn cells that are NumPy arrays, which `to_csv` would cut short, into lists."""
    return pd.Series([_as_list(cell) for cell in cells], cells.index, object, cells.name)


def _as_list(cell: object) -> object:
    if not isinstance(cell, np.ndarray):
        return cell
    items = cell.tolist()
    if items and isinstance(items[0], np.ndarray):
        return [_as_list(item) for item in items]
    return items
