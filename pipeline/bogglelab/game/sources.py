"""Where boards come from. A name is for people only: it never changes the boards."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from bogglelab.game.board import Shape, TileSet, tile_set

MAX_BAG_TILES = 1_000_000

Die = tuple[str, ...]


@dataclass(frozen=True)
class Dice:
    """Shuffled into the cells, then rolled. Spare dice sit out at random."""

    shape: Shape
    dice: tuple[Die, ...]
    name: str = field(default="custom", compare=False)

    @cached_property
    def tiles(self) -> TileSet:
        return tile_set(face for die in self.dice for face in die)

    def __str__(self) -> str:
        return f"{self.shape} {self.name} dice"


@dataclass(frozen=True)
class Letters:
    """Each cell is drawn on its own."""

    shape: Shape
    weights: tuple[tuple[str, float], ...]  # in tile order, each above zero
    name: str = field(default="weighted", compare=False)

    @cached_property
    def tiles(self) -> TileSet:
        return tile_set(tile for tile, _ in self.weights)

    def __str__(self) -> str:
        return f"{self.shape} {self.name} letters"


@dataclass(frozen=True)
class Bag:
    """Tiles are drawn without replacement."""

    shape: Shape
    counts: tuple[tuple[str, int], ...]  # in tile order, each above zero

    @cached_property
    def tiles(self) -> TileSet:
        return tile_set(tile for tile, _ in self.counts)

    def as_dice(self) -> Dice:
        return Dice(self.shape, tuple((tile,) for tile, n in self.counts for _ in range(n)))

    def __str__(self) -> str:
        return f"{self.shape} from a bag of {sum(count for _, count in self.counts):,} tiles"


@dataclass(frozen=True)
class BoardFile:
    """Boards from elsewhere, known by what one pass over the file found."""

    shape: Shape
    tiles: TileSet
    count: int
    digest: str  # of the boards, not of the file's bytes
    name: str = field(compare=False)
    path: Path | None = field(default=None, compare=False)  # unknown once stored in a run

    def __str__(self) -> str:
        return f"{self.shape} boards from {self.name}"


RandomSource = Dice | Letters | Bag
Source = RandomSource | BoardFile
