"""The one function that computes a shard. Executors only decide who calls it."""

import gc
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from bogglelab.errors import RunError
from bogglelab.settings.resolved import Variant
from bogglelab.settings.stored import from_json
from bogglelab.store.heartbeats import heartbeat_name
from bogglelab.store.inputs import load_variant
from bogglelab.store.manifest import Entry, Output
from bogglelab.store.shards import Shard
from bogglelab.store.storage import Storage
from bogglelab.store.tallies import Tallies

if TYPE_CHECKING:
    from bogglelab.runner.solving import RowMaker


class Task(NamedTuple):
    """All that a worker needs, which is little: the words and boards are in the run folder."""

    location: str
    owner: str  # of the heartbeat of the process that asks
    output: Output
    entry: Entry
    shard: Shard


def run_shard(task: Task, pause: Callable[[], None] = lambda: None) -> None:
    """Solve one range of boards and commit it to the run folder."""
    from bogglelab.runner.solving import numbered_batches, source_of  # a parent needs no Numba

    storage = _workbench.storage_for(task)
    require_owner(storage, task.owner)
    variant, maker = _workbench.tools_for(task, storage)
    source = source_of(variant, storage)
    boards = numbered_batches(variant, source, task.shard.start, task.shard.stop, pause)
    with storage.writing(task.output.name_of(task.shard)) as file:
        written = maker.write(file, task.entry, boards)
        require_owner(storage, task.owner)
        Tallies(storage, task.entry).write(task.shard, *written)


def require_owner(storage: Storage, owner: str) -> None:
    """Keeps rows off the wrong disk, and a forgotten task out of a run that has started over."""
    if not storage.exists(heartbeat_name(owner)):
        raise RunError(
            f"A worker cannot see the run in {storage.location}. Every worker needs that folder, "
            "on a shared disk or in S3, and it must stay in place during the run."
        )


class _Workbench(threading.local):
    """What a worker built for its last shard, and no more, so that its memory stays level."""

    storage: tuple[str, Storage] | None = None
    maker: tuple[object, "RowMaker"] | None = None

    def storage_for(self, task: Task) -> Storage:
        if self.storage is None or self.storage[0] != task.owner:
            self.storage = task.owner, Storage.at(task.location, task.owner)
        return self.storage[1]

    def tools_for(self, task: Task, storage: Storage) -> tuple[Variant, "RowMaker"]:
        from bogglelab.runner.solving import RowMaker

        key = task.entry.settings["rules"], task.output
        if self.maker is None or self.maker[0] != key:
            release_tools()  # before the next are built
            self.maker = key, RowMaker(load_variant(storage, task.entry).rules, task.output)
        maker = self.maker[1]
        variant = from_json(task.entry.settings, maker.rules.dictionary)
        return replace(variant, rules=maker.rules), maker


_workbench = _Workbench()


def release_tools() -> None:
    if _workbench.maker:
        _workbench.maker = None
        gc.collect()
