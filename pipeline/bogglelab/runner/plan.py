"""Planning: from settings to a manifest, which only grows, and from that to batches and tasks.

Shards and batches depend on the settings alone, never on a clock or the number of workers: parts
that start together must make the same plan, and a shard that is done twice must be the same.
"""

import hashlib
import json
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from bogglelab.config.run_config import MAX_SHARDS
from bogglelab.config.stored import Difference, Json, StoredVariant
from bogglelab.config.variant import RunConfig, Variant
from bogglelab.errors import InputError
from bogglelab.game.alphabet import BLANK
from bogglelab.game.rules import RuleKeys
from bogglelab.game.sources import BoardFile, Letters, Source
from bogglelab.solver.limits import BATCH_SIZE, SIEVE_CELLS
from bogglelab.store import board_copy, claim
from bogglelab.store.heartbeats import Heartbeat, live_heartbeats
from bogglelab.store.inputs import INPUTS, save_word_list
from bogglelab.store.manifest import Manifest, ManifestEntry, RowFormat, propose, read_manifest
from bogglelab.store.shards import Segment, Shard
from bogglelab.store.storage import Storage
from bogglelab.version import __version__

_LABEL_TYPES = {bool: "bool", int: "int64", float: "double", str: "string"}
_CHANGES_SHOWN = 6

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

# What a worker keeps built, so that it can switch between a few variants for nothing.
KEPT_SOLVERS = 3
KEPT_WORDS = 1_000_000

# In the work of one ordinary 4×4 board, which is about a microsecond.
_BATCH_WORK = 1 << 21
_LEAST_SHARD_WORK = 500_000  # beside which a shard's fixed costs are small
_MOST_SHARD_WORK = 5_000_000  # which is all that a crash can cost a worker, for each variant
_EARLY_WORK = 30_000_000  # by which every variant of an experiment has boards

# Factors on that work.
_ANY_ORDER = 8
_LISTING_WORDS = 10
_LISTING_IN_ANY_ORDER = 200  # which finds thousands of words on a board
_EACH_BLANK = 10
_LETTER_VALUES = 2

_FEWEST_SHARDS, _ENOUGH_SHARDS, _MOST_SHARDS = 4, 48, 200_000
_MOST_SHARING = 8  # variants in one task, each with a file open and its own word counts
_SHARDS_PER_TURN = 4  # for each worker, before it builds another variant's solver


def plan(settings: RunConfig, standing: Manifest | None, folder: str) -> Manifest:
    """The manifest for these settings: `standing` itself if it will do, or its next revision."""
    entries = {entry.name: entry for entry in standing.entries} if standing else {}
    variants = {variant.name: variant for variant in _seeded(settings.variants, entries)}
    entries = {name: _with_grown_file(entry, variants.get(name)) for name, entry in entries.items()}
    if standing:
        _refuse_changes(settings, variants, replace(standing, entries=(*entries.values(),)), folder)
    planned = {name: entries[name].count if name in entries else 0 for name in variants}
    growing = [variant for name, variant in variants.items() if variant.count > planned[name]]
    stands = standing and (standing.entries, standing.metrics) == (
        (*entries.values(),),
        settings.metrics,
    )
    if standing and stands and not growing:
        return standing

    output = standing.output if standing else _output(settings, list(variants.values()))
    additions = new_segments([(variant, planned[variant.name]) for variant in growing], settings)
    for variant, segments in zip(growing, additions, strict=True):
        entry = entries.get(variant.name) or _new_entry(len(entries), variant, output)
        stored = replace(entry.settings, count=variant.count)
        entries[variant.name] = replace(
            entry, settings=stored, segments=(*entry.segments, *segments)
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


def _seeded(
    variants: tuple[Variant, ...], entries: dict[str | None, ManifestEntry]
) -> list[Variant]:
    """Variants with no seed of their own share one: the run's if it has one, or else a new one."""
    unseeded = [entries[v.name] for v in variants if v.seed is None and v.name in entries]
    seeds = {entry.name: entry.settings.seed for entry in unseeded}
    # Below 2^53, so that every reader of JSON keeps it exact.
    shared = next((seed for seed in seeds.values() if seed is not None), secrets.randbits(48))
    return [
        replace(variant, seed=seeds.get(variant.name, shared)) if variant.seed is None else variant
        for variant in variants
    ]


def _with_grown_file(entry: ManifestEntry, variant: Variant | None) -> ManifestEntry:
    """Follow a board file that has only gained boards. The fingerprint stays, as the rows do."""
    old, new = entry.settings.source, variant and variant.source
    if not (isinstance(old, BoardFile) and isinstance(new, BoardFile)):
        return entry
    if new.count == old.count or new.shape != old.shape or not new.starts_with(old):
        return entry
    new = replace(new, fixed_bonuses=old.fixed_bonuses, random_bonuses=old.random_bonuses)
    return replace(entry, settings=replace(entry.settings, source=new))


def _output(settings: RunConfig, variants: list[Variant]) -> RowFormat:
    label_types = {"variant": "string"} if settings.is_experiment else {}
    label_types |= {name: _LABEL_TYPES[type(value)] for name, value in variants[0].swept.items()}
    return RowFormat(
        settings.keep, settings.columns, label_types, _fixed_settings(settings, variants)
    )


def _new_entry(index: int, variant: Variant, output: RowFormat) -> ManifestEntry:
    stored = StoredVariant.of(variant)
    determinants: list[object] = [
        stored.determining(),
        stored.name,
        dict(stored.swept),
        output.keep.ranges,
    ]
    determinants += [output.words, *output.beyond_format_1]
    fingerprint = hashlib.sha256(json.dumps(determinants, sort_keys=True).encode()).hexdigest()
    return ManifestEntry(index, fingerprint, stored, ())


def _check_files(entries: list[ManifestEntry]) -> None:
    files = sum(len(segment.starts) for entry in entries for segment in entry.segments)
    if files > MAX_SHARDS:
        raise InputError(
            f"output.shard_size: the run would grow to {files:,} files; "
            f"the limit is {MAX_SHARDS:,}. Raise it, or leave it out."
        )


def _refuse_changes(
    settings: RunConfig, variants: dict[str | None, Variant], standing: Manifest, folder: str
) -> None:
    changes = list(dict.fromkeys(_changes(settings, variants, standing)))
    if changes:
        shown = changes[:_CHANGES_SHOWN] + ["…"] * (len(changes) > _CHANGES_SHOWN)
        raise InputError(
            f"{folder} holds a run with other settings ({'; '.join(shown)}). "
            "Change them back, choose another folder with --out, or start over with --overwrite."
        )


def _changes(
    settings: RunConfig, variants: dict[str | None, Variant], standing: Manifest
) -> Iterator[str]:
    output = standing.output
    if output.keep != settings.keep:
        yield str(
            Difference("output.keep", str(output.keep) or "none", str(settings.keep) or "none")
        )
    before, after = (
        {c.name for c in each.columns if c.when in ("asked", "bonuses")}
        for each in (output, settings)
    )
    for name in sorted(before ^ after):
        yield f"the column {name} is {'new' if name in after else 'gone'}"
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


def _changes_to(entry: ManifestEntry, variant: Variant | None) -> Iterator[str]:
    if variant is None:
        yield f"the config no longer has the variant {entry.name}"
        return
    yield from map(str, entry.settings.differences(StoredVariant.of(variant)))
    if variant.count < entry.count:
        yield f"boards.count: {entry.count:,} → {variant.count:,}, and a run can only grow"


def commit_plan(settings: RunConfig, storage: Storage, heartbeat: Heartbeat) -> Manifest:
    """Store the inputs, and agree on the manifest with any process that starts with us."""
    if heartbeat.overwriting:
        claim.clear(storage, heartbeat)
    standing = None if heartbeat.overwriting else read_manifest(storage)
    wanted = plan(settings, standing, storage.label)
    _save_inputs(settings, storage)  # first, so that no manifest names what is not there
    while wanted is not standing:
        standing = propose(storage, wanted)
        wanted = plan(settings, standing, storage.label)
    board_copy.save_rejected(storage, _board_files(settings))
    if all(other.owner == heartbeat.owner for other in live_heartbeats(storage)):
        _delete_outgrown_copies(settings, storage)
    if heartbeat.overwriting:
        heartbeat.overwriting = False  # others may join from here on
        heartbeat.write(storage)
    return wanted


def _save_inputs(settings: RunConfig, storage: Storage) -> None:
    word_lists = {v.rules.dictionary for v in settings.variants}
    for words in word_lists | {tag.words for v in settings.variants for tag in v.rules.tags}:
        save_word_list(storage, words)
    for source in _board_files(settings):
        if not storage.exists(board_copy.index_name(source)):
            board_copy.save_boards(storage, source)


def _delete_outgrown_copies(settings: RunConfig, storage: Storage) -> None:
    """Delete the copies of board files that have since grown, each one's index first."""
    stems = tuple(
        board_copy.index_name(file).removesuffix(".json") for file in _board_files(settings)
    )
    copies = [name for name in storage.names_under(INPUTS) if name.startswith(f"{INPUTS}/boards-")]
    outgrown = [name for name in copies if not name.startswith(stems)]
    storage.delete(name for name in outgrown if name.endswith(".json"))
    storage.delete(outgrown)


def _board_files(settings: RunConfig) -> list[BoardFile]:
    return [v.source for v in settings.variants if isinstance(v.source, BoardFile)]


def _fixed_settings(settings: RunConfig, variants: list[Variant]) -> Json:
    """The settings for `DataFrame.attrs`: those that all variants share, after any extension too.

    Each file of rows carries them for good, so one that might become untrue is left out.
    """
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
    if any(variant.rules.alphabet != first.rules.alphabet for variant in variants):
        others = [StoredVariant.of(variant).flat() for variant in variants]
        loose |= {k for k in ("language", "spell") for o in others if o.get(k) != shared.get(k)}
    for column in first.swept:
        for key in {*shared, *_ALSO_CHANGES}:
            if f"{column}_".startswith(f"{key}_"):
                loose |= {key, *_ALSO_CHANGES.get(key, ())}
    return {key: value for key, value in shared.items() if key not in loose} | output


def _is_only_swept(variant: Variant) -> bool:
    return any(str(variant.name).startswith(f"{column}=") for column in variant.swept)


class TaskRange(NamedTuple):
    """A range of ids, and the variants that solve it in one pass."""

    entries: tuple[ManifestEntry, ...]
    start: int
    stop: int


def work_per_board(variant: Variant | StoredVariant) -> float:
    """Guess the work of one board, within a few times, as a multiple of a plain 4×4 board's."""
    source, rules = variant.source, variant.rules
    cells, topology = source.shape.cells - len(source.holes), rules.topology(source.shape)
    work = max(cells / 16, 1) ** 3 if source.shape.cells <= SIEVE_CELLS else 32.0 * max(cells, 1)
    if topology.is_any_order:
        work *= _ANY_ORDER
    elif topology != (usual := RuleKeys().topology(source.shape)):
        # Paths multiply with each step's choices, and most are about four steps long.
        choices, usual_choices = (sum(map(len, each.neighbours)) for each in (topology, usual))
        work *= min(max(choices / max(usual_choices, 1), 1) ** 4, _ANY_ORDER**2)
    if BLANK in source.tiles:
        work *= _EACH_BLANK ** min(_blanks_per_board(source), 4)
    return work * (_LETTER_VALUES if rules.letter_values else 1)


def _blanks_per_board(source: Source) -> float:
    if dice := source.as_dice():
        chance = sum(die.count(BLANK) / len(die) for die in dice.dice) / len(dice.dice)
    elif isinstance(source, Letters):
        chance = dict(source.weights).get(BLANK, 0) / sum(dict(source.weights).values())
    else:
        return 1
    return chance * len(source.open_cells) + sum(tile == BLANK for _, tile in source.fixed)


def _listing(variant: Variant) -> int:
    is_any_order = variant.rules.topology(variant.source.shape).is_any_order
    return _LISTING_IN_ANY_ORDER if is_any_order else _LISTING_WORDS


def new_segments(growing: list[tuple[Variant, int]], settings: RunConfig) -> list[list[Segment]]:
    """Cut each variant's new boards into shards, given how many it has already."""
    if settings.shard_size:
        return [[Segment(have, variant.count, settings.shard_size)] for variant, have in growing]
    works = [work_per_board(v) * (_listing(v) if settings.words else 1) for v, _ in growing]
    total = sum((v.count - have) * work for (v, have), work in zip(growing, works, strict=True))
    least = _LEAST_SHARD_WORK
    if len(growing) == 1 and least < total < _FEWEST_SHARDS * least:
        least //= 2  # for the sake of more cores, and of `status`
    shard = max(min(max(total / _ENOUGH_SHARDS, least), _MOST_SHARD_WORK), total / _MOST_SHARDS)
    # A long experiment opens with a small shard of each variant, to be compared at once.
    is_long = len(growing) > 1 and min(len(growing) * shard, total / 2) > _EARLY_WORK
    opening = _round_down(_EARLY_WORK / 2 / sum(works)) if is_long else 0
    plans = []
    for (variant, have), work in zip(growing, works, strict=True):
        size = _round_down(shard / work)
        first = opening if not have and opening < min(size, variant.count) else 0
        plans.append([Segment(0, first, first)] * bool(first))
        plans[-1].append(Segment(have + first, variant.count, size))
    return plans


def batches(variant: Variant | StoredVariant, start: int, stop: int) -> Iterator[tuple[int, int]]:
    """Split a range of ids into equal batches. A short one costs more for each board."""
    most = min(max(int(_BATCH_WORK / work_per_board(variant)), 1), BATCH_SIZE)
    boards = stop - start
    count = -(-boards // most)
    for n in range(count):
        yield start + boards * n // count, start + boards * (n + 1) // count


def shared_passes(
    manifest: Manifest, indexes: Iterable[int], most: int
) -> list[tuple[ManifestEntry, ...]]:
    """Group the variants that have the same boards and the same paths on them."""
    groups = defaultdict(list)
    for entry in (manifest.entries[index] for index in indexes):
        keys = entry.settings.determining()
        for free in ("dictionary", "min_length", "max_length", "scoring"):
            del keys["rules"][free]
        groups[json.dumps([keys["boards"], keys["rules"]], sort_keys=True)].append(entry)
    split = []
    for group in groups.values():
        longest = max(entry.settings.rules.dictionary.words for entry in group)
        size = min(most, _MOST_SHARING, _MOST_SHARING * KEPT_WORDS // 2 // max(longest, 1))
        count = len(group) if manifest.output.words else -(-len(group) // max(size, 1))
        split += [
            tuple(group[len(group) * n // count : len(group) * (n + 1) // count])
            for n in range(count)
        ]
    return split


def task_ranges(manifest: Manifest, shards: Sequence[Shard], workers: int) -> list[TaskRange]:
    """Gather shards into tasks, in an order that advances the variants together."""
    groups = shared_passes(
        manifest, sorted({shard.variant for shard in shards}), len(shards) // workers
    )
    group_of = {entry.index: n for n, group in enumerate(groups) for entry in group}
    gathered = defaultdict(list)
    for variant, start, stop in shards:
        gathered[group_of[variant], start, stop].append(manifest.entries[variant])

    # Where a switch means building a solver, take longer turns, or just one in a short run.
    solvers = {repr([entry.settings.rules for entry in group]) for group in groups}
    words = sum(entry.settings.rules.dictionary.words for group in groups for entry in group)
    turn: float = 1
    if len(solvers) > KEPT_SOLVERS or (len(solvers) > 1 and words > KEPT_WORDS):
        works = [work_per_board(group[0].settings) for group in groups]
        total = sum((stop - start) * works[n] for n, start, stop in gathered)
        turn = _SHARDS_PER_TURN * workers * max(shard.boards for shard in shards)
        turn *= total > _EARLY_WORK
    order = sorted(gathered, key=lambda key: (turn and -(-key[1] // turn), key))
    return [TaskRange(tuple(gathered[key]), *key[1:]) for key in order]


def _round_down(size: float) -> int:
    """Round down to 1, 2.5 or 5 times a power of ten, which reads well in a file's name."""
    whole = max(int(size), 1)
    power = 10 ** (len(str(whole)) - 1)
    return int(max(step for step in (power, power * 5 // 2, power * 5) if step <= whole))
