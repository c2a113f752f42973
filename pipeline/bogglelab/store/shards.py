"""Ranges of board ids: the shard, which is one file, and the segment, which is cut into shards."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_FILE_NAME = re.compile(r"([0-9]{3})-([0-9]{14})-([0-9]{14})\.parquet")

Ranges = list[list[int]]  # [start, stop) pairs, in order, none touching the next


class Shard(NamedTuple):
    """A range of one variant's board ids, which is stored as one file."""

    variant: int  # its position in the manifest
    start: int
    stop: int

    @classmethod
    def named(cls, file_name: str) -> "Shard | None":
        match = _FILE_NAME.fullmatch(file_name)
        return cls(int(match[1]), int(match[2]), int(match[3])) if match else None

    @property
    def boards(self) -> int:
        return self.stop - self.start

    @property
    def stem(self) -> str:
        return f"{self.variant:03}-{self.start:014}-{self.stop:014}"

    @property
    def file_name(self) -> str:
        return f"{self.stem}.parquet"


class Segment(NamedTuple):
    """The boards that one start of `run` added to a variant."""

    start: int
    stop: int
    shard_size: int

    @property
    def starts(self) -> range:
        return range(self.start, self.stop, self.shard_size)

    def shards(self, variant: int) -> Iterator[Shard]:
        return (Shard(variant, start, self._stop_of(start)) for start in self.starts)

    def holds(self, shard: Shard) -> bool:
        return shard.start in self.starts and shard.stop == self._stop_of(shard.start)

    def _stop_of(self, start: int) -> int:
        return min(start + self.shard_size, self.stop)


def ranges_of(shards: Iterable[Shard]) -> Ranges:
    """The ids that shards of one variant cover. The shards must be in order."""
    ranges: Ranges = []
    for shard in shards:
        if ranges and ranges[-1][1] == shard.start:
            ranges[-1][1] = shard.stop
        else:
            ranges.append([shard.start, shard.stop])
    return ranges
