"""The orderings of a board's tiles, with no regard to adjacency or to any word list."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

from bogglelab.boards.typed_boards import read_tiles
from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.config.rule_keys import MAX_LENGTH, MIN_LENGTH
from bogglelab.config.settings import Settings
from bogglelab.errors import InputError
from bogglelab.game.alphabet import BLOCKED
from bogglelab.store.open_settings import open_settings


@dataclass(frozen=True)
class Arrangements:
    """The orderings of some tiles, of each of these lengths. They are made on demand."""

    tiles: list[str]
    lengths: range
    distinct: bool  # whether equal tiles are interchangeable

    def __iter__(self) -> Iterator[str]:
        for length in self.lengths:
            yield from _orderings(self.tiles, length, distinct=self.distinct)

    def totals(self) -> "ArrangementTotals":
        """Count them by formula."""
        return ArrangementTotals(_count_orderings(self.tiles, self.lengths, distinct=self.distinct))

    def to_json(self) -> Iterator[str]:
        return iter(self)

    def rows(self) -> Iterator[dict[str, object]]:
        return ({"arrangement": text} for text in self)


@dataclass(frozen=True)
class ArrangementTotals:
    """How many orderings there are, by their number of tiles."""

    by_length: dict[int, int]

    def to_json(self) -> dict[str, int]:
        counts = {str(length): count for length, count in self.by_length.items()}
        return counts | {"total": sum(counts.values())}

    def rows(self) -> list[dict[str, object]]:
        return [{"tiles": tiles, "arrangements": count} for tiles, count in self.to_json().items()]


def arrange_tiles(settings: Settings, board: str, *, distinct: bool) -> Arrangements:
    """Arrange a board's tiles. Here `min_length` and `max_length` count tiles, not letters."""
    config = open_settings(settings, "arrangements")
    shortest, longest = config.draft[MIN_LENGTH], config.draft[MAX_LENGTH]
    if longest is None:
        raise InputError("Give --max-length: sixteen tiles have over 50 trillion arrangements.")
    if shortest and shortest > longest:
        raise InputError(f"--min-length {shortest} is more than --max-length {longest}.")
    tiles = [tile for tile in _tiles(config, board) if tile != BLOCKED]
    return Arrangements(tiles, range(shortest or min(3, longest), longest + 1), distinct)


def _tiles(config: ResolvedConfig, text: str) -> tuple[str, ...]:
    """Read a board's tiles. Its shape does not matter, so they need not fill a square."""
    try:
        return read_tiles(config, text).tiles
    except InputError:
        if "/" in text:
            raise
        return read_tiles(config, f"{''.join(text.split())}/").tiles


def _orderings(tiles: Sequence[str], length: int, *, distinct: bool) -> Iterator[str]:
    """Every ordering of `length` tiles. With `distinct`, equal tiles are interchangeable."""
    if length > len(tiles):
        return iter(())
    if distinct:
        return _distinct_orderings("", Counter(sorted(tiles)), length)
    return map("".join, permutations(tiles, length))


def _distinct_orderings(start: str, left: Counter[str], length: int) -> Iterator[str]:
    choices = [tile for tile, count in left.items() if count]
    if length == 1:
        yield from [start + tile for tile in choices]
        return
    for tile in choices:
        left[tile] -= 1
        yield from _distinct_orderings(start + tile, left, length - 1)
        left[tile] += 1


def _count_orderings(tiles: Sequence[str], lengths: range, *, distinct: bool) -> dict[int, int]:
    if not distinct:
        return {length: math.perm(len(tiles), length) for length in lengths}
    # ways[n] counts the orderings of n of the tiles so far. Copies of the next tile fill some
    # k of the n places, and the earlier tiles fill the rest.
    ways = [1] + [0] * lengths[-1]
    for copies in Counter(tiles).values():
        ways = [
            sum(math.comb(n, k) * ways[n - k] for k in range(min(n, copies) + 1))
            for n in range(len(ways))
        ]
    return {length: ways[length] for length in lengths}
