"""A run with a stopping rule: how its plan grows from look to look, and what each look says."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from bogglelab.analysis.looks import FIRST_LOOK, Look, shortfall, take_look
from bogglelab.analysis.metric_choice import require_answerable
from bogglelab.analysis.run_variants import RunVariant, variants_of
from bogglelab.analysis.variant_data import label_of
from bogglelab.errors import InputError, error_context
from bogglelab.messages import counted, mean_text
from bogglelab.results.expressions import Values
from bogglelab.results.stopping_rule import StoppingRule
from bogglelab.store.folder import RunFolder
from bogglelab.store.manifest import ManifestEntry
from bogglelab.store.race_state import RaceState

_MOST_NAMED = 3  # contenders in a line of progress


def open_race(
    rule: StoppingRule, ceilings: Sequence[int], planned: Sequence[int], earlier: RaceState | None
) -> tuple[RaceState, list[int]]:
    """Start or resume a race, among variants that have so many boards planned already.

    Returns its state, and each variant's count at the next look.
    """
    if earlier is None or not earlier.rule.asks_same_as(rule):
        earlier = RaceState(rule, (), ())
    race = replace(earlier, ceilings=tuple(ceilings))
    if len(earlier.ceilings) < len(ceilings):  # new variants have to meet all of the old ones
        counts = [
            max(have, min(FIRST_LOOK, most)) for have, most in zip(planned, ceilings, strict=True)
        ]
        return replace(race, contenders=tuple(range(len(ceilings))), is_over=False), counts
    if race.is_over:  # but a higher ceiling may let it go on
        return _with_next_look(race, planned)
    return race, list(planned)


def after_look(race: RaceState, planned: Sequence[int], look: Look) -> tuple[RaceState, list[int]]:
    """Record a look. Returns the new state, and each variant's count at the next look."""
    contenders = tuple(data.index for data in look.contenders)
    return _with_next_look(replace(race, contenders=contenders, looks=race.looks + 1), planned)


def _with_next_look(race: RaceState, planned: Sequence[int]) -> tuple[RaceState, list[int]]:
    counts = list(planned)
    growing = [index for index in race.contenders if counts[index] < race.ceilings[index]]
    if race.is_decided or not growing:
        return replace(race, is_over=True), counts
    target = max(2 * min(counts[index] for index in growing), FIRST_LOOK)
    for index in growing:
        counts[index] = max(counts[index], min(target, race.ceilings[index]))
    return replace(race, is_over=False), counts


def require_raceable(rule: StoppingRule, folder: RunFolder) -> None:
    """Refuse a rule that the boards of an existing folder would keep from working."""
    with error_context(rule.option):
        is_past_first_look = any(entry.count > FIRST_LOOK for entry in folder.entries)
        if is_past_first_look and folder.manifest.race is None and not folder.has_every_shard:
            raise InputError(
                f"{folder} holds an unfinished run of {counted(folder.manifest.boards, 'board')}, "
                "and a plan cannot shrink. Finish it first, or start over with --overwrite."
            )
        require_answerable(rule.metric, [data for data in variants_of(folder) if data.boards])


def look_at(folder: RunFolder, pause: Callable[[], None]) -> Look:
    """Take the next look at a folder with every shard. `pause` is called often, and may raise."""
    race = folder.manifest.race
    assert race is not None
    running = [
        _Contender(folder, folder.entries[index], pause) for index in sorted(race.contenders)
    ]
    return take_look(race.rule, running, len(folder.entries), race.looks)


def describe_look(rule: StoppingRule, look: Look, entered: int) -> str:
    """Say in a line who is left after a look, and the interval that keeps them running."""
    metric, left = rule.metric, look.contenders
    text = ""
    if entered > 1:
        names = [data.label for data in left[:_MOST_NAMED]]
        if len(left) > _MOST_NAMED:
            names.append("…")
        text = f"{len(left):,} of {entered:,} left"
        if names:
            text += f" ({'; '.join(names)})"
    for data in left:
        if lack := shortfall(rule, data.moments(metric)):
            return f"{text}, and {data.label} {lack}" if text else f"{metric.name} {lack}"
    if look.subject is None or math.isnan(look.interval.margin):
        return text
    low, high = (mean_text(end, is_share=metric.is_share) for end in look.interval.ci95)
    if rule.seeks_best:
        return f"{text}, gap {low} to {high}"
    if entered > 1:
        return f"{text}, {metric.name} is {low} to {high} in {look.subject.label}"
    return f"{metric.name} is {low} to {high}"


class _Contender(RunVariant):
    """A variant whose rows may take long enough to read that a time limit must stop it."""

    def __init__(self, folder: RunFolder, entry: ManifestEntry, pause: Callable[[], None]) -> None:
        super().__init__(folder, entry, label_of(str(folder), entry.name, alone=True))
        self._pause = pause

    def numbers(self, columns: Iterable[str], boards: range) -> dict[str, Values]:
        self._pause()
        return super().numbers(columns, boards)
