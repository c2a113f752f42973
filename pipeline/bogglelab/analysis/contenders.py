"""Conclusions from many comparisons, which are all right together at least 95% of the time.

The 5% is shared out among the comparisons, by Bonferroni's rule. So a difference is clear only if
an interval that is wider than the usual one excludes zero.
"""

import math
from collections.abc import Iterable, Sequence

from bogglelab.analysis.compare import Comparison, compare_with
from bogglelab.analysis.variant_data import VariantData
from bogglelab.results.estimates import TAIL
from bogglelab.results.metrics import Metric


def shared_tail(claims: int) -> float:
    """Return the chance of error that each of so many one-sided claims may have."""
    return 2 * TAIL / max(claims, 1)


def is_clearly_above(
    comparison: Comparison, higher: VariantData, metric: Metric, tail: float
) -> bool:
    """Say whether one side of a comparison has the higher mean, with a chance `tail` of error."""
    difference = comparison.difference(metric, tail)
    if higher is comparison.variant:
        return difference.low > 0
    return difference.high < 0


def contenders(
    variants: Sequence[VariantData],
    metric: Metric,
    *,
    highest: bool,
    metrics_judged: int = 1,
    known: Iterable[Comparison] = (),
) -> list[VariantData]:
    """List the variants whose true mean may be the highest, or the lowest. The leader comes first.

    A variant is ruled out if another clearly beats it. That allows for every ordered pair of
    variants, on each of `metrics_judged` metrics, since the data choose which pairs are tested.
    `known` comparisons save reading their rows again.
    """
    ranked = [data for data in variants if not math.isnan(data.mean(metric).value)]
    ranked.sort(key=lambda data: data.mean(metric).value, reverse=highest)
    tail = shared_tail(metrics_judged * len(ranked) * (len(ranked) - 1))
    made = {frozenset((each.baseline, each.variant)): each for each in known}

    def beats(leader: VariantData, other: VariantData, comparison: Comparison) -> bool:
        return is_clearly_above(comparison, leader if highest else other, metric, tail)

    # Tallies alone rule out most, and an unpaired interval is the wider one.
    left = ranked[:1]
    for data in ranked[1:]:
        if not beats(ranked[0], data, Comparison(ranked[0], data, [metric])):
            left.append(data)

    # Variants that share their boards are then paired with the best among them.
    ruled_out = set()
    for leader, *others in _paired_groups(left):
        if missing := [data for data in others if frozenset((leader, data)) not in made]:
            for each in compare_with(leader, missing, [metric]):
                made[frozenset((leader, each.variant))] = each
        ruled_out |= {o for o in others if beats(leader, o, made[frozenset((leader, o))])}
    return [data for data in left if data not in ruled_out]


def _paired_groups(variants: Sequence[VariantData]) -> list[list[VariantData]]:
    """Group the variants whose boards pair off, keeping their order."""
    groups: list[list[VariantData]] = []
    for data in variants:
        group = next((group for group in groups if group[0].pairs_with(data)), None)
        if group is None:
            groups.append([data])
        else:
            group.append(data)
    return groups
