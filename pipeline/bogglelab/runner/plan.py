"""From settings to the manifest that a run must have. A plan only grows."""

import hashlib
import json
import secrets
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

from bogglelab.errors import InputError
from bogglelab.runner.attrs import fixed_settings
from bogglelab.runner.sizes import shard_sizes
from bogglelab.settings.config import MAX_SHARDS
from bogglelab.settings.resolved import Settings, Variant
from bogglelab.settings.stored import Difference, Json, determining, differences, to_json
from bogglelab.store.manifest import Entry, Manifest, Output
from bogglelab.store.shards import Segment
from bogglelab.version import __version__

_LABEL_TYPES = {bool: "bool", int: "int64", float: "double", str: "string"}
_CHANGES_SHOWN = 6


def plan(settings: Settings, standing: Manifest | None, folder: str) -> Manifest:
    """`standing` itself if it already plans for these settings, or else its next revision."""
    entries = {entry.name: entry for entry in standing.entries} if standing else {}
    variants = {variant.name: variant for variant in _seeded(settings.variants, entries)}
    if standing:
        _refuse_changes(settings, variants, standing, folder)
    planned = {name: entries[name].count if name in entries else 0 for name in variants}
    growing = [variant for name, variant in variants.items() if variant.count > planned[name]]
    if standing and not growing:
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
    )


def _seeded(variants: tuple[Variant, ...], entries: dict[str | None, Entry]) -> list[Variant]:
    """Variants with no seed of their own share one: the run's if it has one, or else a new one."""
    unseeded = [entries[v.name] for v in variants if v.seed is None and v.name in entries]
    seeds = {entry.name: entry.settings["boards"]["seed"] for entry in unseeded}
    # Below 2^53, so that every reader of JSON keeps it exact.
    shared = next((seed for seed in seeds.values() if seed is not None), secrets.randbits(48))
    return [
        replace(variant, seed=seeds.get(variant.name, shared)) if variant.seed is None else variant
        for variant in variants
    ]


def _output(settings: Settings, variants: list[Variant]) -> Output:
    label_types = {"variant": "string"} if settings.is_experiment else {}
    label_types |= {name: _LABEL_TYPES[type(value)] for name, value in variants[0].swept.items()}
    return Output(settings.keep, settings.words, label_types, fixed_settings(settings, variants))


def _new_entry(index: int, variant: Variant, output: Output) -> Entry:
    stored = to_json(variant)
    determinants = [determining(stored), variant.name, stored["swept"], output.keep, output.words]
    fingerprint = hashlib.sha256(json.dumps(determinants, sort_keys=True).encode()).hexdigest()
    return Entry(index, fingerprint, stored, ())


def _grown(entry: Entry, segment: Segment) -> Entry:
    stored: Json = entry.settings | {"boards": entry.settings["boards"] | {"count": segment.stop}}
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
    if set(output.keep) != set(settings.keep):
        before, after = (
            " ".join(map(str, keep)) or "none" for keep in (output.keep, settings.keep)
        )
        yield str(Difference("output.keep", before, after))
    if output.words != settings.words:
        yield str(Difference("output.words", json.dumps(output.words), json.dumps(settings.words)))

    swept, were_swept = settings.variants[0].swept, standing.entries[0].settings["swept"]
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
    yield from map(str, differences(entry.settings, to_json(variant)))
    if variant.count < entry.count:
        yield f"boards.count: {entry.count:,} → {variant.count:,}, and a run can only grow"
