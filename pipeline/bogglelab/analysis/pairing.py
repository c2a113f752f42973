"""Differences between two variants, board by board, in constant memory."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.analysis.estimates import Moments
from bogglelab.analysis.outcome import METRICS, Outcome
from bogglelab.analysis.rows import read_rows
from bogglelab.settings.stored import determining


class _Stretch(NamedTuple):
    """The metrics of consecutive boards, one row of `values` for each metric."""

    start: int
    stop: int
    values: NDArray[np.int64]

    def cut(self, start: int, stop: int) -> NDArray[np.int64]:
        return self.values[:, start - self.start : stop - self.start]


def share_draws(a: Outcome, b: Outcome) -> bool:
    """Whether board n of one is kin to board n of the other: one seed, or one file."""
    if a.seed is not None:
        return a.seed == b.seed
    return bool(determining(a.entry.settings)["boards"] == determining(b.entry.settings)["boards"])


def paired_differences(baseline: Outcome, other: Outcome) -> dict[str, Moments]:
    """`other` − `baseline` for each metric, over the ids that both have finished."""
    differences = dict.fromkeys(METRICS, Moments())
    # The two may have different shard sizes and gaps, so this merges them as sorted lists.
    ours, theirs = _stretches(baseline), _stretches(other)
    a, b = next(ours, None), next(theirs, None)
    while a and b:
        start, stop = max(a.start, b.start), min(a.stop, b.stop)
        if start < stop:
            for metric, values in zip(
                METRICS, b.cut(start, stop) - a.cut(start, stop), strict=True
            ):
                differences[metric] += Moments.of(values)
        if a.stop == stop:
            a = next(ours, None)
        if b.stop == stop:
            b = next(theirs, None)
    return differences


def _stretches(outcome: Outcome) -> Iterator[_Stretch]:
    for shard in outcome.shards:
        start = shard.start
        for table in read_rows(outcome.folder, [shard], list(METRICS)):
            values = np.stack([table[metric].to_numpy() for metric in METRICS])
            yield _Stretch(start, start + len(table), values)
            start += len(table)
