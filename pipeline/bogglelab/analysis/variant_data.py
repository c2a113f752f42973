"""The solved boards of one variant, in a run folder or a DataFrame. Every answer starts here."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from bogglelab.analysis.passes import cut_into_pieces, each_piece
from bogglelab.config.stored import Difference
from bogglelab.config.variant import Label
from bogglelab.config.variant_names import own_name
from bogglelab.errors import InputError
from bogglelab.game.arrays import Integers
from bogglelab.game.board import Boards, Shape
from bogglelab.game.topology import Topology
from bogglelab.messages import Phrase, describe, quote_names
from bogglelab.results.columns import LENGTH_COLUMNS
from bogglelab.results.distribution import Distribution
from bogglelab.results.estimates import Estimate
from bogglelab.results.expressions import Expression, Values
from bogglelab.results.metrics import Metric
from bogglelab.results.moments import Moments

AnyVariant = TypeVar("AnyVariant", bound="VariantData")

LENGTHS = {name: name.removeprefix("words_").replace("_plus", "+") for name in LENGTH_COLUMNS}

log = logging.getLogger(__name__)


class VariantData(ABC):
    """One variant's solved boards. Figures come from tallies, or else from a pass over the rows."""

    run: str  # the folder or the DataFrame, as messages name it
    label: str  # its name in an answer, unique among the variants there
    index: int  # its position among the variants of its run
    labels: Mapping[str, Label | None]  # its values in the columns that an experiment adds
    phrases: Mapping[str, Phrase]  # the boards, the word list and the rules, in words
    columns: Sequence[str]  # the numeric ones
    summarised: Sequence[str]  # those that a summary describes in full
    averaged: Sequence[str] = ()  # those of which it gives only the mean
    boards: int  # finished
    planned: int
    spans: Sequence[range]  # the finished boards, as `numbers` counts them
    draws: Set[object]  # what its boards come from; variants that share one of these pair off
    kept: str | None = None  # says which rows were kept, unless all were
    metrics: Mapping[str, Expression] = {}  # those of its config
    always_zero: Sequence[str] = ()  # the columns of word lengths that the rules do not allow

    def __init__(self) -> None:
        self._distributions: dict[str, Distribution] = {}
        self._moments: dict[Metric, Moments] = {}

    @abstractmethod
    def numbers(self, columns: Iterable[str], boards: range) -> dict[str, Values]:
        """Read numeric columns for consecutive boards. An empty cell is NaN."""

    @abstractmethod
    def scored_boards(self, boards: range, chosen: Integers) -> tuple[Iterable[Boards], Values]:
        """Read the tiles and the scores of some boards, given by their positions in `boards`."""

    @property
    @abstractmethod
    def summary_extras(self) -> dict[str, Any]:
        """The columns that end its row in a summary, such as its best board."""

    @abstractmethod
    def _count_repeats(self) -> float:
        """Find `repeats`, which is 1 for boards that were rolled."""

    @cached_property
    def repeats(self) -> float:
        """How many rows hold a typical row's board. Intervals count those rows as one."""
        return self._count_repeats()

    @property
    def repeats_note(self) -> str | None:
        """Say that its boards repeat, or return None if they do not."""
        return None if self.repeats == 1 else _repeats_note(self.boards, self.repeats)

    def pairs_with(self, other: "VariantData") -> bool:
        """Whether boards at one position come from the same random numbers, or are the same."""
        return not self.draws.isdisjoint(other.draws)

    def changes_to(self, other: "VariantData") -> list[Difference]:
        """Every setting in which the two are known to differ."""
        pairs = ((key, value, other.labels.get(key, value)) for key, value in self.labels.items())
        return [Difference(k, str(a), str(b)) for k, a, b in pairs if a != b and k != "variant"]

    def topology(self, shape: Shape) -> Topology:
        return Topology(shape)

    def tallied_distribution(self, column: str) -> Distribution | None:
        return None

    def tallied_moments(self, metric: Metric) -> Moments | None:
        """The metric's sums, if the run tallied them for every finished board."""
        return None

    @property
    def name(self) -> str | None:
        """The variant's name, or None outside an experiment."""
        name = self.labels.get("variant")
        return None if name is None else str(name)

    @property
    def description(self) -> str:
        """The line about its boards and rules that goes beside every figure."""
        return describe(self.phrases.values())

    @cached_property
    def factors(self) -> dict[str, Label]:
        """Its swept values and, under "variant", the name that the user gave it."""
        swept = {k: v for k, v in self.labels.items() if k != "variant" and v is not None}
        own = own_name(self.name or "", swept)
        return {"variant": own, **swept} if own else swept

    @property
    def aliases(self) -> set[str | None]:
        """What a user may call it besides its label."""
        return {self.name}

    def distribution(self, column: str) -> Distribution:
        if column not in self.columns:
            raise InputError(
                f'There is no numeric column "{column}". Choose from: {quote_names(self.columns)}.'
            )
        if column not in self._distributions:
            found = self.tallied_distribution(column)
            if found is None:
                found = self._counted(column)
            self._distributions[column] = replace(found, repeats=self.repeats)
        return self._distributions[column]

    def measure(self, metrics: Iterable[Metric]) -> None:
        """Find the sums of these metrics, in one pass over the rows at most."""
        missing = []
        for metric in (metric for metric in metrics if metric not in self._moments):
            if (found := self.tallied_moments(metric)) is None:
                missing.append(metric)
            else:
                self._moments[metric] = found
        if not missing:
            return
        self.require_every_row(f"The metric {missing[0].name}")
        columns = {column for metric in missing for column in metric.expression.columns}

        def sums(boards: range) -> list[Moments]:
            numbers = self.numbers(columns, boards)
            return [
                Moments.of(metric.values(numbers.__getitem__, len(boards))) for metric in missing
            ]

        totals = [Moments()] * len(missing)
        for part in each_piece(sums, cut_into_pieces(self.spans, len(columns)), self._reading):
            totals = [a + b for a, b in zip(totals, part, strict=True)]
        self._moments |= dict(zip(missing, totals, strict=True))

    def moments(self, metric: Metric) -> Moments:
        self.measure([metric])
        return self._moments[metric]

    def mean(self, metric: Metric | str) -> Estimate:
        """The mean of a metric or of a column, with its interval."""
        metric = Metric.of_column(metric) if isinstance(metric, str) else metric
        if self.boards and metric.expression.text in self.always_zero:
            return Estimate(0.0, 0.0, 0.0)
        sample = self.moments(metric)
        return metric.mean(sample.discounted(self.repeats))._replace(value=sample.mean)

    @cached_property
    def by_length(self) -> dict[str, Estimate]:
        """The mean number of words on a board, by the name of each length's column."""
        names = [name for name in LENGTHS if name in self.columns]
        self.measure(map(Metric.of_column, names))
        return {name: self.mean(name).clipped(0.0) for name in names}

    def require_every_row(self, subject: str) -> None:
        if self.kept:
            raise InputError(
                f"{subject} was not tallied for every board. {self.kept}, which are no fair "
                "sample. A new run tallies every metric under [metrics] in its config."
            )

    def _announce(self, repeats: float) -> float:
        """Say so if its boards repeat, and return `repeats`."""
        if repeats > 1:
            log.warning("%s: %s", self.run, _repeats_note(self.boards, repeats))
        return repeats

    @property
    def _reading(self) -> str:
        return f"Reading the rows of {self.label}"

    def _counted(self, column: str) -> Distribution:
        self.require_every_row(f"The histogram of {column}")
        parts = cut_into_pieces(self.spans, 1)

        def count(boards: range) -> Distribution:
            values = self.numbers([column], boards)[column]
            return Distribution(*np.unique(values[~np.isnan(values)], return_counts=True))

        return Distribution.total([Distribution(), *each_piece(count, parts, self._reading)])


def _repeats_note(boards: int, repeats: float) -> str:
    return (
        f"Boards repeat, so the intervals count these {boards:,} as about "
        f"{boards / repeats:,.0f} independent ones."
    )


def variant_named(variants: Sequence[AnyVariant], name: str | None) -> AnyVariant:
    """Find the variant with that label, name or folder. A lone variant needs no name."""
    if name is None:
        matches = list(variants)
    else:
        matches = [data for data in variants if data.label == name][:1] or [
            data for data in variants if name in data.aliases
        ]
    if len(matches) == 1:
        return matches[0]
    if not matches:
        problem = f'No variant or run is named "{name}"'
    else:
        problem = "There are several variants" + (f' that "{name}" may mean' if name else "")
    raise InputError(
        f"{problem}. Name one of: {quote_names(o.label for o in matches or variants)}."
    )


def varied_keys(variants: Sequence[VariantData]) -> dict[str, list[Label]]:
    """Return the factors in which the variants differ, each with its values in order."""
    values: dict[str, dict[Label, None]] = {}
    for key, value in (factor for data in variants for factor in data.factors.items()):
        values.setdefault(key, {})[value] = None
    return {key: list(found) for key, found in values.items() if len(found) > 1}


def with_boards(variants: Sequence[AnyVariant]) -> list[AnyVariant]:
    """Return the variants that have finished boards. Refuse if none has."""
    started = [data for data in variants if data.boards]
    if not started:
        subject = variants[0].label if len(variants) == 1 else variants[0].run
        raise InputError(f"{subject} has no finished boards yet. Run its config, or wait for it.")
    return started


def label_of(run: str, variant: str | None, *, alone: bool) -> str:
    """Name a variant in an answer. Unless its run is `alone` there, the name includes the run's."""
    if variant is None:
        return run
    return variant if alone else f"{run}:{variant}"
