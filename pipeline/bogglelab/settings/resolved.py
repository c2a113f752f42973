"""Settings once every name is looked up and every file is read. Code inside trusts them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from bogglelab.game.rules import Rules
from bogglelab.game.sources import Source

Label = str | int | float | bool


class Range(NamedTuple):
    """Inclusive bounds on one integer column. None leaves that side open."""

    column: str
    low: int | None
    high: int | None

    def __str__(self) -> str:
        low, high = ("" if bound is None else bound for bound in (self.low, self.high))
        return f"{self.column}={low}..{high}"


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
class Settings:
    variants: tuple[Variant, ...]
    out: str | None = None  # a local folder or a URL
    shard_size: int | None = None
    keep: tuple[Range, ...] = ()
    words: bool = False

    @property
    def is_experiment(self) -> bool:
        return self.variants[0].name is not None
