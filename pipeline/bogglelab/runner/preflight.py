"""What a start would do, and the reasons not to, found without writing anything."""

import logging
from pathlib import Path
from typing import NamedTuple

from bogglelab.errors import InputError
from bogglelab.game.sources import BoardFile
from bogglelab.runner.estimate import estimate, most_bytes
from bogglelab.runner.options import Options
from bogglelab.runner.plan import plan
from bogglelab.settings.resolved import Settings
from bogglelab.settings.stored import Json
from bogglelab.store.claim import existing_run, row_files
from bogglelab.store.folder import RunFolder
from bogglelab.store.manifest import ROW_FOLDERS, Manifest
from bogglelab.store.shards import Shard
from bogglelab.store.status import State, Status
from bogglelab.store.storage import Storage
from bogglelab.wording import size

log = logging.getLogger(__name__)


class Outlook(NamedTuple):
    manifest: Manifest
    shards: list[Shard]  # to solve
    boards_done: int


class Forecast(NamedTuple):
    folder: str
    manifest: Manifest
    shards: list[Shard]
    boards_done: int
    workers: int
    seconds: float
    bytes: float
    free: int | None

    @property
    def boards(self) -> int:
        return sum(shard.boards for shard in self.shards)

    def to_json(self) -> Json:
        state: State = "stopped" if self.boards_done < self.manifest.boards else "complete"
        return Status(state, self.boards_done, self.manifest.boards).to_json() | {
            "variants": [entry.name for entry in self.manifest.entries],
            "workers": self.workers,
            "estimated_seconds": self.seconds,
            "estimated_bytes": round(self.bytes),
            "free_bytes": self.free,
        }


def forecast(settings: Settings, options: Options) -> Forecast:
    """A dry run."""
    storage = storage_for(settings)
    manifest, shards, boards_done = look_ahead(settings, options, storage)
    cost, free = estimate(settings, manifest, shards), _room(options, storage)
    if free is not None and cost.bytes > free:
        log.warning("%s", _shortage(storage, cost.bytes, free))
    workers = min(options.worker_count, len(shards)) or 1
    return Forecast(
        storage.label,
        manifest,
        shards,
        boards_done,
        workers,
        cost.seconds / workers,
        cost.bytes,
        free,
    )


def storage_for(settings: Settings, owner: str = "") -> Storage:
    if settings.out is None:
        raise InputError("A config that is not a file needs out=, the folder to write to.")
    return Storage.at(settings.out, owner)


def look_ahead(settings: Settings, options: Options, storage: Storage) -> Outlook:
    for variant in settings.variants:
        if isinstance(variant.source, BoardFile):
            _require_outside(variant.source, storage)
        elif options.part and variant.seed is None:
            raise InputError(
                "--part needs boards.seed, so that every part rolls the same boards. "
                "Add `seed = 1` under [boards]."
            )
    standing = existing_run(storage, overwrite=options.overwrite)
    manifest = plan(settings, standing, storage.label)
    if standing is None:
        return Outlook(manifest, list(options.shards_of(manifest)), 0)
    folder = RunFolder(storage, manifest)
    return Outlook(manifest, options.share_of(folder), folder.boards_done)


def check_room(settings: Settings, options: Options, storage: Storage, outlook: Outlook) -> None:
    """With a time limit the run may never need the room, so that gets only a warning."""
    free = _room(options, storage)
    if free is None or most_bytes(outlook.manifest, outlook.shards) <= free:
        return
    needed = estimate(settings, outlook.manifest, outlook.shards).bytes
    if needed > free:
        message = _shortage(storage, needed, free)
        if options.time_limit is None:
            raise InputError(message)
        log.warning("%s", message)


def _room(options: Options, storage: Storage) -> int | None:
    free = storage.free_bytes()
    if free is not None and options.overwrite:
        free += sum(storage.fs.size(storage.path(name)) for name in row_files(storage))
    return free


def _shortage(storage: Storage, needed: float, free: int) -> str:
    return (
        f"The run will not fit: it needs about {size(needed)} of disk space, and "
        f"{storage.label} has {size(free)} free. Lower boards.count, write fewer rows "
        'with `keep = {score = "500.."}` under [output], or choose another disk with --out.'
    )


def _require_outside(source: BoardFile, storage: Storage) -> None:
    """A run that read its own rows would change, or with --overwrite delete, its input."""
    assert source.path is not None
    path, folder = source.path.resolve(), Path(storage.location).resolve()
    if path == folder or any(path.is_relative_to(folder / rows) for rows in ROW_FOLDERS):
        raise InputError(
            f"boards.file is {source.name}, which this run would write to. "
            "Choose another folder with --out."
        )
