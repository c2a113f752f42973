"""Counts how many boards have each value, for any number of boards, in bounded memory.

Where there are too many different values, they are rounded by dropping their last bits. Further
passes then look again at just the rounded values in which a percentile lies, until each is exact.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bogglelab.game.arrays import Integers
from bogglelab.results.distribution import QUANTILES, quantile_ranks
from bogglelab.results.expressions import Values
from bogglelab.results.tally import Histogram

MOST_VALUES = 100_000  # that are listed one by one
_MOST_IN_GROUPS = 1_000_000  # in all the groups together
# Dropped at a time. A second look starts from 38 values in each group and must gain this many bits,
# so there has to be room for 152 values in each of the most groups that there can be.
_BITS_STEP = 2

# Makes a pass over the rows. It calls its argument with each piece's groups and values.
Scan = Callable[[Callable[[Integers, Values], pa.Table]], Iterator[pa.Table]]


class ValueCounts(NamedTuple):
    """A histogram for each group, and whether any of their values are rounded."""

    histograms: list[Histogram]
    is_rounded: bool


def count_values(scan: Scan, repeats: Sequence[float]) -> ValueCounts:
    """Count the values of each group. `repeats` has a number for each, as in `Distribution`."""
    most = MOST_VALUES if len(repeats) == 1 else _MOST_IN_GROUPS
    counts, bits = _count(scan, most)
    is_rounded = bits > 0
    while bits:
        wanted = _at_percentiles(counts, repeats)
        others = counts.join(wanted, ["group", "value"], join_type="left anti", use_threads=False)
        finer, bits = _count(scan, most, wanted, bits)
        counts = _joined(others, finer)
    histograms = _by_group(counts, len(repeats))
    if not is_rounded:
        histograms = [Histogram(_whole_if_possible(h.values), h.counts) for h in histograms]
    return ValueCounts(histograms, is_rounded)


def _count(
    scan: Scan, most: int, wanted: pa.Table | None = None, wanted_bits: int = 0
) -> tuple[pa.Table, int]:
    """Count each group's values, or those that round to `wanted`. Return the bits dropped too."""
    bits = 0

    def count(groups: Integers, values: Values) -> pa.Table:
        has_value = np.isfinite(values)
        # Adding 0 turns booleans into integers, and -0.0 into 0.0.
        groups, values = groups[has_value], values[has_value] + np.int64(0)
        rows = pa.table({"group": groups, "value": values, "boards": np.ones_like(groups)})
        if wanted is not None:
            rows = rows.append_column("near", pa.array(_rounded(values, wanted_bits)))
            keys = ["group", "near"], ["group", "value"]
            rows = rows.join(wanted, *keys, join_type="left semi", use_threads=False)
        return _summed(rows, bits)

    nothing = np.zeros(0, np.int64)
    total = pa.table({"group": nothing, "value": nothing, "boards": nothing})
    for part in scan(count):
        total = _summed(_joined(total, part), bits)
        while len(total) > most:
            bits += _BITS_STEP
            total = _summed(total, bits)
    return total, bits


def _joined(a: pa.Table, b: pa.Table) -> pa.Table:
    """Concatenate counts. A piece of a column of integers has floats if some cell is empty."""
    if a.schema != b.schema:
        schema = a.schema.set(1, pa.field("value", pa.float64()))
        a, b = a.cast(schema, safe=False), b.cast(schema, safe=False)
    return pa.concat_tables([a, b])


def _summed(counts: pa.Table, bits: int) -> pa.Table:
    """Add up the rows whose groups and values are equal, once so many bits are dropped."""
    if bits:
        counts = counts.set_column(1, "value", pa.array(_rounded(counts["value"].to_numpy(), bits)))
    sums = counts.group_by(["group", "value"], use_threads=False).aggregate([("boards", "sum")])
    return pa.table({"group": sums["group"], "value": sums["value"], "boards": sums["boards_sum"]})


def _rounded(values: Values, bits: int) -> Values:
    """Round towards zero by clearing the last bits, which keeps the values in their order."""
    cleared = values.astype(np.float64).view(np.int64) >> bits << bits
    rounded: Values = cleared.view(np.float64) + 0.0
    return rounded


def _by_group(counts: pa.Table, groups: int) -> list[Histogram]:
    ordered = counts.sort_by([("group", "ascending"), ("value", "ascending")])
    starts = np.searchsorted(ordered["group"].to_numpy(), np.arange(1, groups))
    values, boards = (np.split(ordered[name].to_numpy(), starts) for name in ("value", "boards"))
    return list(map(Histogram, values, boards))


def _at_percentiles(counts: pa.Table, repeats: Sequence[float]) -> pa.Table:
    """List each group's values at the ranks that its extremes and percentiles need."""
    groups, values = [], []
    for group, histogram in enumerate(_by_group(counts, len(repeats))):
        if boards := int(histogram.counts.sum()):
            ranks = [
                r for share in QUANTILES for r in quantile_ranks(share, boards, repeats[group])
            ]
            within = np.clip([0, *ranks, boards - 1], 0, boards - 1)
            at = np.unique(np.searchsorted(histogram.counts.cumsum(), within, side="right"))
            groups.append(np.full(len(at), group, np.int64))
            values.append(histogram.values[at])
    return pa.table({"group": np.concatenate(groups), "value": np.concatenate(values)})


def _whole_if_possible(values: Values) -> Values:
    if values.dtype.kind == "f" and (np.abs(values) < 2**53).all() and not (values % 1).any():
        return values.astype(np.int64)
    return values
