"""`Pairs`: what a paired difference needs to know of two variants' values on the same boards."""

import math
from dataclasses import dataclass, field

import numpy as np

from bogglelab.results.expressions import Values
from bogglelab.results.moments import Moments


@dataclass(frozen=True)
class Pairs:
    """The moments of a metric over paired boards, on which either side may have no value.

    Pairs add. The first three fields cover the boards on which both sides have a value.
    """

    differences: Moments = field(default_factory=Moments)  # the variant's value less the baseline's
    baseline_shared: Moments = field(default_factory=Moments)
    variant_shared: Moments = field(default_factory=Moments)
    baseline_only: Moments = field(default_factory=Moments)
    variant_only: Moments = field(default_factory=Moments)

    @classmethod
    def of(cls, baseline: Values, variant: Values) -> "Pairs":
        """NaN stands for a board with no value."""
        kind = np.result_type(baseline, variant, np.int8)  # booleans cannot be subtracted
        differences = Moments.of(np.subtract(variant, baseline, dtype=kind))
        if not differences.left_out:
            return cls(differences, Moments.of(baseline), Moments.of(variant))
        in_baseline, in_variant = ~np.isnan(baseline), ~np.isnan(variant)
        in_both = in_baseline & in_variant
        return cls(
            differences,
            Moments.of(baseline[in_both]),
            Moments.of(variant[in_both]),
            Moments.of(baseline[in_baseline & ~in_variant]),
            Moments.of(variant[in_variant & ~in_baseline]),
        )

    def __add__(self, other: "Pairs") -> "Pairs":
        return Pairs(
            self.differences + other.differences,
            self.baseline_shared + other.baseline_shared,
            self.variant_shared + other.variant_shared,
            self.baseline_only + other.baseline_only,
            self.variant_only + other.variant_only,
        )

    @property
    def boards(self) -> int:
        """How many boards were paired, with or without a value."""
        return int(self.differences.count) + self.differences.left_out

    @property
    def baseline(self) -> Moments:
        return self.baseline_shared + self.baseline_only

    @property
    def variant(self) -> Moments:
        return self.variant_shared + self.variant_only

    def linearised(self) -> Moments:
        """Return a sample whose mean, and its error, are those of the difference of the two means.

        If both sides have values on the same boards, that is their differences. Otherwise each mean
        is a ratio, a sum over a count, and the error is the delta method's.
        """
        if not (self.baseline_only.count or self.variant_only.count):
            return self.differences
        a, b = self.baseline, self.variant
        count = min(a.count, b.count)
        if count < 2:
            return Moments(count, count * (b.mean - a.mean))
        a_divisor, b_divisor = a.count * (a.count - 1), b.count * (b.count - 1)
        covariance = self._cross_products() / math.sqrt(a_divisor * b_divisor)
        error_variance = max(a.scatter / a_divisor + b.scatter / b_divisor - 2 * covariance, 0)
        changed = self.differences.nonzero + self.baseline_only.nonzero + self.variant_only.nonzero
        scatter = error_variance * count * (count - 1)
        return Moments(count, count * (b.mean - a.mean), scatter, min(changed, count))

    def _cross_products(self) -> float:
        """Sum, over the shared boards, the product of each side's distance from its whole mean."""
        a, b = self.baseline_shared, self.variant_shared
        if not a.count:
            return 0.0
        within = (a.scatter + b.scatter - self.differences.scatter) / 2
        return within + a.count * (a.mean - self.baseline.mean) * (b.mean - self.variant.mean)
