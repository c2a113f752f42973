"""What a start would do and cost, and the reasons to refuse it, found without writing anything."""

import io
import logging
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bogglelab.errors import InputError
from bogglelab.game.board import Boards
from bogglelab.game.sources import BoardFile
from bogglelab.reading.board_files import reread_boards
from bogglelab.runner.options import Options
from bogglelab.runner.plan import batches, plan, work_per_board
from bogglelab.runner.shard import RowMaker
from bogglelab.settings.resolved import Settings, Variant
from bogglelab.settings.stored import Json, from_json
from bogglelab.store.claim import existing_run, row_files
from bogglelab.store.folder import RunFolder
from bogglelab.store.locations import storage_at
from bogglelab.store.manifest import ROW_FOLDERS, Entry, Manifest, Output
from bogglelab.store.shards import Shard
from bogglelab.store.status import State, Status
from bogglelab.store.storage import Storage
from bogglelab.wording import size

log = logging.getLogger(__name__)

_VARIANTS_SAMPLED = 8
_SAMPLE_WORK = 1 << 16
_SHARD_BYTES = 12_000  # a footer, and three files that each take whole disk blocks
_BYTES_PER_FOUND_WORD = 2


class Work(NamedTuple):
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
    manifest, shards, boards_done = work_left(settings, options, storage)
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
    return storage_at(settings.out, owner)


def work_left(settings: Settings, options: Options, storage: Storage) -> Work:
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
        return Work(manifest, list(options.shards_of(manifest)), 0)
    folder = RunFolder(storage, manifest)
    return Work(manifest, options.share_of(folder), folder.boards_done)


def check_room(settings: Settings, options: Options, storage: Storage, work: Work) -> None:
    """With a time limit the run may never need the room, so that gets only a warning."""
    free = _room(options, storage)
    if free is None or most_bytes(work.manifest, work.shards) <= free:
        return
    needed = estimate(settings, work.manifest, work.shards).bytes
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


@dataclass(frozen=True)
class Cost:
    seconds: float  # on one core
    bytes: float


class _Sample(NamedTuple):
    seconds_per_work: float
    bytes_per_board: float
    words_per_board: float
    found_words: int


def estimate(settings: Settings, manifest: Manifest, shards: list[Shard]) -> Cost:
    """Of an experiment's many variants a few are timed, and each stands for those that follow."""
    boards, files = _by_variant(shards)
    variants = {variant.name: variant for variant in settings.variants}
    seconds, size = 0.0, 0.0
    every = -(-len(boards) // _VARIANTS_SAMPLED)
    for position, index in enumerate(boards):
        entry = manifest.entries[index]
        variant = variants[entry.name]
        if position % every == 0:
            sample = _sample(variant, entry, manifest.output)
        seconds += boards[index] * work_per_board(variant) * sample.seconds_per_work
        size += boards[index] * sample.bytes_per_board
        counts = min(files[index] * sample.found_words, boards[index] * sample.words_per_board)
        size += files[index] * _SHARD_BYTES + counts * _BYTES_PER_FOUND_WORD
    return Cost(seconds, size)


def most_bytes(manifest: Manifest, shards: list[Shard]) -> int:
    """Some three times the usual. It needs no sample, and so lets most runs start without one."""
    boards, files = _by_variant(shards)
    total = 0
    for index in boards:
        stored = manifest.entries[index].settings
        cells = stored["boards"]["rows"] * stored["boards"]["cols"]
        word_list = stored["rules"]["dictionary"]["words"] * _BYTES_PER_FOUND_WORD
        row = 2 * cells + 32
        if manifest.output.words:
            is_any_order = stored["rules"]["adjacency"] == "none"
            row += 2 * word_list if is_any_order else min(2 * word_list, 8 * cells**2)
        total += boards[index] * row + files[index] * (_SHARD_BYTES + word_list)
    return total


def _by_variant(shards: list[Shard]) -> tuple[Counter[int], Counter[int]]:
    boards = Counter[int]()
    for shard in shards:
        boards[shard.variant] += shard.boards
    return boards, Counter(shard.variant for shard in shards)


def _sample(variant: Variant, entry: Entry, output: Output) -> _Sample:
    boards = _first_boards(variant, entry)
    # Fresh rules, so that what they cache is freed with the solver.
    maker = RowMaker(from_json(entry.settings, variant.rules.dictionary).rules, output)

    batch = np.arange(len(boards)), boards
    maker.write(io.BytesIO(), entry, [batch])  # compiles, and builds the tries
    started = time.perf_counter()
    tally, word_counts, receipt = maker.write(io.BytesIO(), entry, [batch])
    seconds = time.perf_counter() - started
    footer = maker.write(io.BytesIO(), entry, []).receipt.bytes
    return _Sample(
        seconds_per_work=seconds / len(boards) / work_per_board(variant),
        bytes_per_board=(receipt.bytes - footer) / len(boards),
        words_per_board=sum(tally.by_length) / len(boards),
        found_words=len(word_counts.ids),
    )


def _first_boards(variant: Variant, entry: Entry) -> Boards:
    from bogglelab.generate.rolling import Roller

    wanted = min(max(int(_SAMPLE_WORK / work_per_board(variant)), 4), entry.count)
    _, count = next(batches(variant, 0, wanted))
    if isinstance(variant.source, BoardFile):
        return next(reread_boards(variant.source, variant.rules.alphabet)).take(slice(count))
    return Roller(variant.source, entry.settings["boards"]["seed"]).boards(0, count)
