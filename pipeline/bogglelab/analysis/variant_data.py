"""The solved boards of one variant, in a run folder or a DataFrame. Every answer starts here."""

import logging
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from bogglelab.analysis.measured_boards import MeasuredBoards
from bogglelab.analysis.passes import cut_into_pieces, each_piece
from bogglelab.analysis.value_counts import count_values
from bogglelab.config.stored import Difference
from bogglelab.config.variant import Label
from bogglelab.config.variant_names import own_name
from bogglelab.errors import InputError
from bogglelab.game.arrays import Integers
from bogglelab.game.board import Boards, Shape
from bogglelab.game.topology import Topology
from bogglelab.messages import Phrase, describe, quote_names
from bogglelab.results.expressions import Numbers, Values
from bogglelab.results.metrics import NO_METRICS, Metric, Metrics, columns_of, require_stored
from bogglelab.results.moments import Moments
from bogglelab.results.tally import Histogram

T = TypeVar("T")
AnyVariant = TypeVar("AnyVariant", bound="VariantData")


log = logging.getLogger(__name__)


class VariantData(MeasuredBoards):
    """One variant's solved boards. Figures come from tallies, or else from a pass over the rows."""

    run: str  # the folder or the DataFrame, as messages name it
    label: str  # its name in an answer, unique among the variants there
    index: int  # its position among the variants of its run
    labels: Mapping[str, Label | None]  # its values in the columns that an experiment adds
    phrases: Mapping[str, Phrase]  # the boards, the word list and the rules, in words
    summarised: Sequence[str]  # those that a summary describes in full
    averaged: Sequence[str] = ()  # those of which it gives only the mean
    every_column: Sequence[str]  # that can be read, numeric or not
    planned: int
    spans: Sequence[range]  # the finished boards, as `numbers` counts them
    draws: Set[object]  # what its boards come from; variants that share one of these pair off
    kept: str | None = None  # says which rows were kept, unless all were
    metrics: Metrics = NO_METRICS  # those of its config
    stopped_early: bool | None = None  # None unless its run has a stopping rule

    @abstractmethod
    def numbers(self, columns: Iterable[str], boards: range) -> dict[str, Values]:
        """Read numeric columns for consecutive boards. An empty cell is NaN."""

    @abstractmethod
    def cells(self, columns: Sequence[str], boards: range) -> pa.Table:
        """Read any of `every_column` for consecutive boards, each in its own type."""

    @abstractmethod
    def board_keys(self, boards: range) -> pa.ChunkedArray:
        """Read a value for each of some consecutive boards, which equal boards share."""

    @abstractmethod
    def scored_boards(self, boards: range, chosen: Integers) -> tuple[Iterable[Boards], Values]:
        """Read the tiles and the scores of some boards, given by their positions in `boards`."""

    @property
    @abstractmethod
    def summary_extras(self) -> dict[str, Any]:
        """The columns that end its row in a summary, such as its best board."""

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

    def categories(self, column: str) -> Sequence[object] | None:
        """A categorical column's values, in their own order, if its `cells` all index these."""
        return None

    def topology(self, shape: Shape) -> Topology:
        return Topology(shape)

    def tallied_histogram(self, column: str) -> Histogram | None:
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

    def scan(self, columns: Collection[str], work: Callable[[Numbers, range], T]) -> Iterator[T]:
        """Make a pass over the rows. `work` gets each piece's numeric columns, and its boards."""

        def read(boards: range) -> T:
            return work(self.numbers(columns, boards).__getitem__, boards)

        return each_piece(read, cut_into_pieces(self.spans, len(columns)), self.reading)

    def require_rows_of(self, metrics: Iterable[Metric], subject: str) -> None:
        """Refuse unless every board has a row that gives these metrics. `subject` needs that."""
        if self.kept:
            raise InputError(f"{subject} needs every row. {self.kept}, which are no fair sample.")
        for metric in metrics:
            require_stored(metric, self.columns)

    def _find_moments(self, metrics: Sequence[Metric]) -> list[Moments]:
        found = {metric: self.tallied_moments(metric) for metric in metrics}
        missing = [metric for metric in metrics if found[metric] is None]
        totals = dict.fromkeys(missing, Moments())

        def sums(numbers: Numbers, boards: range) -> list[Moments]:
            return [Moments.of(metric.values(numbers, len(boards))) for metric in missing]

        if missing:
            self.require_no_keep(f"The metric {missing[0].name}")
            for part in self.scan(columns_of(missing), sums):
                totals = {m: totals[m] + more for m, more in zip(missing, part, strict=True)}
        return [found[metric] or totals[metric] for metric in metrics]

    def _find_histogram(self, metric: Metric) -> tuple[Histogram, bool]:
        column = metric.expression.text
        if column in self.columns and (tallied := self.tallied_histogram(column)) is not None:
            return tallied, False
        self.require_rows_of([metric], f"The histogram of {metric.name}")

        def scan(count: Callable[[Integers, Values], pa.Table]) -> Iterator[pa.Table]:
            def work(numbers: Numbers, boards: range) -> pa.Table:
                return count(np.zeros(len(boards), np.int64), metric.values(numbers, len(boards)))

            return self.scan(metric.expression.columns, work)

        (histogram,), is_rounded = count_values(scan, [self.repeats])
        return histogram, is_rounded

    def is_ruled_out_on(self, metric: Metric) -> bool:
        """Say whether its run raced for the best on this metric, and found it worse."""
        return False

    def require_no_keep(self, subject: str) -> None:
        """Refuse to compute from kept rows what was not tallied."""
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
    def reading(self) -> str:
        return f"Reading the rows of {self.label}"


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
