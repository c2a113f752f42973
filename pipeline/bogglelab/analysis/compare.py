"""`compare`: each variant or run against a baseline, board by board where that is possible."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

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
    unpaired_difference,
    usual_size,
)
from bogglelab.results.metrics import GivenMetrics, Metric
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


@dataclass(frozen=True)
class CompareResult:
    """The comparison of each variant with one baseline, on the same metrics."""

    comparisons: Sequence[Comparison]

    def rows(self) -> list[dict[str, object]]:
        return [
            each.record(metric, each.difference(metric).to_columns("difference"))
            for each in self.comparisons
            for metric in each.metrics
        ]

    def to_json(self) -> list[dict[str, object]]:
        return [
            each.record(metric, each.difference(metric).to_json("difference"))
            for each in self.comparisons
            for metric in each.metrics
        ]


def compare_runs(
    runs: Sequence[RunOrFrame], baseline: str | None, given: GivenMetrics
) -> CompareResult:
    """Compare every variant of these runs with the first, or with the one named `baseline`."""
    variants = open_variants(*runs)
    metrics = [*standard_metrics(variants), *own_metrics(variants, given)]
    if variants and not metrics:
        raise InputError('The DataFrames share no column "score" or "word_count" to compare.')
    return CompareResult(compare_variants(variants, baseline, metrics))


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
    if unstored := _columns_of(metrics) - (set(a.columns) & set(b.columns)):
        return f"Pairing needs the column {min(unstored)}, which the rows do not hold"
    if sum(map(len, _overlap(a.spans, b.spans))) < 2:
        return f"{a.label} and {b.label} have too few finished boards in common"
    return None


def _pair_boards(
    baseline: VariantData, variants: Sequence[VariantData], metrics: Sequence[Metric]
) -> dict[VariantData, dict[Metric, Pairs]]:
    """Pair each variant with the baseline, over the boards that both have, in constant memory."""
    columns = _columns_of(metrics)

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


def _columns_of(metrics: Sequence[Metric]) -> set[str]:
    return {column for metric in metrics for column in metric.expression.columns}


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
