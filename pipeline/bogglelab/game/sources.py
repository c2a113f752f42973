"""Where boards come from. A name is for people only: it never changes the boards."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from bogglelab.errors import InputError
from bogglelab.game.alphabet import BLOCKED
from bogglelab.game.board import BoardBatch, Shape, TileSet, tile_set
from bogglelab.messages import Phrase

MAX_BAG_TILES = 1_000_000

Die = tuple[str, ...]
Json = dict[str, Any]


class BonusCounts(NamedTuple):
    """Bonuses that are placed anew on each board, in the order of `BONUS_SIGNS`."""

    DL: int = 0
    TL: int = 0
    DW: int = 0
    TW: int = 0

    def codes(self) -> NDArray[np.uint8]:
        """Return the code of each bonus that is to be placed."""
        return np.repeat(np.arange(1, len(self) + 1, dtype=np.uint8), self)

    def __str__(self) -> str:
        return " ".join(f"{n} {kind}" for kind, n in self._asdict().items() if n) or "0"


@dataclass(frozen=True)
class Source(ABC):
    """Where boards come from: a supply of tiles, and the layout and bonuses of every board."""

    key: ClassVar[str]  # in a config's [boards], and in a manifest
    is_random: ClassVar[bool] = True

    shape: Shape
    # The holes and tiles of a layout, as (cell, tile). They use no die.
    fixed: tuple[tuple[int, str], ...] = field(default=(), kw_only=True)
    fixed_bonuses: tuple[int, ...] | None = field(default=None, kw_only=True)  # a code a cell
    random_bonuses: BonusCounts | None = field(default=None, kw_only=True)

    @cached_property
    def tiles(self) -> TileSet:
        """Every tile that can be on a board."""
        return tile_set([*self.supply(), *(tile for _, tile in self.fixed)])

    @cached_property
    def open_cells(self) -> tuple[int, ...]:
        """The cells that the supply fills."""
        return tuple(sorted(set(range(self.shape.cells)) - {cell for cell, _ in self.fixed}))

    @property
    def holes(self) -> tuple[int, ...]:
        return tuple(cell for cell, tile in self.fixed if tile == BLOCKED)

    @property
    def has_bonuses(self) -> bool:
        return self.fixed_bonuses is not None or self.random_bonuses is not None

    @property
    def carried(self) -> tuple[tuple[str, str], ...]:
        """The name and the Arrow type of each column that comes with its boards."""
        return ()

    @property
    def needs_seed(self) -> bool:
        return self.is_random or self.random_bonuses is not None

    def as_dice(self) -> "Dice | None":
        """Return dice that give the same boards, or None if no tile limits another."""
        return None

    @abstractmethod
    def supply(self) -> Iterable[str]:
        """The tiles that an open cell can get."""

    @abstractmethod
    def contents(self) -> Json:
        """The supply, as a manifest keeps it. Stored runs must stay readable: only add."""

    @abstractmethod
    def config_value(self) -> object:
        """Return the supply as the value of its key in a config."""

    @classmethod
    @abstractmethod
    def from_contents(cls, shape: Shape, data: Json) -> Self: ...

    @abstractmethod
    def _supply_phrase(self) -> Phrase: ...

    def phrase(self) -> Phrase:
        """Describe the boards, as in "4×4 new dice with fixed bonuses"."""
        value, before, after = self._supply_phrase()
        extras = []
        if self.fixed:
            extras.append("a layout")
        if self.fixed_bonuses:
            extras.append("fixed bonuses")
        if self.random_bonuses:
            extras.append(f"{self.random_bonuses} at random")
        if extras:
            after = f"{after} with {' and '.join(extras)}".lstrip()
        return Phrase(value, f"{self.shape} {before}".rstrip(), after)

    def __str__(self) -> str:
        return str(self.phrase())


@dataclass(frozen=True)
class Dice(Source):
    """Dice that are shuffled into the cells, and then rolled. Spare dice sit out at random."""

    key = "dice"
    dice: tuple[Die, ...]
    name: str = field(default="custom", compare=False)

    def as_dice(self) -> "Dice":
        return self

    def supply(self) -> Iterable[str]:
        return (face for die in self.dice for face in die)

    def contents(self) -> Json:
        return {"name": self.name, "faces": [" ".join(die) for die in self.dice]}

    @classmethod
    def from_contents(cls, shape: Shape, data: Json) -> Self:
        return cls(shape, tuple(tuple(die.split()) for die in data["faces"]), data["name"])

    def config_value(self) -> list[list[str]]:
        return [list(die) for die in self.dice]

    def _supply_phrase(self) -> Phrase:
        return Phrase(self.name, after="dice")


@dataclass(frozen=True)
class Letters(Source):
    """Weights, by which each cell's tile is drawn on its own."""

    key = "letters"
    weights: tuple[tuple[str, float], ...]  # in tile order, each above zero
    name: str = field(default="weighted", compare=False)

    def supply(self) -> Iterable[str]:
        return dict(self.weights)

    def contents(self) -> Json:
        return {"name": self.name, "weights": {tile: float(w) for tile, w in self.weights}}

    @classmethod
    def from_contents(cls, shape: Shape, data: Json) -> Self:
        return cls(shape, tuple(sorted(data["weights"].items())), data["name"])

    def config_value(self) -> dict[str, float]:
        return dict(self.weights)

    def _supply_phrase(self) -> Phrase:
        return Phrase(self.name, after="letters")


@dataclass(frozen=True)
class Bag(Source):
    """A bag of tiles, which are drawn without replacement."""

    key = "bag"
    counts: tuple[tuple[str, int], ...]  # in tile order, each above zero

    def as_dice(self) -> Dice:
        return Dice(
            self.shape,
            tuple((tile,) for tile, count in self.counts for _ in range(count)),
            "bag's one-faced",
            fixed=self.fixed,
            fixed_bonuses=self.fixed_bonuses,
            random_bonuses=self.random_bonuses,
        )

    def supply(self) -> Iterable[str]:
        return dict(self.counts)

    def contents(self) -> Json:
        return {"counts": dict(self.counts)}

    @classmethod
    def from_contents(cls, shape: Shape, data: Json) -> Self:
        return cls(shape, tuple(sorted(data["counts"].items())))

    def config_value(self) -> dict[str, int]:
        return dict(self.counts)

    def _supply_phrase(self) -> Phrase:
        return Phrase(f"{sum(count for _, count in self.counts):,}", "from a bag of", "tiles")


class FileState(NamedTuple):
    """What a file of boards was when a run read it, by which to tell that it has only grown."""

    size: int
    sha256: str  # of those bytes, and of the settings that read them
    digest_before_last: str  # of all boards but the last, if its line was unfinished


class BoardScan(Protocol):
    """The boards of a file, held by the process that read it."""

    def batches(self) -> Iterator[BoardBatch]:
        """Yield the good boards in order."""

    def rejected(self) -> Iterator[tuple[int, str, str]]:
        """Yield the line, the text and the fault of each row that was skipped."""

    def digest(self, count: int) -> str:
        """Hash the first `count` boards."""

    def tiles_alone(self) -> Iterator[BoardBatch]:
        """Yield the good boards, each batch with its own tiles and with no other columns."""

    def hash_of_start(self, size: int) -> str | None:
        """Hash the file's first bytes, and the settings that read it. None if it has too few."""

    def line_of_type(self, column: str) -> int:
        """Return the line that gave a carried column its type."""


@dataclass(frozen=True)
class BoardFile(Source):
    """Boards from a file or from memory, described by what one pass over them found."""

    key = "file"
    is_random = False
    found_tiles: TileSet
    count: int
    digest: str  # of the boards, not of the file's bytes
    name: str = field(compare=False)
    path: Path | None = field(default=None, compare=False)  # unknown once stored in a run
    columns: tuple[tuple[str, str], ...] = ()
    own_bonuses: bool = False
    skipped: int = 0  # bad rows before the last board, which leave gaps in the ids
    scan: BoardScan | None = field(default=None, compare=False, repr=False)  # None in a stored run
    state: FileState | None = field(default=None, compare=False)  # None for a pipe or a folder

    @property
    def carried(self) -> tuple[tuple[str, str], ...]:
        return self.columns

    @property
    def has_bonuses(self) -> bool:
        return self.own_bonuses or super().has_bonuses

    def batches(self) -> Iterator[BoardBatch]:
        """Yield the boards in order. Only the process that read the file has them."""
        if self.scan is None:
            raise InputError(f"The boards of {self.name} are needed again. Give them to the run.")
        return self.scan.batches()

    def starts_with(self, earlier: "BoardFile") -> bool:
        """Whether this is `earlier`, perhaps with more boards at the end."""
        is_longer = self.count >= earlier.count and self.carried == earlier.carried
        return bool(is_longer and self.scan and self.scan.digest(earlier.count) == earlier.digest)

    def rows_unchanged_since(self, earlier: "BoardFile") -> int | None:
        """Count the boards of `earlier` that still read as they did, if the file has only grown.

        A half-written last line may have been finished, and new rows may have changed the type of
        a column or added one. Return None if the file has changed in any other way.
        """
        if self == earlier or (self.shape == earlier.shape and self.starts_with(earlier)):
            return earlier.count
        was, scan = earlier.state, self.scan
        if not (was and scan and self.state and self.state.size > was.size):
            return None
        if self.count < earlier.count or scan.hash_of_start(was.size) != was.sha256:
            return None
        has_same_columns = self.carried == earlier.carried
        if has_same_columns and was.digest_before_last == scan.digest(earlier.count - 1):
            return earlier.count - 1
        return 0

    def supply(self) -> Iterable[str]:
        return self.found_tiles

    def contents(self) -> Json:
        tiles = [*self.found_tiles]
        extras = {
            "carried": [*map(list, self.columns)],
            "bonuses": self.own_bonuses,
            "skipped": self.skipped,
            "state": self.state and self.state._asdict(),
        }
        data = {"name": self.name, "boards": self.count, "tiles": tiles, "digest": self.digest}
        return data | {key: value for key, value in extras.items() if value}

    @classmethod
    def from_contents(cls, shape: Shape, data: Json) -> Self:
        return cls(
            shape,
            tuple(data["tiles"]),
            data["boards"],
            data["digest"],
            data["name"],
            columns=tuple((name, kind) for name, kind in data.get("carried", ())),
            own_bonuses=data.get("bonuses", False),
            skipped=data.get("skipped", 0),
            state=FileState(**data["state"]) if "state" in data else None,
        )

    def config_value(self) -> "BoardFile":
        return self  # a run's copy has no path

    def _supply_phrase(self) -> Phrase:
        return Phrase(self.name, before="boards from")


SOURCES: dict[str, type[Source]] = {kind.key: kind for kind in (Dice, Letters, Bag, BoardFile)}
