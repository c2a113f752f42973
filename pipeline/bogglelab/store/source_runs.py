"""Checks a run folder whose rows are to be read as a file of boards."""

import logging
from pathlib import Path

from bogglelab.store.damage import DamageError
from bogglelab.store.folder import RunFolder
from bogglelab.store.manifest import MANIFEST, ROW_FOLDERS
from bogglelab.store.shard_files import check_shards
from bogglelab.store.shards import Shard
from bogglelab.store.word_table import covered_boards

log = logging.getLogger(__name__)


def check_source_run(path: Path) -> None:
    """Raise DamageError if the path is a run, or its rows, and a shard is not as written."""
    root = path.parent if path.name in ROW_FOLDERS else path
    if not (root / MANIFEST).is_file():
        return
    folder = RunFolder.open(root)
    for name, fault in misplaced_files(folder, covered_boards(folder.storage, folder.manifest)):
        raise DamageError(folder.storage, name, fault)
    check_shards(folder, folder.finished_shards, thorough=True)
    if not folder.has_every_shard:
        done, planned = f"{folder.boards_done:,}", f"{folder.manifest.boards:,}"
        log.warning("%s is unfinished: it has %s of its %s boards.", folder, done, planned)


def misplaced_files(
    folder: RunFolder, covered: list[int], names: list[str] | None = None
) -> list[tuple[str, str]]:
    """List stray files among the rows, and shards that the run once had and has lost.

    `covered` is how many boards of each variant the word table vouches for, and `names` is a
    listing of the rows' folder.
    """
    output, found = folder.manifest.output, []
    for name in folder.storage.names(output.folder) if names is None else names:
        shard = Shard.named(name)
        if not (shard and folder.manifest.plans(shard)) and not name.startswith("."):
            found.append((f"{output.folder}/{name}", "is not part of this run"))
    for entry in folder.entries:
        finished = set(folder.finished(entry))
        for shard in entry.shards():
            if shard.stop <= covered[entry.index] and shard not in finished:
                found.append((output.name_of(shard), "is missing"))
    return found
