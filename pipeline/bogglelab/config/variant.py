"""Settings once every name is looked up and every file is read. Code inside trusts them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bogglelab.game.rules import Rules
from bogglelab.game.sources import Source
from bogglelab.results.columns import Column, columns_for
from bogglelab.results.conditions import Condition
from bogglelab.results.metrics import Metrics
from bogglelab.results.stopping_rule import StoppingRule

Label = str | int | float | bool


@dataclass(frozen=True)
class Variant:
    """One source of boards under one set of rules."""

    source: Source
    rules: Rules
    count: int
    seed: int | None = None  # None until a run draws one
    name: str | None = None  # None unless the run is an experiment
    swept: Mapping[str, Label] = field(default_factory=dict)  # column name to value


@dataclass(frozen=True)
class RunConfig:
    """All that a run is asked to do: its variants, its folder and the form of its rows."""

    variants: tuple[Variant, ...]
    out: str | None = None  # a local folder or a URL
    shard_size: int | None = None
    keep: Condition = field(default_factory=Condition)
    columns: tuple[Column, ...] = field(default_factory=columns_for)
    metrics: Metrics = field(default_factory=dict)
    until: StoppingRule | None = None  # with which each variant's count is only a ceiling
    is_from_folder: bool = False  # whether these are the settings that `out` itself stores

    @property
    def words(self) -> bool:
        return any(column.when == "words" for column in self.columns)

    @property
    def is_experiment(self) -> bool:
        return self.variants[0].name is not None
