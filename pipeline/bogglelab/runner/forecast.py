"""What a start would do and cost, and the reasons to refuse it, found without writing anything."""

import io
import logging
import time
from collections import Counter
from dataclasses import replace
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
from bogglelab.settings.stored import Json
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
    """What a start has left to do."""

    manifest: Manifest
    shards: list[Shard]
    boards_done: int


class Forecast(NamedTuple):
    folder: str
    work: Work
    workers: int
    seconds: float
    bytes: float
    free: int | None

    def to_json(self) -> Json:
        manifest, _, done = self.work
        state: State = "stopped" if done < manifest.boards else "complete"
        return Status(state, done, manifest.boards).to_json() | {
            "variants": [entry.name for entry in manifest.entries],
            "workers": self.workers,
            "estimated_seconds": self.seconds,
            "estimated_bytes": round(self.bytes),
            "free_bytes": self.free,
        }


def forecast(settings: Settings, options: Options) -> Forecast:
    """Make a dry run."""
    storage = storage_for(settings)
    work = work_left(settings, options, storage)
    (seconds, needed), free = estimate(settings, work), _room(options, storage)
    if free is not None and needed > free:
        log.warning("%s", _shortage(storage, needed, free))
    workers = min(options.worker_count, len(work.shards)) or 1
    return Forecast(storage.label, work, workers, seconds / workers, needed, free)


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
    """Refuse a run that will not fit. With a time limit it may never need the room: only warn."""
    free = _room(options, storage)
    if free is None or most_bytes(work) <= free:
        return
    needed = estimate(settings, work)[1]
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
    """Refuse a run that reads its own rows: it would change its input, or delete it."""
    assert source.path is not None
    path, folder = source.path.resolve(), Path(storage.location).resolve()
    if path == folder or any(path.is_relative_to(folder / rows) for rows in ROW_FOLDERS):
        raise InputError(
            f"boards.file is {source.name}, which this run would write to. "
            "Choose another folder with --out."
        )


class _Sample(NamedTuple):
    seconds_per_work: float
    bytes_per_board: float
    words_per_board: float
    found_words: int


def estimate(settings: Settings, work: Work) -> tuple[float, float]:
    """Estimate one core's seconds and the bytes. A timed variant stands for those that follow."""
    manifest, (boards, files) = work.manifest, _by_variant(work.shards)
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
    return seconds, size


def most_bytes(work: Work) -> int:
    """Bound the bytes, at some three times the usual, so that most runs start with no sample."""
    manifest, (boards, files) = work.manifest, _by_variant(work.shards)
    total = 0
    for index in boards:
        stored = manifest.entries[index].settings
        cells = stored.source.shape.cells
        word_list = stored.rules.dictionary.words * _BYTES_PER_FOUND_WORD
        row = 2 * cells + 32
        if manifest.output.words:
            is_any_order = stored.rules.topology(stored.source.shape).is_any_order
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
    maker = RowMaker(replace(variant.rules), output)

    batch = np.arange(len(boards)), boards
    maker.write(io.BytesIO(), entry, [batch])  # compiles, and builds the tries
    started = time.perf_counter()
    tally, word_counts, receipt = maker.write(io.BytesIO(), entry, [batch])
    seconds = time.perf_counter() - started
    footer = maker.write(io.BytesIO(), entry, []).receipt.bytes
    return _Sample(
        seconds_per_work=seconds / len(boards) / work_per_board(variant),
        bytes_per_board=(receipt.bytes - footer) / len(boards),
        words_per_board=sum(sums.total for sums in tally.sums.values()) / len(boards),
        found_words=len(word_counts.ids),
    )


def _first_boards(variant: Variant, entry: Entry) -> Boards:
    from bogglelab.generate.rolling import Roller

    wanted = min(max(int(_SAMPLE_WORK / work_per_board(variant)), 4), entry.count)
    _, count = next(batches(variant, 0, wanted))
    if isinstance(variant.source, BoardFile):
        return next(reread_boards(variant.source, variant.rules.alphabet)).take(slice(count))
    return Roller(variant.source, entry.settings.seed or 0).boards(0, count)
