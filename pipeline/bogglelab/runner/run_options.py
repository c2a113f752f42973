"""How to run a config. None of this changes a row."""

import logging
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from bogglelab.errors import InputError
from bogglelab.parallel import time_limit_seconds, worker_count
from bogglelab.store.folder import RunFolder
from bogglelab.store.manifest import Manifest
from bogglelab.store.shards import Shard

log = logging.getLogger(__name__)


class Part(NamedTuple):
    """One share of a job array: `number`, from 0, among `of` parts."""

    number: int
    of: int

    @classmethod
    def parse(cls, text: str) -> "Part":
        match = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text)
        if not match or int(match[1]) >= int(match[2]):
            raise InputError(
                f'--part is "{text}". Write I/N with I from 0 to N−1, such as 0/4 or 3/4.'
            )
        return cls(int(match[1]), int(match[2]))

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"


@dataclass(frozen=True)
class RunOptions:
    """How one start of `run` goes about its work."""

    workers: int | None = None
    overwrite: bool = False
    progress: bool = True
    time_limit: float = math.inf  # in seconds
    part: Part | None = None
    scheduler: str | None = None

    @classmethod
    def parse(
        cls,
        *,
        workers: object,
        overwrite: bool,
        progress: bool,
        time_limit: object,
        part: str | None = None,
        scheduler: str | None = None,
    ) -> "RunOptions":
        """Check the options as a user wrote them."""
        return cls(
            None if workers is None else worker_count(workers),
            overwrite,
            progress,
            time_limit_seconds(time_limit),
            None if part is None else Part.parse(part),
            scheduler,
        )

    @property
    def has_time_limit(self) -> bool:
        return math.isfinite(self.time_limit)

    def __post_init__(self) -> None:

        if self.overwrite and self.part:
            raise InputError(
                "--overwrite cannot go with --part, since each part would delete the others' work. "
                "Remove the folder first, or choose another with --out."
            )
        if self.scheduler and self.workers:
            log.warning("--workers has no effect with --scheduler: the cluster has its own.")

    @property
    def worker_count(self) -> int:
        return worker_count(self.workers)

    def shards_of(self, manifest: Manifest) -> Iterator[Shard]:
        """This part's shards. Parts split the whole plan, so they agree whenever they start."""
        number, of = self.part or Part(0, 1)
        return islice(manifest.shards(), number, None, of)

    def boards_of(self, manifest: Manifest) -> int:
        return sum(shard.boards for shard in self.shards_of(manifest))

    def share_of(self, folder: RunFolder) -> list[Shard]:
        """The shards that this start has to solve."""
        finished = set(folder.finished_shards)
        return [shard for shard in self.shards_of(folder.manifest) if shard not in finished]
