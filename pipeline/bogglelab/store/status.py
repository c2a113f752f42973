"""How far a run has got, from its files' names and sizes, and its heartbeats."""

from dataclasses import asdict, dataclass, field
from typing import Literal

from bogglelab.config.keywords import FilePath
from bogglelab.config.stored import Json
from bogglelab.store.damage import DamageError
from bogglelab.store.folder import RunFolder
from bogglelab.store.heartbeats import Heartbeat, live_heartbeats
from bogglelab.store.manifest import Manifest
from bogglelab.store.shard_files import damaged_shards
from bogglelab.store.word_table import is_complete

State = Literal["complete", "running", "stopped"]


@dataclass(frozen=True)
class RaceVerdict:
    """What a run with a stopping rule knows so far. Variants go by their names."""

    decided: bool
    best: str | None
    contenders: list[str | None]

    @classmethod
    def of(cls, manifest: Manifest) -> "RaceVerdict | None":
        if (race := manifest.race) is None:
            return None
        names = [manifest.entries[index].name for index in race.contenders]
        return cls(race.is_decided, names[0] if race.is_decided and names else None, names)


@dataclass(frozen=True)
class Status:
    """How far a run has got. The rate and the time left are None unless it is running."""

    state: State
    boards_done: int
    boards_total: int
    boards_per_second: float | None
    seconds_left: float | None
    damaged: list[str]  # the names of damaged files, within the run folder
    folder: RunFolder = field(repr=False, compare=False)
    processes: tuple[Heartbeat, ...] = field(default=(), repr=False)
    damage: tuple[DamageError, ...] = field(default=(), repr=False, compare=False)

    @classmethod
    def of(cls, folder: RunFolder) -> "Status":
        # Read first, or a run that completes meanwhile would seem to have stopped.
        processes = tuple(live_heartbeats(folder.storage))
        damaged, total = damaged_shards(folder), folder.manifest.boards
        done = folder.boards_done - sum(shard.boards for shard in damaged)
        if not damaged and is_complete(folder):
            return cls("complete", done, total, None, None, [], folder)
        damage = tuple(damaged.values())
        names = [error.name for error in damage]
        if not processes:
            return cls("stopped", done, total, None, None, names, folder, damage=damage)
        rate = sum(process.boards_per_second for process in processes)
        left = (total - done) / rate if rate else None
        return cls("running", done, total, rate, left, names, folder, processes, damage)

    @property
    def until(self) -> RaceVerdict | None:
        return RaceVerdict.of(self.folder.manifest)

    def to_json(self) -> Json:
        data: Json = {
            "state": self.state,
            "boards_done": self.boards_done,
            "boards_total": self.boards_total,
        }
        if self.state == "running":
            data |= {"boards_per_second": self.boards_per_second, "seconds_left": self.seconds_left}
        if self.damaged:
            data["damaged"] = self.damaged
        if self.until:
            data["until"] = asdict(self.until)
        return data


def run_status(run: FilePath) -> Status:
    """Find out how far the run in a folder has got."""
    return Status.of(RunFolder.open(run))
