"""The keys of [output] and [metrics], which are the same for a whole run."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from bogglelab import values
from bogglelab.config.draft import Draft, Key, Setting, TableReader
from bogglelab.errors import InputError, error_context
from bogglelab.messages import quote_value
from bogglelab.results.columns import optional_columns
from bogglelab.results.conditions import RANGES_EXAMPLE, Condition, Range
from bogglelab.results.expressions import find_column
from bogglelab.results.metrics import MetricChange, Metrics
from bogglelab.values import MAX_BOARDS, whole_number


def _columns(value: object) -> tuple[str, ...]:
    names = value.replace(",", " ").split() if isinstance(value, str) else value
    if not isinstance(names, list | tuple | set | frozenset):
        raise InputError(f'{quote_value(value)} is not a list of columns, such as ["cells_used"].')
    return tuple(values.choice(name, optional_columns()) for name in names)


_RANGES = TableReader(values.plain_text, values.bounds, RANGES_EXAMPLE)

DIR = Key("output.dir", values.path_text)
SHARD_SIZE = Key("output.shard_size", partial(whole_number, low=1, high=MAX_BOARDS))
KEEP = Key("output.keep", Condition.parse, entries=_RANGES)
WORDS = Key("output.words", values.flag, False)
COLUMNS = Key("output.columns", _columns, ())
METRICS = Key("metrics", MetricChange.parse)  # set only an entry at a time, by `metric_setting`


def is_for_whole_run(key: Key[Any]) -> bool:
    """Say whether a key is the same for every variant of a run."""
    return key is METRICS or key.name.startswith("output.")


def metric_setting(path: Sequence[str], value: object) -> Setting:
    """Check `metrics.NAME`, `metrics.NAME.value` or `metrics.NAME.better`."""
    name, *keys = path
    if len(keys) > 1:
        raise InputError("there is no such key. A metric has only `value` and `better`.")
    change = MetricChange.parse(name, {keys[0]: value} if keys else value)
    return Setting(METRICS, f"{change.name}.{'better' if change.better else 'value'}", change)


def metric_changes(draft: Draft) -> list[MetricChange]:
    """List what a draft says of its metrics, in order."""
    return [change for _, change in draft.edits_of(METRICS)]


def keep_of(draft: Draft, numeric: Collection[str], metrics: Metrics) -> Condition:
    """Return the draft's `output.keep`, with any single ranges that were set after it."""
    keep, names = draft[KEEP] or Condition(), [*numeric, *metrics]
    with error_context(KEEP.name):
        ranges = {find_column(each.column, names): each for each in keep.ranges}
        if len(ranges) < len(keep.ranges):
            raise InputError("a column is given twice. Remove one.")
        for column, ends in draft.edits_of(KEEP):
            ranges[find_column(column, names)] = Range(column, *ends)
        return Condition(tuple(ranges.values()), keep.expressions).resolved(numeric, metrics)
