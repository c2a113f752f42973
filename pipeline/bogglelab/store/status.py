"""How far a run has got, from its files' names and sizes, and its heartbeats."""

from dataclasses import dataclass
from typing import Literal

from bogglelab.config.stored import Json
from bogglelab.store.damage import DamageError
from bogglelab.store.folder import RunFolder
from bogglelab.store.heartbeats import Heartbeat, live_heartbeats
from bogglelab.store.shard_files import damaged_shards
from bogglelab.store.word_table import is_complete

State = Literal["complete", "running", "stopped"]


@dataclass(frozen=True)
class Status:
    state: State
    boards_done: int
    boards_total: int
    processes: tuple[Heartbeat, ...] = ()
    damage: tuple[DamageError, ...] = ()

    @classmethod
    def of(cls, folder: RunFolder) -> "Status":
        # Read first, or a run that completes meanwhile would seem to have stopped.
        processes = tuple(live_heartbeats(folder.storage))
        damaged, total = damaged_shards(folder), folder.manifest.boards
        done = folder.boards_done - sum(shard.boards for shard in damaged)
        if not damaged and is_complete(folder):
            return cls("complete", done, total)
        state: State = "running" if processes else "stopped"
        return cls(state, done, total, processes, tuple(damaged.values()))

    @property
    def boards_per_second(self) -> float:
        return sum(process.boards_per_second for process in self.processes)

    @property
    def seconds_left(self) -> float | None:
        rate = self.boards_per_second
        return (self.boards_total - self.boards_done) / rate if rate else None

    def to_json(self) -> Json:
        data: Json = {
            "state": self.state,
            "boards_done": self.boards_done,
            "boards_total": self.boards_total,
        }
        if self.state == "running":
            data |= {"boards_per_second": self.boards_per_second, "seconds_left": self.seconds_left}
        if self.damage:
            data["damaged"] = [error.name for error in self.damage]
        return data
