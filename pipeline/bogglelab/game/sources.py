"""Where boards come from. A name is for people only: it never changes the boards."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

from bogglelab.errors import InputError
from bogglelab.game.alphabet import BLOCKED
from bogglelab.game.board import Shape, TileSet, tile_set

MAX_BAG_TILES = 1_000_000

Die = tuple[str, ...]
Json = dict[str, Any]


class BonusCounts(NamedTuple):
    """Bonuses that are placed anew on each board, in the order of `BONUS_SIGNS`."""

    DL: int = 0
    TL: int = 0
    DW: int = 0
    TW: int = 0

    def __str__(self) -> str:
        return " ".join(f"{n} {kind}" for kind, n in self._asdict().items() if n) or "0"


@dataclass(frozen=True)
class Source(ABC):
    """A supply of tiles for the open cells, and what stays the same on every board."""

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
        """Those that the supply fills."""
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
        """The same boards from dice, or None where no tile limits another."""
        return None

    @abstractmethod
    def supply(self) -> Iterable[str]:
        """The tiles that an open cell can get."""

    @abstractmethod
    def contents(self) -> Json:
        """The supply, as a manifest keeps it. Stored runs must stay readable: only add."""

    @classmethod
    @abstractmethod
    def from_contents(cls, shape: Shape, data: Json) -> Self: ...

    @abstractmethod
    def _supply_text(self) -> str: ...

    def __str__(self) -> str:
        extras = [
            self.fixed and "a layout",
            self.fixed_bonuses and "fixed bonuses",
            self.random_bonuses and f"{self.random_bonuses} at random",
        ]
        rest = " and ".join(str(extra) for extra in extras if extra)
        return f"{self.shape} {self._supply_text()}" + (f" with {rest}" if rest else "")


@dataclass(frozen=True)
class Dice(Source):
    """Shuffled into the cells, then rolled. Spare dice sit out at random."""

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

    def _supply_text(self) -> str:
        return f"{self.name} dice"


@dataclass(frozen=True)
class Letters(Source):
    """Each cell is drawn on its own."""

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

    def _supply_text(self) -> str:
        return f"{self.name} letters"


@dataclass(frozen=True)
class Bag(Source):
    """Tiles are drawn without replacement."""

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

    def _supply_text(self) -> str:
        return f"from a bag of {sum(count for _, count in self.counts):,} tiles"


@dataclass(frozen=True)
class BoardFile(Source):
    """Boards from elsewhere, known by what one pass over the file found."""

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
    # The `settings.scanning.Scan` with the boards, in the process that read them.
    scan: Any = field(default=None, compare=False, repr=False)

    @property
    def carried(self) -> tuple[tuple[str, str], ...]:
        return self.columns

    @property
    def has_bonuses(self) -> bool:
        return self.own_bonuses or super().has_bonuses

    def parts(self) -> Iterator[Any]:
        """The boards, in `settings.scanning.Part`s."""
        if self.scan is None:
            raise InputError(f"The boards of {self.name} are needed again. Give them to the run.")
        yield from self.scan.parts()

    def starts_with(self, earlier: "BoardFile") -> bool:
        """Whether this is `earlier`, perhaps with more boards at the end."""
        is_longer = self.count >= earlier.count and self.carried == earlier.carried
        return bool(is_longer and self.scan and self.scan.digest(earlier.count) == earlier.digest)

    def supply(self) -> Iterable[str]:
        return self.found_tiles

    def contents(self) -> Json:
        tiles = [*self.found_tiles]
        extras = {
            "carried": [*map(list, self.columns)],
            "bonuses": self.own_bonuses,
            "skipped": self.skipped,
        }
        data = {"name": self.name, "boards": self.count, "tiles": tiles, "digest": self.digest}
        return data | {key: value for key, value in extras.items() if value}

    @classmethod
    def from_contents(cls, shape: Shape, data: Json) -> Self:
        return cls(
            *(shape, tuple(data["tiles"]), data["boards"], data["digest"], data["name"]),
            columns=tuple((name, kind) for name, kind in data.get("carried", ())),
            own_bonuses=data.get("bonuses", False),
            skipped=data.get("skipped", 0),
        )

    def _supply_text(self) -> str:
        return f"boards from {self.name}"


SOURCES: dict[str, type[Source]] = {kind.key: kind for kind in (Dice, Letters, Bag, BoardFile)}
