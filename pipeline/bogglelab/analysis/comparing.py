"""Comparing each variant or run with a baseline, board by board where that is possible."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from bogglelab.analysis.estimates import Estimate, Moments, effect_size, welch
from bogglelab.analysis.outcome import (
    METRICS,
    Outcome,
    Run,
    kept_note,
    named,
    open_run,
    outcomes_of,
    with_boards,
)
from bogglelab.analysis.rows import read_rows
from bogglelab.errors import InputError
from bogglelab.settings.stored import Difference

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Comparison:
    baseline: Outcome
    variant: Outcome
    differences: Mapping[str, Estimate]  # variant − baseline, for each metric
    pairs: int = 0  # 0 if the comparison is unpaired
    caveat: str | None = None

    @property
    def changes(self) -> list[Difference]:
        """Every setting in which the two differ."""
        ours, theirs = self.baseline.entry, self.variant.entry
        changes = ours.settings.differences(theirs.settings)
        if ours.count != theirs.count:
            changes.append(Difference("boards.count", f"{ours.count:,}", f"{theirs.count:,}"))
        return changes

    @property
    def method(self) -> str:
        if self.pairs:
            return f"paired over {self.pairs:,} boards"
        return f"unpaired, {self.variant.boards:,} boards against {self.baseline.boards:,}"

    def effect_size(self, metric: str) -> float:
        ours, theirs = (side.distribution(metric).moments for side in (self.baseline, self.variant))
        return effect_size(self.differences[metric].value, ours, theirs)

    def records(self) -> list[dict[str, Any]]:
        """The comparison as JSON: one record for each metric."""
        return [
            {
                "baseline": self.baseline.label,
                "variant": self.variant.label,
                "metric": metric,
                "difference": difference.value,
                "ci95": difference.ci95,
                "paired": bool(self.pairs),
                "effect_size": self.effect_size(metric),
                "baseline_boards": self.pairs or self.baseline.boards,
                "variant_boards": self.pairs or self.variant.boards,
                "changes": {key: [ours, theirs] for key, ours, theirs in self.changes},
                "note": self.caveat,
            }
            for metric, difference in self.differences.items()
        ]


def compare(*runs: Run, baseline: str | None = None) -> "pd.DataFrame":
    """Compare each variant or run with the first, or with the one that `baseline` names.

    There is a row for each variant and metric. `difference` is variant − baseline, and its 95%
    interval runs from `difference_low` to `difference_high`. Variants that share a seed are
    `paired` by `board_id`, which reads their rows.
    """
    import pandas as pd

    records = [row for found in compare_runs(runs, baseline) for row in found.records()]
    frame = pd.DataFrame(records)
    place = list(frame.columns).index("ci95")
    low, high = zip(*frame.pop("ci95"), strict=True)
    frame.insert(place, "difference_low", low)
    frame.insert(place + 1, "difference_high", high)
    return frame


def compare_runs(runs: Sequence[Run], baseline: str | None = None) -> list[Comparison]:
    """Compare, and warn of whatever weakens the answer."""
    outcomes = outcomes_of(*map(open_run, runs))
    if len(outcomes) < 2:
        found = f"{outcomes[0].folder} has only one variant" if outcomes else "No run was given"
        raise InputError(
            f"{found}, so there is nothing to compare. Give two runs, or one experiment."
        )
    reference = outcomes[0] if baseline is None else named(outcomes, baseline)
    others = [outcome for outcome in outcomes if outcome is not reference]
    with_boards([reference])
    if not any(other.boards for other in others):
        raise InputError(
            f"Only {reference.label} has finished boards, so there is nothing to compare yet."
        )
    comparisons = [compare_with(reference, other) for other in others]
    for caveat in dict.fromkeys(comparison.caveat for comparison in comparisons):
        if caveat:
            logger.warning(caveat)
    return comparisons


def compare_with(baseline: Outcome, variant: Outcome) -> Comparison:
    if not variant.boards:
        return _unpaired(baseline, variant, f"{variant.label} has no finished boards yet.")
    if not _same_draws(baseline, variant):
        return _unpaired(baseline, variant)
    if kept := kept_note(baseline.folder) or kept_note(variant.folder):
        return _fallback(baseline, variant, f"{kept}, and pairing needs every row")
    paired = _paired_differences(baseline, variant)
    pairs = paired["score"].count
    if pairs < 2:
        reason = f"{baseline.label} and {variant.label} have too few finished boards in common"
        return _fallback(baseline, variant, reason)
    caveat = None
    if pairs < max(baseline.boards, variant.boards):
        caveat = (
            f"{variant.label} is compared with {baseline.label} on only the {pairs:,} boards "
            "that both have finished."
        )
    means = {metric: moments.estimate() for metric, moments in paired.items()}
    return Comparison(baseline, variant, means, pairs, caveat)


def _fallback(baseline: Outcome, variant: Outcome, reason: str) -> Comparison:
    caveat = f"{reason}. So the comparison is unpaired, and its interval is only approximate."
    return _unpaired(baseline, variant, caveat)


def _unpaired(baseline: Outcome, variant: Outcome, caveat: str | None = None) -> Comparison:
    means = {
        metric: welch(baseline.distribution(metric).moments, variant.distribution(metric).moments)
        for metric in METRICS
    }
    return Comparison(baseline, variant, means, caveat=caveat)


def _same_draws(a: Outcome, b: Outcome) -> bool:
    """Whether boards with one id come from the same random numbers, or the same line of a file."""
    if a.seed is not None:
        return a.seed == b.seed
    return a.entry.settings.source == b.entry.settings.source


def _paired_differences(baseline: Outcome, other: Outcome) -> dict[str, Moments]:
    """`other` − `baseline` for each metric, over the ids that both have, in constant memory."""
    differences = dict.fromkeys(METRICS, Moments())
    # The two may have different shard sizes and gaps, so this merges them as sorted lists.
    ours, theirs = _batches(baseline), _batches(other)
    a, b = next(ours, None), next(theirs, None)
    while a and b:
        start, stop = max(a[0].start, b[0].start), min(a[0].stop, b[0].stop)
        if start < stop:
            before, after = (rows[start - ids.start : stop - ids.start] for ids, rows in (a, b))
            for metric in METRICS:
                differences[metric] += Moments.of(after[metric].to_numpy() - before[metric])
        a = next(ours, None) if a[0].stop == stop else a
        b = next(theirs, None) if b[0].stop == stop else b
    return differences


def _batches(outcome: Outcome) -> Iterator[tuple[range, pa.Table]]:
    """The metrics' columns, a row group at a time, each with its board ids."""
    for shard in outcome.shards:
        ids = range(shard.start, shard.start)
        for table in read_rows(outcome.folder, [shard], list(METRICS)):
            yield (ids := range(ids.stop, ids.stop + len(table))), table
