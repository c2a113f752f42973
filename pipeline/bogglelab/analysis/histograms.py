"""`histogram`: how many boards have each value of a column or a metric, or lie in each bin."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from bogglelab.analysis.metric_choice import one_metric
from bogglelab.analysis.run_variants import RunOrFrame, open_variants
from bogglelab.analysis.variant_data import VariantData
from bogglelab.errors import InputError, error_context
from bogglelab.game.arrays import Integers
from bogglelab.results.expressions import Numbers, Values
from bogglelab.results.metrics import Metric
from bogglelab.values import whole_number

DEFAULT_BINS = 50
MAX_BINS = 100_000

_OWN_COLUMNS = ("boards", "bin_start", "bin_end")


def make_histogram(run: RunOrFrame, column: str, bins: object) -> pd.DataFrame:
    """Count each variant's boards by value if the values are whole, and else in equal bins."""
    count = bin_count(bins)
    variants = open_variants(run)
    metric = one_metric(variants, column)
    if metric.name in _OWN_COLUMNS or any(metric.name in data.labels for data in variants):
        raise InputError(f'A histogram has its own column "{metric.name}". Use another name.')
    found = {data: data.distribution(metric) for data in variants}
    parts: dict[VariantData, dict[str, Values]] = {}
    if bins is None and all(each.is_whole for each in found.values()):
        for data, each in found.items():
            parts[data] = {metric.name: each.values, "boards": each.counts}
    else:
        edges = equal_bins((end for each in found.values() for end in (each.min, each.max)), count)
        middles = (edges[:-1] + edges[1:]) / 2
        for data in variants:
            boards = _boards_in_bins(data, metric, edges)
            own = dict(zip(_OWN_COLUMNS, (boards, edges[:-1], edges[1:]), strict=True))
            parts[data] = {metric.name: middles, **own}
    frames = [pd.DataFrame({**data.labels, **part}) for data, part in parts.items()]
    return pd.concat(frames, ignore_index=True)


def bin_count(bins: object) -> int:
    """Check a user's number of bins. None means the default."""
    with error_context("bins"):
        return DEFAULT_BINS if bins is None else whole_number(bins, 1, MAX_BINS)


def equal_bins(ends: Iterable[float | None], count: int) -> Values:
    """Return the edges of equal bins that span these values, as NumPy's histogram would."""
    known = [float(end) for end in ends if end is not None]
    low, high = min(known, default=0.0), max(known, default=1.0)
    if low == high:
        low, high = low - 0.5, high + 0.5
    return np.linspace(low, high, count + 1)


def _boards_in_bins(data: VariantData, metric: Metric, edges: Values) -> Integers:
    found = data.distribution(metric)
    if found.unrounded is None:
        return np.histogram(found.values, edges, weights=found.counts)[0].astype(np.int64)

    def count(numbers: Numbers, boards: range) -> Integers:
        return np.histogram(metric.values(numbers, len(boards)), edges)[0]

    return sum(data.scan(metric.expression.columns, count), np.zeros(len(edges) - 1, np.int64))
