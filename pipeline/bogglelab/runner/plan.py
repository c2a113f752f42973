"""From a run's settings to its manifest, which only ever grows."""

import hashlib
import json
import logging
import secrets
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from bogglelab.analysis.looks import Look
from bogglelab.config.run_config import MAX_SHARDS
from bogglelab.config.stored import Difference, Json, StoredVariant
from bogglelab.config.variant import RunConfig, Variant
from bogglelab.config.variant_names import own_name
from bogglelab.errors import InputError, RunError
from bogglelab.game.sources import BoardFile
from bogglelab.messages import command_line, counted
from bogglelab.runner.races import after_look, open_race
from bogglelab.runner.schedule import new_segments
from bogglelab.store import board_copy, claim, tallies
from bogglelab.store.heartbeats import Heartbeat, live_heartbeats
from bogglelab.store.inputs import INPUTS, save_word_list
from bogglelab.store.manifest import Manifest, ManifestEntry, RowFormat, propose, read_manifest
from bogglelab.store.shards import Shard
from bogglelab.store.storage import Storage
from bogglelab.store.word_table import WORD_TABLE
from bogglelab.version import __version__

log = logging.getLogger(__name__)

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


def plan(settings: RunConfig, standing: Manifest | None, folder: str) -> Manifest:
    """Return the manifest for these settings: `standing` if it will do, or its next revision."""
    entries = {entry.name: entry for entry in standing.entries} if standing else {}
    variants = {variant.name: variant for variant in _with_seeds(settings.variants, entries)}
    entries = {name: _with_grown_file(entry, variants.get(name)) for name, entry in entries.items()}
    if standing:
        _refuse_changes(settings, variants, replace(standing, entries=(*entries.values(),)), folder)
    ordered = [variants[name] for name in dict.fromkeys([*entries, *variants])]
    planned = [entries[v.name].count if v.name in entries else 0 for v in ordered]
    counts, race = [variant.count for variant in ordered], None
    if settings.until:
        race, counts = open_race(
            settings.until, counts, planned, standing.race if standing else None
        )
        race = replace(race, shard_size=race.shard_size or settings.shard_size)
    elif standing and counts == planned and not standing.awaits_look:
        race = standing.race  # whose answer still stands
    is_same = standing and standing.entries == tuple(entries.values()) and counts == planned
    if standing and is_same and (standing.metrics, standing.race) == (settings.metrics, race):
        return standing

    output = _output(settings, list(variants.values()))
    if standing and not _has_other_columns(standing, entries.values()):
        output = standing.output
    return Manifest(
        version=__version__,
        created=standing.created if standing else f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        revision=standing.revision + 1 if standing else 0,
        output=output,
        entries=_grown(list(entries.values()), ordered, counts, settings, output),
        metrics=settings.metrics,
        race=race,
    )


def commit_look(settings: RunConfig, storage: Storage, standing: Manifest, look: Look) -> Manifest:
    """Record a look, with the boards that the next one needs. Return the manifest that stands.

    Any other process on the same race proposes the same revision, or has got further.
    """
    assert standing.race is not None
    race, counts = after_look(standing.race, [entry.count for entry in standing.entries], look)
    by_name = {variant.name: variant for variant in settings.variants}
    variants = [by_name[entry.name] for entry in standing.entries]
    entries = _grown(list(standing.entries), variants, counts, settings, standing.output)
    wanted = replace(standing, revision=standing.revision + 1, entries=entries, race=race)
    standing = propose(storage, wanted)
    if plan(settings, standing, storage.label) is not standing:
        raise RunError(f"{storage.label} was given other settings meanwhile. Run it again.")
    return standing


def _grown(
    entries: list[ManifestEntry],
    variants: Sequence[Variant],
    counts: Sequence[int],
    settings: RunConfig,
    output: RowFormat,
) -> tuple[ManifestEntry, ...]:
    """Plan each variant up to its count. Those that have no entry yet come last."""
    planned = [entry.count for entry in entries] + [0] * (len(variants) - len(entries))
    new = list(enumerate(variants))[len(entries) :]
    entries = [*entries, *(_new_entry(index, variant, output) for index, variant in new)]
    growing = [index for index, count in enumerate(counts) if count > planned[index]]
    wanted = [(replace(variants[index], count=counts[index]), planned[index]) for index in growing]
    for index, segments in zip(growing, new_segments(wanted, settings), strict=True):
        entry = entries[index]
        stored = replace(entry.settings, count=counts[index])
        entries[index] = replace(entry, settings=stored, segments=(*entry.segments, *segments))
    _check_files(entries)
    return tuple(entries)


def _has_other_columns(standing: Manifest, entries: Iterable[ManifestEntry]) -> bool:
    """Say whether grown files now carry other columns, so that every row is to be written again."""
    pairs = zip(standing.entries, entries, strict=False)
    return any(old.settings.source.carried != new.settings.source.carried for old, new in pairs)


def _with_seeds(
    variants: tuple[Variant, ...], entries: dict[str | None, ManifestEntry]
) -> list[Variant]:
    """Give the variants that have no seed a shared one: the run's if it has one, or a new one."""
    unseeded = [entries[v.name] for v in variants if v.seed is None and v.name in entries]
    seeds = {entry.name: entry.settings.seed for entry in unseeded}
    # Below 2^53, so that every reader of JSON keeps it exact.
    shared = next((seed for seed in seeds.values() if seed is not None), secrets.randbits(48))
    return [
        replace(variant, seed=seeds.get(variant.name, shared)) if variant.seed is None else variant
        for variant in variants
    ]


def _with_grown_file(entry: ManifestEntry, variant: Variant | None) -> ManifestEntry:
    """Follow a board file that has only grown. The fingerprint stays."""
    old, new = entry.settings.source, variant and variant.source
    if not (isinstance(old, BoardFile) and isinstance(new, BoardFile)):
        return entry
    if old == new or new.rows_unchanged_since(old) is None:
        return entry
    new = replace(new, fixed_bonuses=old.fixed_bonuses, random_bonuses=old.random_bonuses)
    return replace(entry, settings=replace(entry.settings, source=new))


def _outdated_shards(standing: Manifest, entries: Sequence[ManifestEntry]) -> list[Shard]:
    """List the shards with rows that read differently, now that their file has grown."""
    shards = []
    for before, after in zip(standing.entries, entries, strict=False):
        old, new = before.settings.source, after.settings.source
        if isinstance(old, BoardFile) and isinstance(new, BoardFile):
            unchanged = new.rows_unchanged_since(old)
            assert unchanged is not None
            shards += [shard for shard in before.shards() if shard.stop > unchanged]
    return shards


def _withdraw(shards: list[Shard], standing: Manifest, storage: Storage, own: Heartbeat) -> None:
    """Delete outdated shards, in an order that leaves a valid, unfinished run at every moment."""
    if others := [other for other in live_heartbeats(storage) if other.owner != own.owner]:
        raise InputError(
            f"Some rows of {storage.label} read differently now that their file has grown, and "
            f"cannot be solved again while {others[0]} is at work. Start one run alone first."
        )
    log.info(
        "The file has grown, and its new part completes the last row or changes a column. "
        "So %s will be solved again.",
        counted(sum(shard.boards for shard in shards), "board"),
    )
    storage.delete([WORD_TABLE, *storage.names_like(tallies.SUMS, tallies.TALLY_NAME)])
    storage.delete(map(standing.output.name_of, shards))
    storage.delete(name for shard in shards for name in tallies.names_of(shard))


def _output(settings: RunConfig, variants: list[Variant]) -> RowFormat:
    label_types = {"variant": "string"} if settings.is_experiment else {}
    label_types |= {name: _LABEL_TYPES[type(value)] for name, value in variants[0].swept.items()}
    return RowFormat(settings.keep, settings.columns, label_types, _file_attrs(settings, variants))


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
        if len(changes) > _CHANGES_SHOWN:
            changes[_CHANGES_SHOWN:] = ["…"]
        raise InputError(
            f"{folder} holds a run with other settings ({'; '.join(changes)}). "
            f"To finish it with its own, use `{command_line('bogglelab', 'run', folder)}`. "
            "Or change them back, choose another folder with --out, or start over with --overwrite."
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
    old, new = entry.settings.source, variant.source
    if isinstance(new, BoardFile) and new.scan:
        for name, kind in new.carried:
            if (name, kind) not in old.carried and (line := new.scan.line_of_type(name)):
                yield f"row {line:,} of {new.name} makes the column {name} {kind[:20]}"
    yield from map(str, entry.settings.differences(StoredVariant.of(variant)))
    if variant.count < entry.count:
        yield f"boards.count: {entry.count:,} → {variant.count:,}, and a run can only grow"


def commit_plan(settings: RunConfig, storage: Storage, heartbeat: Heartbeat) -> Manifest:
    """Store the inputs, and agree on the manifest with any process that starts with us."""
    if heartbeat.overwriting:
        claim.clear(storage, heartbeat)
    standing = None if heartbeat.overwriting else read_manifest(storage)
    wanted = plan(settings, standing, storage.label)
    outdated = _outdated_shards(standing, wanted.entries) if standing else []
    if standing and outdated:
        _withdraw(outdated, standing, storage, heartbeat)
    _save_inputs(
        settings, storage, again=bool(outdated)
    )  # first, so that no manifest names what is not there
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


def _save_inputs(settings: RunConfig, storage: Storage, *, again: bool) -> None:
    word_lists = {v.rules.dictionary for v in settings.variants}
    for words in word_lists | {tag.words for v in settings.variants for tag in v.rules.tags}:
        save_word_list(storage, words)
    for source in _board_files(settings):
        if again or not storage.exists(board_copy.index_name(source)):
            board_copy.save_boards(storage, source)


def _delete_outgrown_copies(settings: RunConfig, storage: Storage) -> None:
    """Delete the copies of board files that have since grown, each one's index first."""
    stems = tuple(
        board_copy.index_name(file).removesuffix(".json") for file in _board_files(settings)
    )
    copies = storage.names_like(INPUTS, board_copy.COPY_NAME)
    outgrown = [name for name in copies if not name.startswith(stems)]
    storage.delete(name for name in outgrown if name.endswith(".json"))
    storage.delete(outgrown)


def _board_files(settings: RunConfig) -> list[BoardFile]:
    return [v.source for v in settings.variants if isinstance(v.source, BoardFile)]


def _file_attrs(settings: RunConfig, variants: list[Variant]) -> Json:
    """Choose the settings for `DataFrame.attrs`: those that no extension can make untrue.

    Each file of rows carries them for good.
    """
    output: Json = {
        "keep": {column: [low, high] for column, low, high in settings.keep.ranges},
        "words": settings.words,
    }
    if settings.keep.expressions:
        output["keep"] = str(settings.keep)
    first = variants[0]
    if first.name is not None and own_name(first.name, first.swept):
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
