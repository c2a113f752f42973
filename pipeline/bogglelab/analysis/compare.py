"""`compare`: each variant or run against a baseline, board by board where that is possible."""

import logging
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from bogglelab.analysis.metric_choice import own_metrics, standard_metrics
from bogglelab.analysis.passes import cut_into_pieces, each_piece
from bogglelab.analysis.run_variants import RunOrFrame, open_variants
from bogglelab.analysis.variant_data import VariantData, variant_named, with_boards
from bogglelab.config.stored import Difference
from bogglelab.errors import InputError
from bogglelab.progress import with_progress
from bogglelab.results.estimates import (
    TAIL,
    Estimate,
    effect_size,
    paired_difference,
    shared_tail,
    unpaired_difference,
    usual_size,
)
from bogglelab.results.metrics import GivenMetrics, Metric, columns_of
from bogglelab.results.moments import Moments
from bogglelab.results.pairs import Pairs

_PAIRED_AT_ONCE = 16  # variants that share one reading of the baseline

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Comparison:
    """One variant against the baseline."""

    baseline: VariantData
    variant: VariantData
    metrics: Sequence[Metric]
    pairs: Mapping[Metric, Pairs] | None = None
    caveat: str | None = None

    @property
    def changes(self) -> list[Difference]:
        return self.baseline.changes_to(self.variant)

    @property
    def paired_boards(self) -> int | None:
        """How many boards were paired, or None if the comparison is unpaired."""
        return _paired_boards(self.pairs) if self.pairs else None

    def difference(self, metric: Metric, tail: float = TAIL) -> Estimate:
        """Estimate the variant's mean less the baseline's. `tail` is each end's chance of error."""
        ours, theirs = self._samples(metric)
        if self.pairs:
            repeats = max(self.baseline.repeats, self.variant.repeats)
            return paired_difference(
                self.pairs[metric].linearised().discounted(repeats),
                is_share=metric.is_share,
                unseen_size=usual_size(ours + theirs),
                tail=tail,
            )
        return unpaired_difference(
            ours.discounted(self.baseline.repeats),
            theirs.discounted(self.variant.repeats),
            is_share=metric.is_share,
            tail=tail,
        )

    def is_clearly_higher(self, side: VariantData, metric: Metric, tail: float) -> bool:
        """Say whether that side has the higher mean, with a chance `tail` of saying so wrongly."""
        difference = self.difference(metric, tail)
        return difference.low > 0 if side is self.variant else difference.high < 0

    def record(self, metric: Metric, difference: Mapping[str, object]) -> dict[str, object]:
        """Describe the comparison on one metric, round its difference in the caller's form."""
        ours, theirs = self._samples(metric)
        return {
            "baseline": self.baseline.label,
            "variant": self.variant.label,
            "metric": metric.name,
            **difference,
            "paired": bool(self.pairs),
            "effect_size": self.effect_size(metric),
            "baseline_boards": ours.count,
            "variant_boards": theirs.count,
            "changes": {key: [a, b] for key, a, b in self.changes},
            "note": self.caveat,
        }

    def effect_size(self, metric: Metric) -> float:
        return effect_size(self.difference(metric).value, *self._samples(metric))

    def _samples(self, metric: Metric) -> tuple[Moments, Moments]:
        """The baseline's values and the variant's, on the boards that are compared."""
        if self.pairs:
            return self.pairs[metric].baseline, self.pairs[metric].variant
        return self.baseline.moments(metric), self.variant.moments(metric)


class Regression(NamedTuple):
    """A variant that is clearly worse than the baseline on a metric."""

    comparison: Comparison
    metric: Metric


@dataclass(frozen=True)
class CompareResult:
    """The comparison of each variant with its baseline, on the same metrics."""

    comparisons: Sequence[Comparison]

    @property
    def judged(self) -> list[Metric]:
        """The metrics that say which way is better."""
        return [metric for metric in self.comparisons[0].metrics if metric.better]

    @cached_property
    def regressions(self) -> list[Regression]:
        """What is clearly worse. If nothing differs, there is any at most 5% of the time."""
        # No more than TAIL, so that the interval beside a regression never includes zero.
        tail, found = min(shared_tail(len(self.comparisons) * len(self.judged)), TAIL), []
        for comparison in self.comparisons:
            for metric in self.judged:
                worse = comparison.variant if metric.better == "lower" else comparison.baseline
                if comparison.is_clearly_higher(worse, metric, tail):
                    found.append(Regression(comparison, metric))
        return found

    def rows(self) -> list[dict[str, object]]:
        return self._records(Estimate.to_columns)

    def to_json(self) -> list[dict[str, object]]:
        return self._records(Estimate.to_json)

    def _records(
        self, written: Callable[[Estimate, str], Mapping[str, object]]
    ) -> list[dict[str, object]]:
        worse = {(each.comparison.variant, each.metric) for each in self.regressions}
        records = []
        for comparison in self.comparisons:
            for metric in comparison.metrics:
                difference = written(comparison.difference(metric), "difference")
                records.append(comparison.record(metric, difference))
                if self.judged:
                    is_worse = (comparison.variant, metric) in worse
                    records[-1] |= {"better": metric.better, "worse": is_worse}
        return records


def _require_intervals(result: CompareResult) -> None:
    """Refuse a gate that would pass only because it knows nothing."""
    for comparison in result.comparisons:
        for metric in result.judged:
            if math.isnan(comparison.difference(metric).margin):
                raise InputError(
                    f"--fail-if-worse: {comparison.variant.label} cannot be judged against "
                    f"{comparison.baseline.label}, since too few boards have {metric.name}."
                )


def compare_runs(
    runs: Sequence[RunOrFrame], baseline: str | None, given: GivenMetrics, *, is_gate: bool = False
) -> CompareResult:
    """Compare every variant of these runs with the first, or with the one named `baseline`.

    A gate between experiments compares each variant with its namesake in the first instead. A gate
    is refused unless it can judge every variant on every metric that has `better`.
    """
    variants = open_variants(*runs)
    metrics = [*standard_metrics(variants), *own_metrics(variants, given, for_gate=is_gate)]
    if variants and not metrics:
        raise InputError('The DataFrames share no column "score" or "word_count" to compare.')
    if is_gate and variants and not any(metric.better for metric in metrics):
        raise InputError(
            "--fail-if-worse: no metric has `better`, to say which way is worse. Write one as "
            'dud = {value = "word_count < 30", better = "lower"} under [metrics], and run again.'
        )
    groups = _namesakes(variants) if is_gate and baseline is None else []
    comparisons = []
    for group in groups or [variants]:
        comparisons += compare_variants(group, baseline, metrics)
    result = CompareResult(comparisons)
    if is_gate:
        _require_intervals(result)
    return result


def _namesakes(variants: Sequence[VariantData]) -> list[list[VariantData]]:
    """Group each variant of the first run with the later variants that have its name.

    Return no groups unless the first run is an experiment, and there are others.
    """
    later = next((at for at, data in enumerate(variants) if at and data.index == 0), len(variants))
    by_name = {data.name: [data] for data in variants[:later]}
    if later in (1, len(variants)):
        return []
    for data in variants[later:]:
        if data.name not in by_name:
            raise InputError(
                f"--fail-if-worse: {variants[0].run} has no variant to compare {data.label} with. "
                "Add one of that name, or name one for them all with --baseline."
            )
        by_name[data.name].append(data)
    return [group for group in by_name.values() if len(group) > 1]


def compare_variants(
    variants: Sequence[VariantData], baseline: str | None, metrics: Sequence[Metric]
) -> list[Comparison]:
    """Compare, and warn of whatever weakens the answer."""
    if len(variants) < 2:
        found = f"{variants[0].run} has only one variant" if variants else "No run was given"
        raise InputError(
            f"{found}, so there is nothing to compare. Give two runs, or one experiment."
        )
    reference = variants[0] if baseline is None else variant_named(variants, baseline)
    others = [data for data in variants if data is not reference]
    with_boards([reference])
    if not any(other.boards for other in others):
        raise InputError(
            f"Only {reference.label} has finished boards, so there is nothing to compare yet."
        )
    comparisons = compare_with(reference, others, metrics)
    for caveat in dict.fromkeys(comparison.caveat for comparison in comparisons):
        if caveat:
            log.warning(caveat)
    return comparisons


def compare_with(
    baseline: VariantData, variants: Sequence[VariantData], metrics: Sequence[Metric]
) -> list[Comparison]:
    """Compare each variant with the baseline: in pairs if they allow it, and else unpaired."""
    for data in with_progress([baseline, *variants], "Measuring the variants"):
        data.measure(metrics)
    obstacles = {variant: _obstacle_to_pairing(baseline, variant, metrics) for variant in variants}
    pairable = [v for v in variants if baseline.pairs_with(v) and not obstacles[v]]
    pairs: dict[VariantData, dict[Metric, Pairs]] = {}
    for at in with_progress(range(0, len(pairable), _PAIRED_AT_ONCE), "Pairing the variants"):
        pairs |= _pair_boards(baseline, pairable[at : at + _PAIRED_AT_ONCE], metrics)

    def caveat(variant: VariantData) -> str | None:
        if not variant.boards:
            return f"{variant.label} has no finished boards yet."
        if obstacle := obstacles[variant]:
            return (
                f"{obstacle}. So the comparison is unpaired, and its interval is only approximate."
            )
        common = _paired_boards(pairs[variant]) if variant in pairs else None
        if common and common < max(baseline.boards, variant.boards):
            if stopped := [data.label for data in (baseline, variant) if data.stopped_early]:
                return (
                    f"{variant.label} is compared with {baseline.label} on the {common:,} boards "
                    f"that both have, since {' and '.join(stopped)} stopped early."
                )
            return (
                f"{variant.label} is compared with {baseline.label} on only the {common:,} boards "
                "that both have finished."
            )
        return None

    return [Comparison(baseline, v, metrics, pairs.get(v), caveat(v)) for v in variants]


def _obstacle_to_pairing(a: VariantData, b: VariantData, metrics: Sequence[Metric]) -> str | None:
    """Say why two variants with the same draws cannot be paired, or return None if they can."""
    if not a.pairs_with(b):
        return None
    if kept := a.kept or b.kept:
        return f"{kept}, and pairing needs every row"
    if unstored := set(columns_of(metrics)) - (set(a.columns) & set(b.columns)):
        return f"Pairing needs the column {min(unstored)}, which the rows do not hold"
    if sum(map(len, _overlap(a.spans, b.spans))) < 2:
        return f"{a.label} and {b.label} have too few finished boards in common"
    return None


def _pair_boards(
    baseline: VariantData, variants: Sequence[VariantData], metrics: Sequence[Metric]
) -> dict[VariantData, dict[Metric, Pairs]]:
    """Pair each variant with the baseline, over the boards that both have, in constant memory."""
    columns = columns_of(metrics)

    def pair(piece: range) -> list[tuple[VariantData, Metric, Pairs]]:
        shared = [(v, boards) for v in variants for boards in _overlap([piece], v.spans)]
        if not shared:
            return []
        numbers, found = baseline.numbers(columns, piece), []
        before = {metric: metric.values(numbers.__getitem__, len(piece)) for metric in metrics}
        for variant, boards in shared:
            numbers = variant.numbers(columns, boards)
            for metric in metrics:
                ours = before[metric][boards.start - piece.start : boards.stop - piece.start]
                theirs = metric.values(numbers.__getitem__, len(boards))
                found.append((variant, metric, Pairs.of(ours, theirs)))
        return found

    totals = {variant: dict.fromkeys(metrics, Pairs()) for variant in variants}
    parts = cut_into_pieces(baseline.spans, len(columns))
    for found in each_piece(pair, parts, f"Pairing boards with those of {baseline.label}"):
        for variant, metric, pairs in found:
            totals[variant][metric] += pairs
    return totals


def _overlap(ours: Sequence[range], theirs: Sequence[range]) -> list[range]:
    """The ranges that lie in both of two ascending lists of ranges."""
    common, i, j = [], 0, 0
    while i < len(ours) and j < len(theirs):
        a, b = ours[i], theirs[j]
        if both := range(max(a.start, b.start), min(a.stop, b.stop)):
            common.append(both)
        if a.stop <= b.stop:
            i += 1
        if b.stop <= a.stop:
            j += 1
    return common


def _paired_boards(pairs: Mapping[Metric, Pairs]) -> int:
    return next(iter(pairs.values())).boards
