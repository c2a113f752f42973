"""Gives carried columns their own types in SQL, where Parquet holds only a number or UTC."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

import pyarrow as pa

if TYPE_CHECKING:
    import pandas as pd
    from duckdb import DuckDBPyConnection

_INTERVALS = {
    "s": "to_microseconds({} * 1000000)",
    "ms": "to_microseconds({} * 1000)",
    "us": "to_microseconds({})",
    "ns": "to_microseconds({} // 1000)",  # DuckDB has no finer interval
}


def quoted(name: str) -> str:
    """Write a column's name so that SQL takes it as a name, whatever it holds."""
    return '"' + name.replace('"', '""') + '"'


def typed_columns(connection: "DuckDBPyConnection", schema: pa.Schema) -> str:
    """Return the SQL that selects every column of a run's files, each in its own type.

    A duration is an INTERVAL. SQL has no periods, so one is its text, such as 2024-03.
    """
    changed = []
    for position, field in enumerate(schema):
        name = quoted(field.name)
        if pa.types.is_duration(field.type):
            changed.append(f"{_INTERVALS[field.type.unit].format(name)} AS {name}")
        elif _is_period(field.type):
            function = f"period_text_{position}"
            _add_period_function(connection, function, field.type.freq)
            changed.append(f"{function}({name}) AS {name}")
    return f"* REPLACE ({', '.join(changed)})" if changed else "*"


def use_carried_zone(connection: "DuckDBPyConnection", schema: pa.Schema) -> None:
    """Reckon days and hours in the zone of the carried times, if they share one with a name."""
    zones = {kind.tz for kind in schema.types if pa.types.is_timestamp(kind) and kind.tz}
    if len(zones) == 1:
        named = "SELECT name FROM pg_timezone_names() WHERE name = ?"
        if zone := connection.execute(named, list(zones)).fetchone():
            connection.execute(f"SET TimeZone = '{zone[0]}'")


def restore_types(frame: "pd.DataFrame", schema: pa.Schema) -> None:
    """Give each column of a result that is named after a carried one its zone or its period."""
    import pandas as pd

    for field in schema:
        if field.name not in frame:
            continue
        column = frame[field.name]
        if pa.types.is_timestamp(field.type) and field.type.tz:
            if isinstance(column.dtype, pd.DatetimeTZDtype):
                frame[field.name] = column.dt.tz_convert(field.type.tz)
        elif _is_period(field.type):
            frame[field.name] = _as_periods(column, field.type.freq)


def _as_periods(column: "pd.Series[Any]", frequency: str) -> "pd.Series[Any]":
    """Parse the texts of periods. A query may have put other values under the name, which stay."""
    import pandas as pd

    try:
        periods = {text: pd.Period(text, frequency) for text in column.dropna().unique()}
    except (TypeError, ValueError):
        return column
    if any(str(period) != text for text, period in periods.items()):
        return column
    return pd.Series([periods.get(text) for text in column], dtype=pd.PeriodDtype(frequency))


def _is_period(kind: pa.DataType) -> bool:
    return getattr(kind, "extension_name", None) == "pandas.period"


def _add_period_function(connection: "DuckDBPyConnection", name: str, frequency: str) -> None:
    """Add an SQL function from the number that stands for a period to the period's text."""
    import pandas as pd

    @lru_cache(maxsize=1 << 16)
    def text_of(ordinal: int) -> str:
        return str(pd.Period(ordinal=ordinal, freq=frequency))

    connection.create_function(name, text_of)
