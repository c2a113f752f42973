"""Whether a run may write to a folder, and how to empty one without touching others' files."""

import re
from collections.abc import Iterable
from contextlib import suppress

from bogglelab.errors import InputError
from bogglelab.store.board_copy import COPY_NAME, REJECTED
from bogglelab.store.folder import REPORT
from bogglelab.store.heartbeats import (
    HEARTBEAT_NAME,
    LIVE,
    Heartbeat,
    heartbeat_name,
    live_heartbeats,
)
from bogglelab.store.inputs import INPUTS, WORD_LIST_NAME
from bogglelab.store.manifest import (
    REVISIONS,
    ROW_FOLDERS,
    DamagedManifestError,
    Manifest,
    read_manifest,
)
from bogglelab.store.shards import Shard
from bogglelab.store.storage import TEMPORARY, Storage
from bogglelab.store.tallies import SUMS, TALLIES, TALLY_NAME
from bogglelab.store.word_table import WORD_TABLE

LOGS = "logs"
LOG_NAME = re.compile(r"[0-9]{8}T[0-9]{6}Z-[0-9a-f]{12}\.log")
SET_ASIDE = "_damaged"

# In the order of their deletion. Any other file in these folders is somebody else's.
_OWN_NAMES = {
    LOGS: LOG_NAME.pattern,
    SUMS: TALLY_NAME,
    TALLIES: TALLY_NAME,
    INPUTS: f"{WORD_LIST_NAME}|{COPY_NAME}",
    REVISIONS: r"\d{6}\.json",
}

# What a start leaves if it dies before its manifest, and what any empty folder may hold.
_NO_OBSTACLE = {LIVE, TEMPORARY, INPUTS, ".DS_Store", ".gitignore", ".gitkeep", "lost+found"}


def existing_run(storage: Storage, *, overwrite: bool) -> Manifest | None:
    """Return the run to continue, or None to start one. Refuse a folder that holds other files."""
    storage.require_usable()
    names = storage.names()  # before the manifest, which a rival may be creating
    try:
        manifest = read_manifest(storage)
    except DamagedManifestError:
        if overwrite:
            return None
        raise
    # A start makes the revisions' folder a moment before it puts the first one there.
    others = [name for name in strangers(names) if name != REVISIONS]
    if manifest is None and others and not storage.names_like(REVISIONS, _OWN_NAMES[REVISIONS]):
        raise InputError(
            f"{storage.label} is not a run folder, and is not empty: it holds {others[0]}. "
            "Choose another folder with --out."
        )
    return None if overwrite else manifest


def strangers(names: Iterable[str]) -> list[str]:
    """List those of a folder's names that keep it from counting as empty."""
    return [name for name in names if name not in _NO_OBSTACLE]


def other_processes(storage: Storage, own: Heartbeat) -> list[Heartbeat]:
    """List the other live processes. Refuse to work beside one where that is unsafe or wasteful."""
    others = [other for other in live_heartbeats(storage) if other.owner != own.owner]
    for other in others:
        if own.overwriting or other.overwriting:
            raise InputError(
                f"{storage.label} is in use by {other}, and a live run cannot be overwritten. "
                "Stop that one first, or wait for it."
            )
        # One on another machine may have just crashed, so it cannot be a reason to refuse.
        if other.is_local and not (own.part or other.part) and other.started < own.started:
            raise InputError(
                f"{storage.label} is in use by {other}. "
                "Follow it with `bogglelab status`, or stop it first."
            )
    return others


def _row_files(storage: Storage) -> list[str]:
    return [
        f"{folder}/{name}"
        for folder in ROW_FOLDERS
        for name in storage.names(folder)
        if Shard.named(name)
    ]


def set_aside(storage: Storage, names: Iterable[str]) -> None:
    """Move damaged files out of the way, so that a run refills their places."""
    for name in names:
        with suppress(FileNotFoundError):
            storage.move(name, f"{SET_ASIDE}/{name}")


def clear(storage: Storage, own: Heartbeat) -> None:
    """Delete what a run wrote, but for manifest.json, which the new run replaces.

    The order leaves a valid, emptier run at every moment.
    """
    heartbeats = storage.names_like(LIVE, HEARTBEAT_NAME)
    storage.delete(name for name in heartbeats if name != heartbeat_name(own.owner))
    storage.delete([REPORT, REJECTED, WORD_TABLE])
    storage.delete(_row_files(storage))
    for folder in ROW_FOLDERS:
        storage.remove_if_empty(folder)
    for folder, pattern in _OWN_NAMES.items():
        storage.delete(storage.names_like(folder, pattern))
