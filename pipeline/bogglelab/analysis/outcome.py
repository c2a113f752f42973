"""What one variant of a run has found so far, known from its tallies without reading a row."""

import logging
import os
import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from bogglelab.analysis.estimates import Distribution, Estimate, Moments
from bogglelab.errors import InputError
from bogglelab.results.columns import LENGTH_COLUMNS
from bogglelab.results.expressions import Range
from bogglelab.results.tally import Tally
from bogglelab.store.folder import RunFolder
from bogglelab.store.manifest import Entry
from bogglelab.store.shards import Shard

Run = str | os.PathLike[str] | RunFolder

METRICS = {"score": "score", "word_count": "word count"}  # each column, as prose names it
LENGTHS = tuple(name.removeprefix("words_").replace("_plus", "+") for name in LENGTH_COLUMNS)

_NAMES_SHOWN = 24
_ALTERNATIVES_SHOWN = 4
_CLAUSE_BREAK = re.compile(r"[;,] (?![^{]*})")  # but not inside a scoring table's braces

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Outcome:
    folder: RunFolder
    entry: Entry
    label: str  # its name in an answer, unique among the outcomes there

    @cached_property
    def tally(self) -> Tally:
        return self.folder.tally(self.entry)

    @property
    def shards(self) -> list[Shard]:
        return self.folder.finished(self.entry)

    @cached_property
    def boards(self) -> int:
        return self.folder.boards_of(self.entry)

    @cached_property
    def description(self) -> str:
        """The boards, the word list and the rules, which go beside every figure."""
        return str(self.entry.settings)

    @property
    def seed(self) -> int | None:
        """The seed, or None for boards from a file."""
        return self.entry.settings.seed

    @property
    def coverage(self) -> str:
        if self.boards < self.entry.count:
            return f"{self.boards:,} of {self.entry.count:,} boards (unfinished)"
        return "1 board" if self.boards == 1 else f"{self.boards:,} boards"

    def distribution(self, column: str) -> Distribution:
        tallied = [c.name for c in self.folder.manifest.output.columns if c.tally == "histogram"]
        histogram = self.tally.histogram(column) if column in tallied else None
        if histogram is None:
            raise InputError(
                f'A run keeps no histogram of "{column}". Choose from: {listed(tallied)}.'
            )
        return Distribution(histogram.values, histogram.counts)

    def mean(self, column: str) -> Estimate:
        return self.distribution(column).moments.estimate()

    @cached_property
    def by_length(self) -> dict[str, Estimate]:
        """The mean number of words of each length on a board."""
        sums = zip(LENGTHS, self.tally.sums.values(), strict=True)
        return {
            length: Moments.from_sums(self.boards, own.total, own.squares)
            .estimate()
            .at_least_zero()
            for length, own in sums
        }


def outcomes_of(*runs: Run) -> list[Outcome]:
    """Every variant of every run, in order."""
    folders = [RunFolder.open(run) for run in runs]
    return [
        Outcome(folder, entry, _label(folder, entry, alone=len(folders) == 1))
        for folder in folders
        for entry in folder.entries
    ]


def named(outcomes: Sequence[Outcome], name: str | None) -> Outcome:
    """The outcome with that label, variant name or folder. A lone outcome needs no name."""
    if name is None:
        matches = list(outcomes)
    else:
        matches = [outcome for outcome in outcomes if outcome.label == name][:1] or [
            outcome for outcome in outcomes if name in _aliases(outcome)
        ]
    if len(matches) == 1:
        return matches[0]
    if not matches:
        problem = f'No variant or run is named "{name}"'
    else:
        problem = "There are several variants" + (f' that "{name}" may mean' if name else "")
    raise InputError(f"{problem}. Name one of: {listed(o.label for o in matches or outcomes)}.")


def with_boards(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """The outcomes that have finished boards. Refuses if none has."""
    started = [outcome for outcome in outcomes if outcome.boards]
    if not started:
        subject = outcomes[0].label if len(outcomes) == 1 else outcomes[0].folder
        raise InputError(f"{subject} has no finished boards yet. Run its config, or wait for it.")
    return started


def unfinished_note(folder: RunFolder) -> str | None:
    if folder.has_every_shard:
        return None
    done, planned = folder.boards_done, folder.manifest.boards
    return f"{folder} is unfinished: this covers {done:,} of its {planned:,} boards."


def kept_note(folder: RunFolder) -> str | None:
    if keep := folder.manifest.output.keep:
        ranges = " and ".join([*map(_in_words, keep.ranges), *map(str, keep.conditions)])
        return f'The run "{name_of(folder)}" kept only the rows with {ranges}'
    return None


def open_run(run: Run) -> RunFolder:
    """Open a run for an answer from its tallies, and say so if they are incomplete."""
    folder = RunFolder.open(run)
    if note := unfinished_note(folder):
        logger.warning(note)
    return folder


def joint_description(outcomes: Sequence[Outcome]) -> str:
    """Describe several variants in one line: "4×4 new dice; us or uk words, 3+ letters, …"."""
    clauses = (_CLAUSE_BREAK.split(outcome.description) for outcome in outcomes)
    parts = [_either(alternatives) for alternatives in zip_longest(*clauses)]
    return f"{parts[0]}; {', '.join(parts[1:])}"


def name_of(folder: RunFolder) -> str:
    """The last part of the folder's path."""
    return posixpath.basename(posixpath.normpath(folder.storage.root))


def listed(names: Iterable[str]) -> str:
    return ", ".join(_first_few([f'"{name}"' for name in names], _NAMES_SHOWN))


def _in_words(bounds: Range) -> str:
    column, low, high = bounds
    if low is None:
        return f"any {column}" if high is None else f"{column} up to {high:,}"
    return f"{column} {low:,} or more" if high is None else f"{column} {low:,} to {high:,}"


def _either(phrases: Iterable[str | None]) -> str:
    """Join phrases with "or", saying a shared first or last word once: "us or uk words"."""
    distinct = [phrase.split(" ") for phrase in dict.fromkeys(phrases) if phrase]
    shared = ["", ""]
    for end in (0, -1):
        if all(len(words) > 1 and words[end] == distinct[0][end] for words in distinct):
            shared[end] = distinct[0][end]
            for words in distinct:
                del words[end]
    choices = " or ".join(_first_few([" ".join(words) for words in distinct], _ALTERNATIVES_SHOWN))
    return f"{shared[0]} {choices} {shared[1]}".strip()


def _first_few(texts: list[str], most: int) -> list[str]:
    return texts if len(texts) <= most else [*texts[:most], "…"]


def _label(folder: RunFolder, entry: Entry, *, alone: bool) -> str:
    if entry.name is None:
        return str(folder)
    return entry.name if alone else f"{folder}:{entry.name}"


def _aliases(outcome: Outcome) -> set[str | None]:
    path = str(outcome.folder).rstrip("/")
    return {outcome.entry.name, path, f"{path}/", name_of(outcome.folder)}
