"""A file for each process at work on a run, which says that it is alive and how fast it goes.

Heartbeats are advice, not locks. Doing a shard twice is harmless, so nothing waits on one.
"""

import hashlib
import json
import os
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, fields
from functools import cache
from pathlib import Path

import psutil

from bogglelab.errors import RunError
from bogglelab.store.storage import DRAFT_NAME, TEMPORARY, OutageError, Storage

LIVE = "_live"
HEARTBEAT_NAME = r"[0-9a-f]{12}\.json"

_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")

_BEAT_SECONDS = 5
_SILENCE_SECONDS = 60  # after which a process counts as dead, unless we can see it suspended
_FORGET_SECONDS = 24 * 3600  # after which its file goes, in case it was only suspended


@cache
def _this_machine() -> str:
    """Identify the place where process ids mean the same: a host, or one container on it."""
    marks = [socket.gethostname()]
    with suppress(OSError):
        marks.append(str(Path("/proc/self/ns/pid").readlink()))
    with suppress(OSError):  # hosts that are cloned from one image may share a name
        marks.append(_BOOT_ID.read_text())
    return hashlib.sha256(" ".join(marks).encode()).hexdigest()[:16]


@dataclass
class Heartbeat:
    """One start of `run`: where it runs, when it last wrote, and how fast it is solving."""

    owner: str = field(default_factory=lambda: uuid.uuid4().hex[:12])
    host: str = field(default_factory=socket.gethostname)
    machine: str = field(default_factory=_this_machine)
    pid: int = field(default_factory=os.getpid)
    started: float = field(default_factory=time.time)
    updated: float = field(default_factory=time.time)
    part: str | None = None
    overwriting: bool = False
    boards_per_second: float = 0.0

    @property
    def is_local(self) -> bool:
        return self.machine == _this_machine()

    @property
    def is_live(self) -> bool:
        is_recent = time.time() - self.updated < _SILENCE_SECONDS
        if not self.is_local:
            return is_recent
        try:
            process = psutil.Process(self.pid)
            status, born = process.status(), process.create_time()
        except psutil.Error:
            return False
        if status == psutil.STATUS_ZOMBIE or born > self.updated + _BEAT_SECONDS:
            return False  # it has ended, or its number has gone to another process
        return is_recent or status == psutil.STATUS_STOPPED

    def __str__(self) -> str:
        return f"process {self.pid} on {self.host}" + (f", part {self.part}" if self.part else "")

    def write(self, storage: Storage) -> None:
        self.updated = time.time()
        storage.write(heartbeat_name(self.owner), json.dumps(asdict(self)).encode())


def heartbeat_name(owner: str) -> str:
    """Return the file of an owner's heartbeat."""
    return f"{LIVE}/{owner}.json"


@contextmanager
def beating(storage: Storage, heartbeat: Heartbeat) -> Iterator[None]:
    """Keep a heartbeat fresh during the block, and then delete it with its drafts."""
    stopped = threading.Event()

    def beat() -> None:
        while not stopped.wait(_BEAT_SECONDS):
            with suppress(OSError, RunError):  # the work itself will meet the fault, and say so
                heartbeat.write(storage)

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        heartbeat.write(storage)
        yield
    finally:
        stopped.set()
        thread.join(timeout=1)
        with suppress(OSError, RunError):
            drafts = storage.names_like(TEMPORARY, DRAFT_NAME)  # of workers that were killed
            ours = [name for name in drafts if heartbeat.owner in name]
            storage.delete([*ours, heartbeat_name(heartbeat.owner)])


def live_heartbeats(storage: Storage) -> list[Heartbeat]:
    """List the processes that are at work on a run."""
    return [heartbeat for heartbeat in _read_all(storage) if heartbeat.is_live]


def clear_leftovers(storage: Storage) -> None:
    """Delete the temporary files and the heartbeats that dead processes left."""
    # Listed first, so that each one's owner has a heartbeat.
    drafts = storage.names_like(TEMPORARY, DRAFT_NAME)
    heartbeats = _read_all(storage)
    live = {heartbeat.owner for heartbeat in heartbeats if heartbeat.is_live}
    storage.delete(name for name in drafts if _is_leftover(storage, name, live, heartbeats))
    storage.delete(
        heartbeat_name(dead.owner)
        for dead in heartbeats
        if dead.owner not in live
        and (dead.is_local or time.time() - dead.updated > _FORGET_SECONDS)
    )


def _is_leftover(storage: Storage, draft: str, live: set[str], known: list[Heartbeat]) -> bool:
    owner = Path(draft).name.partition(".")[0]
    if owner in live:
        return False
    if any(heartbeat.owner == owner for heartbeat in known):
        return True
    # It may be a process's very first heartbeat, still on its way.
    with suppress(OSError):  # only a disk has drafts
        written = Path(storage.path(draft)).stat().st_mtime
        return time.time() - written > _SILENCE_SECONDS
    return False


def _read_all(storage: Storage) -> list[Heartbeat]:
    def read(name: str) -> Heartbeat | None:
        # They are only advice, so one that is garbled, gone or being replaced is passed over.
        with suppress(ValueError, TypeError, KeyError, FileNotFoundError, OutageError):
            written = json.loads(storage.read(name))
            return Heartbeat(**{each.name: written[each.name] for each in fields(Heartbeat)})
        return None

    return list(filter(None, storage.map(read, storage.names_under(LIVE))))
