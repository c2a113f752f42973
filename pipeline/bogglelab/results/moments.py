"""`Moments`: what a mean and its interval need to know of a sample. Moments add."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Moments:
    """The count, sum and scatter of some values, from which a mean and its interval follow."""

    count: float = 0  # a whole number, except after `discounted`
    total: float = 0
    scatter: float = 0  # the sum of squared distances from the mean
    nonzero: float = 0
    left_out: int = 0  # boards on which it has no value, which `count` does not include

    @classmethod
    def of(cls, values: NDArray[Any]) -> Self:
        """NaN stands for a board that is left out."""
        known = values[~np.isnan(values)] if values.dtype.kind == "f" else values
        count, nonzero = len(known), int(np.count_nonzero(known))
        if values.dtype == bool or not count:
            total, scatter = float(nonzero), nonzero * (count - nonzero) / max(count, 1)
        else:
            total = float(known.sum(dtype=np.float64))
            scatter = float(np.square(known - total / count).sum())
        return cls(count, total, scatter, nonzero, len(values) - count)

    @property
    def mean(self) -> float:
        return self.total / self.count if self.count else math.nan

    def discounted(self, repeats: float) -> Self:
        """Return the independent sample that this is worth, if each board is in it so often."""
        if repeats == 1:
            return self
        count, total, scatter = self.count / repeats, self.total / repeats, self.scatter / repeats
        return type(self)(count, total, scatter, self.nonzero / repeats, self.left_out)

    def __add__(self, other: "Moments") -> Self:
        count, between = self.count + other.count, 0.0
        if self.count and other.count:
            between = (self.mean - other.mean) ** 2 * self.count * other.count / count
        total, scatter = self.total + other.total, self.scatter + other.scatter + between
        others = self.nonzero + other.nonzero, self.left_out + other.left_out
        return type(self)(count, total, scatter, *others)


class GroupedMoments(NamedTuple):
    """The `Moments` of many groups at once: each field has a number for every group."""

    counts: NDArray[Any]
    totals: NDArray[Any]
    scatters: NDArray[Any]
    nonzeros: NDArray[Any]
    left_outs: NDArray[Any]

    @classmethod
    def of(cls, groups: NDArray[Any], values: NDArray[Any], size: int) -> "GroupedMoments":
        """`groups` gives each value's group, from 0 to `size`. NaN is left out."""
        boards = np.bincount(groups, minlength=size)
        counts = boards
        if values.dtype.kind == "f":
            is_known = ~np.isnan(values)
            groups, values = groups[is_known], values[is_known]
            counts = np.bincount(groups, minlength=size)
        totals = np.bincount(groups, values, size)
        distances = values - (totals / np.maximum(counts, 1))[groups]
        scatters = np.bincount(groups, np.square(distances), size)
        nonzeros = np.bincount(groups[values != 0], minlength=size)
        return cls(counts, totals, scatters, nonzeros, boards - counts)

    def joined(self, other: "GroupedMoments") -> "GroupedMoments":
        """Add each group's moments to its own in `other`."""
        added = GroupedMoments(*(a + b for a, b in zip(self, other, strict=True)))
        gaps = self.totals / np.maximum(self.counts, 1) - other.totals / np.maximum(other.counts, 1)
        between = gaps**2 * self.counts * other.counts / np.maximum(added.counts, 1)
        return added._replace(scatters=added.scatters + between)

    def each(self) -> list[Moments]:
        return [Moments(*fields) for fields in zip(*(part.tolist() for part in self), strict=True)]
