"""The settings as typed Python keywords, for editors and type checkers.

Each field is the key of that name in a config. docs/config.md says what they mean.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from os import PathLike
from typing import Literal, TypedDict

from bogglelab.results.metrics import MetricTable

FilePath = str | PathLike[str]
ConfigSource = FilePath | Mapping[str, object]  # a config file, a run folder, or a dict
Amount = int | float | str  # such as 1_000_000, 1e6 or "1M"
Duration = float | str  # seconds, or text such as "1h30m"

# A bundled list's name, a file, or a set or Series of words; or a list of those for their union.
WordListSource = FilePath | Iterable[FilePath | Iterable[str]]

DiceSource = FilePath | Sequence[Sequence[str]]  # a preset's name, a file, or each die's faces
Bounds = str | int | tuple[int | None, int | None]  # such as "80..150"
GivenCondition = str | Sequence[str] | Mapping[str, Bounds]


ListForm = Literal["words", "lines", "first-column", "table"]


class ListKeywords(TypedDict, total=False):
    """A word list, and how its file is laid out."""

    words: WordListSource
    format: ListForm
    column: str | int


class TagKeywords(ListKeywords, total=False):
    """The options of one tag."""

    top: Amount
    unlisted: bool
    where: str
    weight: str | float


class RuleKeywords(TypedDict, total=False):
    """The keys of `[rules]` and `[tags]`."""

    dictionary: WordListSource
    exclude: WordListSource | ListKeywords | Sequence[WordListSource | ListKeywords]
    where: str
    adjacency: str | Sequence[Sequence[str]]
    wrap: bool
    min_length: int
    max_length: int | Literal["none"] | None
    scoring: str | Mapping[int, int] | Mapping[str, int]
    letter_values: str | Mapping[str, int]
    length_multiplier: Literal["none"] | Mapping[int, float] | Mapping[str, float]
    q_is_qu: bool
    language: str
    keep_letters: str | Sequence[str]
    spell: Mapping[str, str]
    proper_nouns: bool
    dictionary_column: str | int
    dictionary_format: ListForm
    encoding: str
    tags: Mapping[str, WordListSource | TagKeywords]


class GameKeywords(RuleKeywords, total=False):
    """The rules, and the keys of `[boards]` that say how boards are rolled."""

    seed: int | None
    rows: int | None
    cols: int | None
    layout: str | Sequence[str]
    bonuses: str | Sequence[str] | Mapping[str, int]
    dice: DiceSource | Mapping[str, Sequence[str]]
    letters: str | Mapping[str, float]
    bag: Mapping[str, int]


class SolveKeywords(GameKeywords, total=False):
    """A game, and the optional columns to work out."""

    columns: str | Collection[str]


class ScoreKeywords(SolveKeywords, total=False):
    """As for `solve`, and which column of a table holds the boards."""

    column: str | int


class MetricKeywords(GameKeywords, total=False):
    """A game, and metrics that other arguments may name."""

    metrics: Mapping[str, str | MetricTable]


class SearchKeywords(ScoreKeywords, MetricKeywords, total=False):
    """All of those, and a file of boards from which a search takes its shape and tiles."""

    file: FilePath
    on_bad: Literal["error", "skip"]


class RunKeywords(SearchKeywords, total=False):
    """Every key of a config but `output.dir`, which is the argument `out`."""

    count: Amount
    carry: bool | str | Sequence[str]
    shard_size: Amount
    keep: GivenCondition
    words: bool
