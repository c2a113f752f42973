"""Gives a query the metrics that it names, as columns. Each is computed by its own `Expression`."""

from typing import TYPE_CHECKING

import pyarrow as pa

from bogglelab.analysis.sql_types import quoted
from bogglelab.analysis.stored_rows import metric_column, require_computable
from bogglelab.results.metrics import Metric
from bogglelab.store.folder import RunFolder

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation


class RowsView:
    """The table of a run's rows, which gains a metric only when a query fails without it.

    So no metric can take a name from a query that has its own meaning for it, such as an alias.
    """

    def __init__(
        self,
        connection: "DuckDBPyConnection",
        folder: RunFolder,
        rows: "DuckDBPyRelation",
        stored: str,
    ) -> None:
        self._connection, self._folder, self._rows = connection, folder, rows
        self._columns = [stored]
        self._unused = list(folder.manifest.metrics.values())
        self._create()

    def add_metrics_named_by(self, error: Exception) -> bool:
        """Add the metrics that DuckDB says it cannot find. Return False if there are none."""
        complaint = str(error).partition("\n")[0].lower()
        named = [metric for metric in self._unused if f'"{metric.name.lower()}"' in complaint]
        require_computable(self._folder, (metric.name for metric in named))
        schema = self._folder.manifest.output.schema
        for metric in named:
            call = _add_function(self._connection, f"metric_{len(self._columns)}", metric, schema)
            self._columns.append(f"{call} AS {quoted(metric.name)}")
            self._unused.remove(metric)
        if named:
            self._create()
        return bool(named)

    def _create(self) -> None:
        name = self._folder.manifest.output.folder
        self._rows.project(", ".join(self._columns)).create_view(name)


def _add_function(
    connection: "DuckDBPyConnection", function: str, metric: Metric, schema: pa.Schema
) -> str:
    """Add an SQL function that computes a metric, and return its call. A condition is 0 or 1."""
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
