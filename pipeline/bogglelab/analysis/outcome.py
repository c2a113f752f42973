"""The solved boards of one variant, in a run folder or a DataFrame. Every answer starts here."""

import logging
import posixpath
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast

import numpy as np

from bogglelab.analysis.estimates import Distribution, Estimate, moments_from_sums
from bogglelab.analysis.metrics import STANDARD, Metric
from bogglelab.analysis.naming import listed, readable_settings
from bogglelab.analysis.passes import each_piece, pieces
from bogglelab.analysis.rows import Run, numbers_of, read_range
from bogglelab.errors import InputError
from bogglelab.game.board import Boards, Shape
from bogglelab.game.topology import Topology
from bogglelab.reading.boards import parse_boards
from bogglelab.results.arrays import Integers, to_arrow
from bogglelab.results.columns import LENGTH_COLUMNS
from bogglelab.results.expressions import Expression, Range, Values
from bogglelab.results.tally import Moments, Tally
from bogglelab.settings.resolved import Label
from bogglelab.settings.stored import Difference
from bogglelab.store.folder import RunFolder
from bogglelab.store.manifest import Entry
from bogglelab.store.shards import ranges_of

if TYPE_CHECKING:
    import pandas as pd

Data: TypeAlias = "Run | pd.DataFrame"
AnyOutcome = TypeVar("AnyOutcome", bound="Outcome")

LENGTHS = {name: name.removeprefix("words_").replace("_plus", "+") for name in LENGTH_COLUMNS}

logger = logging.getLogger(__name__)


class Outcome(ABC):
    """Figures come from a run's tallies where it has them, and else from a pass over the rows."""

    run: str  # the folder or the DataFrame, as messages name it
    label: str  # its name in an answer, unique among the outcomes there
    index: int  # its position among the variants of its run
    labels: Mapping[str, Label | None]  # its values in the columns that an experiment adds
    description: str  # the boards, the word list and the rules, which go beside every figure
    columns: Sequence[str]  # the numeric ones
    summarised: Sequence[str]  # those that a summary describes in full
    boards: int  # finished
    planned: int
    spans: Sequence[range]  # the finished boards, as `numbers` counts them
    draws: object  # equal for two outcomes whose boards pair off; None pairs with nothing
    kept: str | None = None  # says which rows were kept, unless all were
    metrics: Mapping[str, Expression] = {}  # those of its config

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
    def particulars(self) -> dict[str, Any]:
        """The last columns of its summary."""

    def changes_to(self, other: "Outcome") -> list[Difference]:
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

    @cached_property
    def factors(self) -> dict[str, Label]:
        """Its swept values and, under "variant", whatever the user put in its name."""
        swept = {k: v for k, v in self.labels.items() if k != "variant" and v is not None}
        own = f",{self.name or ''}"
        for key in swept:
            own = own.partition(f",{key}=")[0]
        return {"variant": own[1:], **swept} if own[1:] else swept

    @property
    def title(self) -> str:
        """Its name for a reader, such as "new dice, 4+ letters"."""
        return readable_settings(self.factors) or self.label

    @property
    def aliases(self) -> set[str | None]:
        """What a user may call it besides its label."""
        return {self.name}

    @property
    def coverage(self) -> str:
        if self.boards < self.planned:
            return f"{self.boards:,} of {self.planned:,} boards (unfinished)"
        return "1 board" if self.boards == 1 else f"{self.boards:,} boards"

    def distribution(self, column: str) -> Distribution:
        if column not in self.columns:
            raise InputError(
                f'There is no numeric column "{column}". Choose from: {listed(self.columns)}.'
            )
        if column not in self._distributions:
            found = self.tallied_distribution(column)
            self._distributions[column] = self._counted(column) if found is None else found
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
            return [Moments.of(metric.values(numbers, len(boards))) for metric in missing]

        totals = [Moments()] * len(missing)
        for part in each_piece(sums, pieces(self.spans, len(columns)), self._reading):
            totals = [a + b for a, b in zip(totals, part, strict=True)]
        self._moments |= dict(zip(missing, totals, strict=True))

    def moments(self, metric: Metric) -> Moments:
        self.measure([metric])
        return self._moments[metric]

    def mean(self, metric: Metric | str) -> Estimate:
        """The mean of a metric or of a column, with its interval."""
        metric = Metric.of_column(metric) if isinstance(metric, str) else metric
        return metric.mean(self.moments(metric))

    @cached_property
    def by_length(self) -> dict[str, Estimate]:
        """The mean number of words on a board, by the name of each length's column."""
        names = [name for name in LENGTHS if name in self.columns]
        self.measure(map(Metric.of_column, names))
        return {name: self.mean(name).at_least_zero() for name in names}

    def require_every_row(self, subject: str) -> None:
        if self.kept:
            raise InputError(
                f"{subject} was not tallied for every board. {self.kept}, which are no fair "
                "sample. A new run tallies every metric under [metrics] in its config."
            )

    @property
    def _reading(self) -> str:
        return f"Reading the rows of {self.label}"

    def _counted(self, column: str) -> Distribution:
        self.require_every_row(f"The histogram of {column}")
        parts = pieces(self.spans, 1)

        def count(boards: range) -> Distribution:
            values = self.numbers([column], boards)[column]
            return Distribution(*np.unique(values[~np.isnan(values)], return_counts=True))

        return Distribution.total([Distribution(), *each_piece(count, parts, self._reading)])


class StoredOutcome(Outcome):
    """One variant of a run, as far as it has got. Its boards are counted by their ids."""

    def __init__(self, folder: RunFolder, entry: Entry, label: str) -> None:
        super().__init__()
        self.folder, self.entry, self.label = folder, entry, label
        self.index, self.planned, self.boards = entry.index, entry.count, folder.boards_of(entry)
        self.shards = folder.finished(entry)
        self.spans = [range(*bounds) for bounds in ranges_of(self.shards)]
        self.kept = kept_note(folder)
        output, settings = folder.manifest.output, entry.settings
        self.labels = {name: entry.labels.get(name) for name in output.label_types}
        self.description, self.metrics = str(settings), folder.manifest.metrics
        self.columns = [column.name for column in output.columns if column.is_numeric]
        tallied = [column.name for column in output.columns if column.tally]
        others = [name for name in tallied if name not in (*STANDARD, *LENGTHS, "longest_length")]
        self.run, self.summarised = str(folder), [*STANDARD, *others]
        is_rolled = settings.source.is_random
        self.draws = settings.seed if is_rolled else settings.source.contents()["digest"]

    @cached_property
    def tally(self) -> Tally:
        return self.folder.tally(self.entry)

    @property
    def aliases(self) -> set[str | None]:
        path = str(self.folder).rstrip("/")
        return {self.name, path, f"{path}/", name_of(self.folder)}

    @property
    def particulars(self) -> dict[str, Any]:
        best = self.tally.best[0].board if self.boards else None
        return {"best_board": best, "boards_planned": self.planned, "settings": self.description}

    def changes_to(self, other: Outcome) -> list[Difference]:
        if not isinstance(other, StoredOutcome):
            return super().changes_to(other)
        changes = self.entry.settings.differences(other.entry.settings)
        if self.planned != other.planned:
            changes.append(Difference("boards.count", f"{self.planned:,}", f"{other.planned:,}"))
        return changes

    def numbers(self, columns: Iterable[str], boards: range) -> dict[str, Values]:
        rows = read_range(self.folder, self.shards, list(columns), boards)
        return {name: numbers_of(rows[name]) for name in rows.column_names}

    def scored_boards(self, boards: range, chosen: Integers) -> tuple[Iterable[Boards], Values]:
        rows = read_range(self.folder, self.shards, ["board", "score"], boards)
        rows, settings = rows.take(to_arrow(chosen)), self.entry.settings
        texts, shape = rows["board"].to_pylist(), settings.source.shape._asdict()
        return parse_boards(texts, settings.rules.alphabet, **shape), numbers_of(rows["score"])

    def topology(self, shape: Shape) -> Topology:
        return self.entry.settings.rules.topology(shape)

    def tallied_distribution(self, column: str) -> Distribution | None:
        found = self.tally.histogram(column)
        return None if found is None else Distribution(found.values, found.counts)

    def tallied_moments(self, metric: Metric) -> Moments | None:
        column = metric.expression.text
        if metric.is_standard and column in LENGTHS:
            sums = self.tally.sums[column]
            return moments_from_sums(self.boards, sums.total, sums.squares)
        if column in self.columns and self.tally.histogram(column) is not None:
            return self.distribution(column).moments
        return self.tally.metric(metric.expression)


def open_outcomes(*runs: Data) -> list[Outcome]:
    """Open every variant of every run or DataFrame, in order. Warns of an unfinished run."""
    outcomes: list[Outcome] = []
    alone = len(runs) == 1
    for number, run in enumerate(runs, 1):
        if hasattr(run, "select_dtypes"):
            from bogglelab.analysis.frames import frame_outcomes  # which imports pandas

            name = "DataFrame" if alone else f"DataFrame {number}"
            outcomes += frame_outcomes(cast("pd.DataFrame", run), name, alone=alone)
        else:
            outcomes += outcomes_of(open_run(run), alone=alone)
    return outcomes


def outcomes_of(run: Run, *, alone: bool = True) -> list[StoredOutcome]:
    """Every variant of a run, in order. Unless it is `alone`, their labels name the run too."""
    folder = RunFolder.open(run)
    return [
        StoredOutcome(folder, entry, label_of(str(folder), entry.name, alone=alone))
        for entry in folder.entries
    ]


def open_run(run: Run) -> RunFolder:
    """Open a run for an answer from its tallies, and say so if they are incomplete."""
    folder = RunFolder.open(run)
    if note := unfinished_note(folder):
        logger.warning(note)
    return folder


def named(outcomes: Sequence[AnyOutcome], name: str | None) -> AnyOutcome:
    """The outcome with that label, variant name or folder. A lone outcome needs no name."""
    if name is None:
        matches = list(outcomes)
    else:
        matches = [outcome for outcome in outcomes if outcome.label == name][:1] or [
            outcome for outcome in outcomes if name in outcome.aliases
        ]
    if len(matches) == 1:
        return matches[0]
    if not matches:
        problem = f'No variant or run is named "{name}"'
    else:
        problem = "There are several variants" + (f' that "{name}" may mean' if name else "")
    raise InputError(f"{problem}. Name one of: {listed(o.label for o in matches or outcomes)}.")


def varied_keys(outcomes: Sequence[Outcome]) -> dict[str, list[Label]]:
    """The factors in which the outcomes differ, each with its values in order."""
    values: dict[str, dict[Label, None]] = {}
    for key, value in (factor for outcome in outcomes for factor in outcome.factors.items()):
        values.setdefault(key, {})[value] = None
    return {key: list(found) for key, found in values.items() if len(found) > 1}


def with_boards(outcomes: Sequence[AnyOutcome]) -> list[AnyOutcome]:
    """The outcomes that have finished boards. Refuses if none has."""
    started = [outcome for outcome in outcomes if outcome.boards]
    if not started:
        subject = outcomes[0].label if len(outcomes) == 1 else outcomes[0].run
        raise InputError(f"{subject} has no finished boards yet. Run its config, or wait for it.")
    return started


def unfinished_note(folder: RunFolder) -> str | None:
    if folder.has_every_shard:
        return None
    done, planned = folder.boards_done, folder.manifest.boards
    return f"{folder} is unfinished: this covers {done:,} of its {planned:,} boards."


def kept_note(folder: RunFolder) -> str | None:
    if keep := folder.manifest.output.keep:
        terms = " and ".join([*map(_in_words, keep.ranges), *map(str, keep.conditions)])
        return f'The run "{name_of(folder)}" kept only the rows with {terms}'
    return None


def name_of(folder: RunFolder) -> str:
    """The last part of the folder's path."""
    return posixpath.basename(posixpath.normpath(folder.storage.root))


def _in_words(bounds: Range) -> str:
    column, low, high = bounds
    if low is None:
        return f"any {column}" if high is None else f"{column} up to {high:,}"
    return f"{column} {low:,} or more" if high is None else f"{column} {low:,} to {high:,}"


def label_of(run: str, variant: str | None, *, alone: bool) -> str:
    if variant is None:
        return run
    return variant if alone else f"{run}:{variant}"
