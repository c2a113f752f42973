"""How far a run has got, from file names and heartbeats alone."""

from dataclasses import dataclass
from typing import Literal

from bogglelab.settings.stored import Json
from bogglelab.store.folder import RunFolder
from bogglelab.store.heartbeats import Heartbeat, live_heartbeats
from bogglelab.store.word_table import is_complete

State = Literal["complete", "running", "stopped"]


@dataclass(frozen=True)
class Status:
    state: State
    boards_done: int
    boards_total: int
    processes: tuple[Heartbeat, ...] = ()

    @classmethod
    def of(cls, folder: RunFolder) -> "Status":
        # Read first, or a run that completes meanwhile would seem to have stopped.
        processes = tuple(live_heartbeats(folder.storage))
        done, total = folder.boards_done, folder.manifest.boards
        if is_complete(folder):
            return cls("complete", done, total)
        return cls("running" if processes else "stopped", done, total, processes)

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
        return data
