"""A run's rows as a DataFrame."""

import json
import warnings
from collections.abc import Iterator, Sequence
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from bogglelab.analysis.memory import MemoryBudget
from bogglelab.analysis.run_variants import RunVariant, kept_note, unfinished_note, variants_of
from bogglelab.analysis.stored_rows import (
    RunLocation,
    found_rows,
    read_rows,
    readable_schema,
    rows_schema,
)
from bogglelab.errors import InputError
from bogglelab.messages import quote_names
from bogglelab.results.frames import to_frame
from bogglelab.results.metrics import Metrics
from bogglelab.store.folder import RunFolder

Filters: TypeAlias = Sequence[Sequence[object]] | ds.Expression

_ADVICE = (
    "Take less with `columns=`, `filters=` or `limit=`. "
    "`summary`, `histogram` and `bogglelab sql` cover every board in little memory."
)


def load_rows(
    run: RunLocation,
    *,
    columns: Sequence[str] | None = None,
    filters: Filters | None = None,
    limit: int | None = None,
) -> pd.DataFrame:
    """Read a run's rows, or a search's, into a DataFrame. Refuse what would not fit in memory."""
    if limit is not None and not (isinstance(limit, Integral) and limit >= 0):
        raise InputError(f"limit is {limit!r}. Give a whole number of rows, 0 or more.")
    if (found := found_rows(run)) is not None:
        names, condition = _chosen(found.schema, columns).names, _condition(found.schema, filters)
        boards = to_frame(ds.dataset(found).to_table(names, condition)[:limit])
        boards.attrs = json.loads(found.schema.metadata[b"PANDAS_ATTRS"])
        return boards
    folder = RunFolder.open(run)
    readable = readable_schema(folder)
    schema = rows_schema(folder) if columns is None else _chosen(readable, columns)
    condition = _condition(readable, _with_truth_values(filters, folder.manifest.metrics))
    variants = variants_of(folder)
    tables = (table for data in variants for table in _first(limit, data, schema.names, condition))
    is_every_row = condition is None and not folder.manifest.output.keep
    expected = sum(min(o.boards, limit or o.boards) for o in variants) if is_every_row else None
    frame = to_frame(_gather(tables, schema, expected))
    frame.attrs.update(_attrs(folder))
    if unfinished := unfinished_note(folder):
        warnings.warn(unfinished, stacklevel=2)
    if kept := kept_note(folder):
        message = f"{kept}, so these are not a fair sample. `summary` covers every board."
        warnings.warn(message, stacklevel=2)
    return frame


def _chosen(schema: pa.Schema, columns: Sequence[str] | None) -> pa.Schema:
    if columns is None:
        return schema
    names = dict.fromkeys([columns] if isinstance(columns, str) else columns)
    for name in names:
        if name not in schema.names:
            raise InputError(f'The run has no column "{name}". It has {quote_names(schema.names)}.')
    return pa.schema([schema.field(name) for name in names])


def _with_truth_values(filters: Any, metrics: Metrics) -> Any:
    """Let a filter compare a metric that is a condition with 0 and 1, which Arrow would refuse."""
    if not isinstance(filters, list | tuple):
        return filters
    if len(filters) != 3 or not isinstance(filters[0], str):
        return [_with_truth_values(each, metrics) for each in filters]
    name, operator, value = filters
    if name in metrics and metrics[name].is_share and isinstance(value, Real) and value in (0, 1):
        return name, operator, bool(value)
    return filters


def _condition(schema: pa.Schema, filters: Filters | None) -> ds.Expression | None:
    if filters is None or (isinstance(filters, list) and not filters):
        return None
    try:
        condition = pq.filters_to_expression(filters)
        schema.empty_table().filter(condition)
    except (pa.ArrowException, TypeError, ValueError, LookupError) as error:
        reason = str(error).partition("\n")[0].partition(" in board_id: ")[0]
        raise InputError(
            f"Cannot use filters={filters!r} ({reason}). Give a list such as "
            f'[("score", ">=", 500)], over the columns {quote_names(schema.names)}.'
        ) from None
    return condition


def _first(
    limit: int | None, data: RunVariant, columns: list[str], condition: ds.Expression | None
) -> Iterator[pa.Table]:
    wanted = data.boards if limit is None else limit
    tables = read_rows(data.folder, data.shards, columns, condition)
    while wanted and (table := next(tables, None)):
        # A slice would hold on to its whole row group, and there may be one for each variant.
        yield table if len(table) <= wanted else table.take(np.arange(wanted))
        wanted -= min(len(table), wanted)


def _gather(tables: Iterator[pa.Table], schema: pa.Schema, expected: int | None) -> pa.Table:
    """Join the tables, refusing as soon as it is clear that they would not fit in memory."""
    budget = MemoryBudget(_ADVICE)
    gathered, rows, size = [], 0, 0
    for table in tables:
        gathered.append(table)
        rows, size = rows + len(table), size + table.nbytes
        what = f"{expected:,} rows" if expected else f"just the first {rows:,} of these rows"
        budget.check(what, size / rows * (expected or rows))
    return pa.concat_tables(gathered) if gathered else schema.empty_table()


def _attrs(folder: RunFolder) -> dict[str, Any]:
    """The frame's `attrs`: those in the files, and the manifest's settings and progress."""
    variants = {entry.name: entry.settings.flat() for entry in folder.entries}
    first, *others = variants.values()
    attrs = {key: value for key, value in first.items() if all(o.get(key) == value for o in others)}
    if folder.manifest.is_experiment:
        attrs["variants"] = {
            name: {key: value for key, value in settings.items() if key not in attrs}
            for name, settings in variants.items()
        }
    progress = {"boards_done": folder.boards_done, "boards_total": folder.manifest.boards}
    return attrs | folder.manifest.output.attrs | progress
