"""Planning: from settings to the manifest, with its shards and batches. A plan only grows."""

import hashlib
import json
import secrets
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

from bogglelab.errors import InputError
from bogglelab.game.sources import BoardFile
from bogglelab.reading.board_files import reread_boards
from bogglelab.settings.config import MAX_SHARDS
from bogglelab.settings.resolved import Settings, Variant
from bogglelab.settings.stored import Difference, Json, StoredVariant
from bogglelab.store import claim, tiles
from bogglelab.store.heartbeats import Heartbeat
from bogglelab.store.inputs import save_word_list
from bogglelab.store.manifest import Entry, Manifest, Output, propose, read_manifest
from bogglelab.store.shards import Segment
from bogglelab.store.storage import Storage
from bogglelab.version import __version__

_LABEL_TYPES = {bool: "bool", int: "int64", float: "double", str: "string"}
_CHANGES_SHOWN = 6

# In the work of one ordinary 4×4 board, which is about a microsecond.
_BATCH_WORK = 1 << 21
_LEAST_SHARD_WORK = 500_000  # beside which a shard's fixed costs are small
_MOST_SHARD_WORK = 5_000_000  # which is all that a crash can cost a worker
_WORK_OF_LISTING_WORDS = 10

_ENOUGH_SHARDS = 48
_MOST_SHARDS = 200_000
_MOST_BATCH_BOARDS = 1 << 16
_FAST_SOLVER_CELLS = 64

_SOURCES = {"dice", "letters", "bag", "file"}
_WORD_LIST = {"dictionary"}

# What a new value of a swept key can change besides itself. A preset brings a shape and rules.
_ALSO_CHANGES = {
    **dict.fromkeys(_SOURCES, _SOURCES | {"rows", "cols", "min_length", "scoring"}),
    **dict.fromkeys(["rows", "cols"], frozenset(["rows", "cols"])),
    **dict.fromkeys(["exclude", "proper_nouns", "dictionary_format"], _WORD_LIST),
    **dict.fromkeys(["dictionary_column", "encoding"], _WORD_LIST),
    "layout": {"rows", "cols"},
    "letter_values": {"scoring"},
    "file": _SOURCES | {"rows", "cols", "min_length", "scoring", "seed"},
}


def plan(settings: Settings, standing: Manifest | None, folder: str) -> Manifest:
    """`standing` itself if it already plans for these settings, or else its next revision."""
    entries = {entry.name: entry for entry in standing.entries} if standing else {}
    variants = {variant.name: variant for variant in _seeded(settings.variants, entries)}
    if standing:
        _refuse_changes(settings, variants, standing, folder)
    planned = {name: entries[name].count if name in entries else 0 for name in variants}
    growing = [variant for name, variant in variants.items() if variant.count > planned[name]]
    if standing and not growing and settings.metrics == standing.metrics:
        return standing

    output = standing.output if standing else _output(settings, list(variants.values()))
    additions = [(variant, variant.count - planned[variant.name]) for variant in growing]
    for variant, size in zip(growing, shard_sizes(additions, settings), strict=True):
        segment = Segment(planned[variant.name], variant.count, size)
        entries[variant.name] = _grown(
            entries.get(variant.name) or _new_entry(len(entries), variant, output), segment
        )
    _check_files(list(entries.values()))
    return Manifest(
        version=__version__,
        created=standing.created if standing else f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        revision=standing.revision + 1 if standing else 0,
        output=output,
        entries=tuple(entries.values()),
        metrics=settings.metrics,
    )


def _seeded(variants: tuple[Variant, ...], entries: dict[str | None, Entry]) -> list[Variant]:
    """Variants with no seed of their own share one: the run's if it has one, or else a new one."""
    unseeded = [entries[v.name] for v in variants if v.seed is None and v.name in entries]
    seeds = {entry.name: entry.settings.seed for entry in unseeded}
    # Below 2^53, so that every reader of JSON keeps it exact.
    shared = next((seed for seed in seeds.values() if seed is not None), secrets.randbits(48))
    return [
        replace(variant, seed=seeds.get(variant.name, shared)) if variant.seed is None else variant
        for variant in variants
    ]


def _output(settings: Settings, variants: list[Variant]) -> Output:
    label_types = {"variant": "string"} if settings.is_experiment else {}
    label_types |= {name: _LABEL_TYPES[type(value)] for name, value in variants[0].swept.items()}
    return Output(settings.keep, settings.columns, label_types, fixed_settings(settings, variants))


def _new_entry(index: int, variant: Variant, output: Output) -> Entry:
    stored = StoredVariant.of(variant)
    determinants: list[object] = [
        stored.determining(),
        stored.name,
        dict(stored.swept),
        output.keep.ranges,
    ]
    determinants += [output.words, *output.beyond_format_1]
    fingerprint = hashlib.sha256(json.dumps(determinants, sort_keys=True).encode()).hexdigest()
    return Entry(index, fingerprint, stored, ())


def _grown(entry: Entry, segment: Segment) -> Entry:
    stored = replace(entry.settings, count=segment.stop)
    return replace(entry, settings=stored, segments=(*entry.segments, segment))


def _check_files(entries: list[Entry]) -> None:
    files = sum(len(segment.starts) for entry in entries for segment in entry.segments)
    if files > MAX_SHARDS:
        raise InputError(
            f"output.shard_size: the run would grow to {files:,} files; "
            f"the limit is {MAX_SHARDS:,}. Raise it, or leave it out."
        )


def _refuse_changes(
    settings: Settings, variants: dict[str | None, Variant], standing: Manifest, folder: str
) -> None:
    changes = list(dict.fromkeys(_changes(settings, variants, standing)))
    if changes:
        shown = changes[:_CHANGES_SHOWN] + ["…"] * (len(changes) > _CHANGES_SHOWN)
        raise InputError(
            f"{folder} holds a run with other settings ({'; '.join(shown)}). "
            "Change them back, choose another folder with --out, or start over with --overwrite."
        )


def _changes(
    settings: Settings, variants: dict[str | None, Variant], standing: Manifest
) -> Iterator[str]:
    output = standing.output
    if output.keep != settings.keep:
        yield str(
            Difference("output.keep", str(output.keep) or "none", str(settings.keep) or "none")
        )
    before, after = (
        {c.name: c.type for c in each.columns if c.when != "words"} for each in (output, settings)
    )
    for name in before | after:
        if before.get(name) != after.get(name):
            yield f"the column {name} is {'gone' if name not in after else 'new'}"
    if output.words != settings.words:
        yield str(Difference("output.words", json.dumps(output.words), json.dumps(settings.words)))

    swept, were_swept = settings.variants[0].swept, standing.entries[0].settings.swept
    if list(swept) != list(were_swept):
        yield str(
            Difference("[sweep]", *(", ".join(keys) or "none" for keys in (were_swept, swept)))
        )
    elif settings.is_experiment != standing.is_experiment:
        yield f"[variants] is {'new' if settings.is_experiment else 'gone'}"
    else:
        for entry in standing.entries:
            yield from _changes_to(entry, variants.get(entry.name))


def _changes_to(entry: Entry, variant: Variant | None) -> Iterator[str]:
    if variant is None:
        yield f"the config no longer has the variant {entry.name}"
        return
    yield from map(str, entry.settings.differences(StoredVariant.of(variant)))
    if variant.count < entry.count:
        yield f"boards.count: {entry.count:,} → {variant.count:,}, and a run can only grow"


def commit_plan(settings: Settings, storage: Storage, heartbeat: Heartbeat) -> Manifest:
    if heartbeat.overwriting:
        claim.clear(storage, heartbeat)
    standing = None if heartbeat.overwriting else read_manifest(storage)
    wanted = plan(settings, standing, storage.label)
    _save_inputs(settings, storage)  # first, so that no manifest names what is not there
    while wanted is not standing:
        standing = propose(storage, wanted)
        wanted = plan(settings, standing, storage.label)
    if heartbeat.overwriting:
        heartbeat.overwriting = False  # others may join from here on
        heartbeat.write(storage)
    return wanted


def _save_inputs(settings: Settings, storage: Storage) -> None:
    word_lists = {v.rules.dictionary for v in settings.variants}
    for words in word_lists | {tag.words for v in settings.variants for tag in v.rules.tags}:
        save_word_list(storage, words)
    for variant in settings.variants:
        source = variant.source
        if isinstance(source, BoardFile) and not storage.exists(tiles.index_name(source)):
            tiles.save_boards(storage, source, reread_boards(source, variant.rules.alphabet))


def work_per_board(variant: Variant) -> float:
    """Guess the work of one board, within a few times, as a multiple of a plain 4×4 board's."""
    cells = variant.source.shape.cells
    work = max(cells / 16, 1) ** 3 if cells <= _FAST_SOLVER_CELLS else 32.0 * cells
    return work * 8 if variant.rules.topology(variant.source.shape).is_any_order else work


def shard_sizes(additions: list[tuple[Variant, int]], settings: Settings) -> list[int]:
    """A size for each variant, given the number of boards to add to it."""
    if settings.shard_size:
        return [settings.shard_size] * len(additions)
    factor = _WORK_OF_LISTING_WORDS if settings.words else 1
    total = sum(boards * work_per_board(variant) * factor for variant, boards in additions)
    work = min(max(total / _ENOUGH_SHARDS, _LEAST_SHARD_WORK), _MOST_SHARD_WORK)
    work = max(work, total / _MOST_SHARDS)
    return [_round_down(work / work_per_board(variant) / factor) for variant, _ in additions]


def batches(variant: Variant, start: int, stop: int) -> Iterator[tuple[int, int]]:
    """Split a range of ids into equal batches. A short one costs more for each board."""
    most = min(max(int(_BATCH_WORK / work_per_board(variant)), 1), _MOST_BATCH_BOARDS)
    boards = stop - start
    count = -(-boards // most)
    for n in range(count):
        yield start + boards * n // count, start + boards * (n + 1) // count


def _round_down(size: float) -> int:
    """Round down to 1, 2.5 or 5 times a power of ten, which reads well in a file's name."""
    whole = max(int(size), 1)
    power = 10 ** (len(str(whole)) - 1)
    return int(max(step for step in (power, power * 5 // 2, power * 5) if step <= whole))


def fixed_settings(settings: Settings, variants: list[Variant]) -> Json:
    output: Json = {
        "keep": {column: [low, high] for column, low, high in settings.keep.ranges},
        "words": settings.words,
    }
    if settings.keep.conditions:
        output["keep"] = str(settings.keep)
    first = variants[0]
    if first.name is not None and not _is_only_swept(first):
        return output  # a named variant that is added later can change anything else
    shared = StoredVariant.of(first).flat()
    loose = {"count"}
    for column in first.swept:
        for key in {*shared, *_ALSO_CHANGES}:
            if f"{column}_".startswith(f"{key}_"):
                loose |= {key, *_ALSO_CHANGES.get(key, ())}
    return {key: value for key, value in shared.items() if key not in loose} | output


def _is_only_swept(variant: Variant) -> bool:
    return any(str(variant.name).startswith(f"{column}=") for column in variant.swept)
