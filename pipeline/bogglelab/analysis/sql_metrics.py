"""Gives a query the metrics that it names, as columns. Each is computed by its own `Expression`."""

import re
from typing import TYPE_CHECKING

import pyarrow as pa

from bogglelab.analysis.sql_types import quoted
from bogglelab.analysis.stored_rows import metric_column, require_computable
from bogglelab.results.metrics import Metric
from bogglelab.store.folder import RunFolder

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_NAMES = re.compile(
    r"""'(?:[^']|'')*' | --[^\n]* | /\*.*?\*/  # text and comments, which name nothing
        | (?P<alias> \bas\s+ )?
          (?: "(?P<quoted> (?:[^"]|"")* )" | (?P<bare> \w+ ) )
          (?P<call> \s*\( )?""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)


def metric_columns(connection: "DuckDBPyConnection", folder: RunFolder, query: str) -> list[str]:
    """Return the SQL that selects each metric that a query names. A condition is 0 or 1."""
    used = _names_in(query)
    metrics = [metric for name, metric in folder.manifest.metrics.items() if name.lower() in used]
    require_computable(folder, (metric.name for metric in metrics))
    schema = folder.manifest.output.schema
    return [
        f"{_add_function(connection, f'metric_{number}', metric, schema)} AS {quoted(metric.name)}"
        for number, metric in enumerate(metrics)
    ]


def _names_in(query: str) -> set[str]:
    """Find the names that may be columns. One that the query first gives with AS is its own."""
    is_own: dict[str, bool] = {}
    for found in _NAMES.finditer(query):
        name = found["bare"] or (found["quoted"] or "").replace('""', '"')
        if name and not found["call"]:
            is_own.setdefault(name.lower(), bool(found["alias"]))
    return {name for name, own in is_own.items() if not own}


def _add_function(
    connection: "DuckDBPyConnection", function: str, metric: Metric, schema: pa.Schema
) -> str:
    """Add an SQL function that computes a metric, and return the call to it."""
    columns = metric.expression.columns or ("board_id",)  # a constant needs a number of rows
    kinds = ("BIGINT" if schema.field(name).type == "int64" else "DOUBLE" for name in columns)
    members = {f"c{n}": kind for n, kind in enumerate(kinds)}

    def compute(packed: pa.ChunkedArray) -> pa.Array:
        values = metric_column(metric, pa.table(packed.flatten(), names=columns))
        return values.cast("int64") if metric.is_share else values

    connection.create_function(  # type: ignore[call-overload]  # it takes its enums as text too
        function,
        compute,
        [connection.struct_type(members)],
        connection.type("BIGINT" if metric.is_share else "DOUBLE"),
        type="arrow",
        null_handling="special",
    )
    pairs = zip(members.items(), columns, strict=True)
    packed = ", ".join(f"{member} := {quoted(name)}::{kind}" for (member, kind), name in pairs)
    return f"{function}(struct_pack({packed}))"
