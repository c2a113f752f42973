"""What a start would do and cost, and the reasons to refuse it, found without writing anything."""

import io
import logging
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bogglelab.config.settings import Settings
from bogglelab.config.stored import Json
from bogglelab.config.variant import RunConfig, Variant
from bogglelab.errors import InputError
from bogglelab.game.board import BoardBatch
from bogglelab.game.sources import BoardFile
from bogglelab.messages import size
from bogglelab.parallel import Deadline
from bogglelab.runner.board_supply import BoardSupply
from bogglelab.runner.dispatch import enforce_deadline
from bogglelab.runner.plan import plan
from bogglelab.runner.races import require_raceable
from bogglelab.runner.rows import RowMaker, ShardWriter
from bogglelab.runner.run_options import RunOptions
from bogglelab.runner.schedule import batches, shared_passes, work_per_board
from bogglelab.store.claim import existing_run
from bogglelab.store.folder import RunFolder
from bogglelab.store.locations import storage_at
from bogglelab.store.manifest import ROW_FOLDERS, Manifest, ManifestEntry
from bogglelab.store.open_settings import open_run_settings
from bogglelab.store.shards import Shard
from bogglelab.store.status import State
from bogglelab.store.storage import Storage

log = logging.getLogger(__name__)

_PASSES_SAMPLED = 8
_LONG_SAMPLE_SECONDS = 1
_SAMPLE_WORK = 1 << 16
_SHARD_BYTES = 12_000  # a footer, and three files that each take whole disk blocks
_BYTES_PER_FOUND_WORD = 2


class RemainingWork(NamedTuple):
    """What a start has left to do."""

    manifest: Manifest
    shards: list[Shard]
    boards_done: int


class Forecast(NamedTuple):
    """What a dry run expects: the work left, and its seconds and bytes."""

    folder: str
    work: RemainingWork
    workers: int
    seconds: float
    bytes: float
    free: int | None
    is_ceiling: bool  # which a stopping rule may end the run well short of

    def to_json(self) -> Json:
        manifest, _, done = self.work
        state: State = "stopped" if done < manifest.boards else "complete"
        return {
            "state": state,
            "boards_done": done,
            "boards_total": manifest.boards,
            "variants": [entry.name for entry in manifest.entries],
            "workers": self.workers,
            "estimated_seconds": self.seconds,
            "estimated_bytes": round(self.bytes),
            "free_bytes": self.free,
        }


def forecast_run(settings: Settings, options: RunOptions) -> Forecast:
    """Make a dry run: estimate the time and the disk space from a sample, and write nothing."""
    config = open_run_settings(settings)
    storage = storage_at(folder_of(config))
    work = work_left(config, options, storage)
    if config.until:
        work = work_left(_at_its_longest(config, work.manifest), options, storage)
    seconds, needed = estimate_cost(config, work, Deadline(options.time_limit))
    free = _room(options, storage)
    if free is not None and needed > free:
        log.warning("%s", _shortage(storage, needed, free))
    workers = min(options.worker_count, len(work.shards)) or 1
    return Forecast(
        storage.label, work, workers, seconds / workers, needed, free, bool(config.until)
    )


def _at_its_longest(config: RunConfig, manifest: Manifest) -> RunConfig:
    """Turn a race into the plain run that it would be if no more variants were stopped."""
    race, planned = manifest.race, {entry.name: entry.count for entry in manifest.entries}
    assert race is not None
    running = [] if race.is_over else [manifest.entries[index].name for index in race.contenders]
    variants = tuple(
        variant if variant.name in running else replace(variant, count=planned[variant.name])
        for variant in config.variants
    )
    return replace(config, variants=variants, until=None, shard_size=None)


def folder_of(settings: RunConfig) -> str:
    """Return the folder that a run writes to."""
    if settings.out is None:
        raise InputError("A config that is not a file needs out=, the folder to write to.")
    return settings.out


def work_left(settings: RunConfig, options: RunOptions, storage: Storage) -> RemainingWork:
    """Plan the run against what its folder holds, and list this start's shards."""
    for variant in settings.variants:
        if isinstance(variant.source, BoardFile):
            _require_outside(variant.source, storage)
        if options.part and variant.source.needs_seed and variant.seed is None:
            raise InputError(
                "--part needs boards.seed, so that every part rolls the same boards. "
                "Add `seed = 1` under [boards]."
            )
    if options.part and settings.until:
        raise InputError(
            f"{settings.until.option} cannot go with --part: each look needs every part's boards, "
            "and parts may run days apart. Use --workers, or --scheduler for several machines."
        )
    if options.overwrite and settings.is_from_folder:
        raise InputError(
            f"--overwrite would delete the settings that {storage.label} is to be run from. "
            "To start over, run a config."
        )
    standing = existing_run(storage, overwrite=options.overwrite)
    manifest = plan(settings, standing, storage.label)
    if standing is None:
        return RemainingWork(manifest, list(options.shards_of(manifest)), 0)
    if settings.until:
        require_raceable(settings.until, RunFolder(storage, standing))
    folder = RunFolder(storage, manifest)
    return RemainingWork(manifest, options.share_of(folder), folder.boards_done)


def check_room(
    settings: RunConfig, options: RunOptions, storage: Storage, work: RemainingWork
) -> None:
    """Refuse a run that will not fit. With a time limit it may never need the room: only warn."""
    free = _room(options, storage)
    if free is None or most_bytes(work) <= free:
        return
    needed = estimate_cost(settings, work, Deadline(options.time_limit))[1]
    if needed > free:
        message = _shortage(storage, needed, free)
        if not options.has_time_limit:
            raise InputError(message)
        log.warning("%s", message)


def warn_of_ceiling(folder: RunFolder) -> None:
    """Warn if a race would not fit, were every contender to reach its count. Its shards tell."""
    race, free = folder.manifest.race, folder.storage.free_bytes()
    if race is None or free is None:
        return
    needed = 0.0
    for index in race.contenders:
        entry = folder.entries[index]
        last = folder.finished(entry)[-1]
        needed += (race.ceilings[index] - entry.count) * folder.receipt(last).bytes / last.boards
    if needed > free:
        log.warning(
            "If no variant stops before its count, the run will not fit: it would need about %s of "
            "disk space, and %s has %s free.",
            size(needed),
            folder,
            size(free),
        )


def _room(options: RunOptions, storage: Storage) -> int | None:
    free = storage.free_bytes()
    if free is not None and options.overwrite:
        free += sum(size for folder in ROW_FOLDERS for size in storage.sizes(folder).values())
    return free


def _shortage(storage: Storage, needed: float, free: int) -> str:
    return (
        f"The run will not fit: it needs about {size(needed)} of disk space, and "
        f"{storage.label} has {size(free)} free. Lower boards.count, write fewer rows "
        'with `keep = {score = "500.."}` under [output], or choose another disk with --out.'
    )


def _require_outside(source: BoardFile, storage: Storage) -> None:
    """Refuse a run that reads its own rows: it would change its input, or delete it."""
    if source.path is None:
        return
    path, folder = source.path.resolve(), Path(storage.location).resolve()
    if path == folder or any(path.is_relative_to(folder / rows) for rows in ROW_FOLDERS):
        raise InputError(
            f"boards.file is {source.name}, which this run would write to. "
            "Choose another folder with --out."
        )


class _CostSample(NamedTuple):
    seconds_per_work: float
    bytes_per_board: float
    words_per_board: float
    found_words: int


def estimate_cost(
    settings: RunConfig, work: RemainingWork, deadline: Deadline
) -> tuple[float, float]:
    """Estimate one core's seconds and the bytes. A timed pass stands for those that follow."""
    boards, files = _by_variant(work.shards)
    variants = {variant.name: variant for variant in settings.variants}
    groups = shared_passes(work.manifest, boards, len(work.shards))
    seconds, size = 0.0, 0.0
    for position, group in enumerate(groups):
        if position % -(-len(groups) // _PASSES_SAMPLED) == 0:
            members = [variants[entry.name] for entry in group]
            sample = _sample(
                members, group, work.manifest, storage_at(folder_of(settings)), deadline
            )
        for entry in group:
            count, shards = boards[entry.index], files[entry.index]
            seconds += count * work_per_board(entry.settings) * sample.seconds_per_work
            counts = min(shards * sample.found_words, count * sample.words_per_board)
            size += count * sample.bytes_per_board
            size += shards * _SHARD_BYTES + counts * _BYTES_PER_FOUND_WORD
    return seconds, size


def most_bytes(work: RemainingWork) -> int:
    """Return an upper bound on the bytes, so that a run with ample room needs no sample."""
    manifest, (boards, files) = work.manifest, _by_variant(work.shards)
    total = 0
    for index in boards:
        stored = manifest.entries[index].settings
        cells = stored.source.shape.cells
        word_list = stored.rules.dictionary.words * _BYTES_PER_FOUND_WORD
        row = 3 * cells + 2 * len(manifest.output.columns) + 64 * len(stored.source.carried)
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


def _sample(
    variants: list[Variant],
    entries: Sequence[ManifestEntry],
    manifest: Manifest,
    storage: Storage,
    deadline: Deadline,
) -> _CostSample:
    """Time ever larger batches of one pass, up to a full one or until one takes a while."""
    # Fresh rules, so that what they cache is freed with the solver.
    rules = [replace(variant.rules) for variant in variants]
    pause = partial(enforce_deadline, deadline)
    maker = RowMaker(rules, manifest.output, manifest.tallied, pause=pause)

    def written(*batch: BoardBatch) -> list[ShardWriter]:
        with ExitStack() as stack:
            pairs = zip(entries, rules, strict=True)
            files = [ShardWriter(io.BytesIO(), manifest.output, *pair, {}) for pair in pairs]
            for out in files:
                stack.enter_context(out.rows)
            for each in batch:
                maker.write(files, each)
        return files

    work = work_per_board(variants[0])
    _, most = next(batches(variants[0], 0, min(max(int(_SAMPLE_WORK / work), 4), entries[0].count)))
    source = variants[0].source
    is_only_stored = isinstance(source, BoardFile) and source.scan is None
    supply = BoardSupply(
        replace(entries[0].settings, source=source), storage if is_only_stored else None
    )
    first = partial(supply.batch, 0)
    maker.prepare(first(most))
    written(first(1))  # whatever else has to be compiled
    for count in sorted({-(-most // 8**n) for n in range(6)}):
        started = time.perf_counter()
        batch = first(count)
        files = written(batch)
        seconds = time.perf_counter() - started
        if seconds > _LONG_SAMPLE_SECONDS:
            break
    boards = len(batch.ids) * len(files)
    size, footers = (sum(out.rows.receipt.bytes for out in each) for each in (files, written()))
    return _CostSample(
        seconds_per_work=seconds / boards / work,
        bytes_per_board=(size - footers) / boards,
        words_per_board=sum(int(out.word_boards.sum()) for out in files) / boards,
        found_words=max(int(np.count_nonzero(out.word_boards)) for out in files),
    )
