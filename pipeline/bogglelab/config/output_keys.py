"""The keys of [output] and [metrics], which are the same for a whole run."""

from collections.abc import Collection
from functools import partial
from typing import Any

from bogglelab import values
from bogglelab.config.draft import Draft, Key, TableReader
from bogglelab.errors import InputError, error_context
from bogglelab.messages import quote_value
from bogglelab.results.columns import optional_columns
from bogglelab.results.conditions import RANGES_EXAMPLE, Condition, Range
from bogglelab.results.expressions import Expression
from bogglelab.results.metrics import metric_name
from bogglelab.values import MAX_BOARDS, whole_number


def _columns(value: object) -> tuple[str, ...]:
    names = value.replace(",", " ").split() if isinstance(value, str) else value
    if not isinstance(names, list | tuple | set | frozenset):
        raise InputError(f'{quote_value(value)} is not a list of columns, such as ["cells_used"].')
    return tuple(values.choice(name, optional_columns()) for name in names)


_RANGES = TableReader(values.plain_text, values.bounds, RANGES_EXAMPLE)
_METRICS = TableReader(metric_name, Expression.parse, '{dud = "word_count < 30"}')

DIR = Key("output.dir", values.path_text)
SHARD_SIZE = Key("output.shard_size", partial(whole_number, low=1, high=MAX_BOARDS))
KEEP = Key("output.keep", Condition.parse, entries=_RANGES)
WORDS = Key("output.words", values.flag, False)
COLUMNS = Key("output.columns", _columns, ())
METRICS = Key("metrics", _METRICS.table, entries=_METRICS)


def is_for_whole_run(key: Key[Any]) -> bool:
    """Say whether a key is the same for every variant of a run."""
    return key is METRICS or key.name.startswith("output.")


def keep_of(draft: Draft, numeric: Collection[str]) -> Condition:
    """Return the draft's `output.keep`, with any single ranges that were set after it."""
    metrics = dict(draft.edits_of(METRICS))
    edits = Condition(tuple(Range(column, *ends) for column, ends in draft.edits_of(KEEP)))
    with error_context(KEEP.name):
        keep = (draft[KEEP] or Condition()).resolved(numeric, metrics)
        ranges = {each.column: each for each in keep.ranges}
        if len(ranges) < len(keep.ranges):
            raise InputError("a column is given twice. Remove one.")
        ranges |= {each.column: each for each in edits.resolved(numeric, metrics).ranges}
    return Condition(tuple(ranges[column] for column in sorted(ranges)), keep.expressions)
