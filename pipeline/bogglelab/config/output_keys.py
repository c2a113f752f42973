"""The keys of [output] and [metrics], which are the same for a whole run."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

from bogglelab import values
from bogglelab.config.draft import Draft, Key, TableReader
from bogglelab.errors import InputError, error_context
from bogglelab.messages import quote_value
from bogglelab.results.columns import optional_columns
from bogglelab.results.expressions import Condition, Expression, Range
from bogglelab.values import MAX_BOARDS, whole_number

MAX_METRICS = 100
MAX_METRIC_NAME = 60

# What `summary` calls its own columns, beside those that begin with a numeric column's name.
_SUMMARY_COLUMNS = {"variant", "boards", "boards_planned", "best_board", "settings"}
_SUMMARY_ENDINGS = ("_mean", "_std", "_min", "_max")


def parse_keep(given: object) -> Condition:
    """A table of ranges, or texts that are each a condition or `COLUMN=LOW..HIGH`."""
    if isinstance(given, Mapping):
        return Condition(tuple(Range(column, *ends) for column, ends in _RANGES.table(given)))
    ranges, conditions = [], []
    for text in given if isinstance(given, list | tuple) else [given]:
        if not isinstance(text, str):
            example = f'{_RANGES.example}, or a condition such as "score >= 1000"'
            raise InputError(f"{quote_value(text)} is not a table such as {example}.")
        column, equals, ends = text.partition("=")
        if equals and column.strip().isidentifier() and not ends.startswith("="):
            ranges.append(Range(column.strip(), *values.bounds(ends)))
        elif (condition := Expression.parse(text)).is_condition:
            conditions.append(condition)
        else:
            raise InputError(
                f'{quote_value(text)} is neither a condition, such as "score >= 1000", '
                "nor COLUMN=LOW..HIGH, such as score=100..200."
            )
    return Condition(tuple(ranges), tuple(conditions))


def checked_metrics(
    given: Mapping[Any, object], numeric: Collection[str], taken: Collection[str]
) -> dict[str, Expression]:
    """Metrics by name, over the numeric columns. No name may be one that is `taken`."""
    if len(given) > MAX_METRICS:
        raise InputError(f"There are {len(given):,} metrics; the limit is {MAX_METRICS}.")
    used = {name.lower() for name in (*taken, *numeric, *_SUMMARY_COLUMNS)}
    used |= {column + ending for column in numeric for ending in _SUMMARY_ENDINGS}
    metrics = {}
    for written, text in given.items():
        with error_context(f"metrics.{written}"):
            name = _metric_name(written)
            own = [name + ending for ending in ("", "_low", "_high")]
            if clash := next((each for each in own if each.lower() in used), None):
                raise InputError(f"there is already a column {clash}. Choose another name.")
            used |= {each.lower() for each in own}
            expression = text if isinstance(text, Expression) else Expression.parse(text)
            metrics[name] = expression.over(numeric)
    return metrics


def _metric_name(value: object) -> str:
    if not 0 < len(name := values.plain_text(value)) <= MAX_METRIC_NAME:
        raise InputError(f"a metric's name has 1 to {MAX_METRIC_NAME} characters.")
    return name


def _columns(value: object) -> tuple[str, ...]:
    names = value.replace(",", " ").split() if isinstance(value, str) else value
    if not isinstance(names, list | tuple | set | frozenset):
        raise InputError(f'{quote_value(value)} is not a list of columns, such as ["cells_used"].')
    return tuple(values.choice(name, optional_columns()) for name in names)


_RANGES = TableReader(values.plain_text, values.bounds, '{score = "1000.."}')
_METRICS = TableReader(_metric_name, Expression.parse, '{dud = "word_count < 30"}')

DIR = Key("output.dir", values.path_text)
SHARD_SIZE = Key("output.shard_size", partial(whole_number, low=1, high=MAX_BOARDS))
KEEP = Key("output.keep", parse_keep, entries=_RANGES)
WORDS = Key("output.words", values.flag, False)
COLUMNS = Key("output.columns", _columns, ())
METRICS = Key("metrics", _METRICS.table, entries=_METRICS)


def is_for_whole_run(key: Key[Any]) -> bool:
    return key is METRICS or key.name.startswith("output.")


def keep_of(draft: Draft, numeric: Collection[str]) -> Condition:
    keep = draft[KEEP] or Condition()
    edits = tuple(Range(column, *ends) for column, ends in draft.edits_of(KEEP))
    with error_context(KEEP.name):
        whole_table = Condition(keep.ranges, keep.conditions).over(numeric)
        ranges = {bounds.column: bounds for bounds in whole_table.ranges}
        if len(ranges) < len(keep.ranges):
            raise InputError("a column is given twice. Remove one.")
        ranges |= {bounds.column: bounds for bounds in Condition(edits).over(numeric).ranges}
        return Condition(tuple(ranges.values()), keep.conditions).over(numeric)
