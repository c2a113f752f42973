"""What a run is: its variants, its plan and the form of its rows."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from bogglelab.errors import InputError, RunError
from bogglelab.results.columns import row_schema
from bogglelab.settings.resolved import Label, Range
from bogglelab.settings.stored import Json, describe
from bogglelab.store.shards import Segment, Shard
from bogglelab.store.storage import Storage

FORMAT = 1
MANIFEST = "manifest.json"
REVISIONS = "_revisions"
ROW_FOLDERS = ("boards", "kept")

_PROGRAM = "bogglelab"


@dataclass(frozen=True)
class Entry:
    """One variant, as the manifest lists it."""

    index: int
    fingerprint: str  # of exactly what determines its rows
    settings: Json  # as `settings.stored` writes and reads them
    segments: tuple[Segment, ...]

    @property
    def name(self) -> str | None:
        name: str | None = self.settings["name"]
        return name

    @property
    def count(self) -> int:
        return self.segments[-1].stop

    @property
    def labels(self) -> dict[str, Label]:
        """Its values in the columns that an experiment adds."""
        return {} if self.name is None else {"variant": self.name, **self.settings["swept"]}

    def __str__(self) -> str:
        return ("" if self.name is None else f"{self.name}: ") + describe(self.settings)

    def shards(self) -> Iterator[Shard]:
        for segment in self.segments:
            yield from segment.shards(self.index)


@dataclass(frozen=True)
class Output:
    """What every file of rows in a run has in common. It never changes."""

    keep: tuple[Range, ...]
    words: bool
    label_types: Mapping[str, str]  # the columns that an experiment adds, with their Arrow types
    attrs: Json  # for `DataFrame.attrs`

    @property
    def folder(self) -> str:
        return ROW_FOLDERS[bool(self.keep)]

    @property
    def label_schema(self) -> pa.Schema:
        return pa.schema(list(self.label_types.items()))

    @property
    def schema(self) -> pa.Schema:
        return pa.schema([*row_schema(words=self.words), *self.label_schema])

    @property
    def footer(self) -> dict[bytes, str]:
        return {b"PANDAS_ATTRS": json.dumps(self.attrs)}

    def label_columns(self, entry: Entry, rows: int) -> list[pa.Array]:
        labels = entry.labels
        return [pa.repeat(pa.scalar(labels.get(f.name), f.type), rows) for f in self.label_schema]

    def name_of(self, shard: Shard) -> str:
        return f"{self.folder}/{shard.file_name}"


@dataclass(frozen=True)
class Manifest:
    version: str  # of the program that wrote this revision
    created: str
    revision: int  # one more with each extension
    output: Output
    entries: tuple[Entry, ...]

    @property
    def is_experiment(self) -> bool:
        return self.entries[0].name is not None

    @property
    def boards(self) -> int:
        return sum(entry.count for entry in self.entries)

    def shards(self) -> Iterator[Shard]:
        """The whole plan, in order."""
        for entry in self.entries:
            yield from entry.shards()

    def plans(self, shard: Shard) -> bool:
        segments = self.entries[shard.variant].segments if shard.variant < len(self.entries) else ()
        return any(segment.holds(shard) for segment in segments)

    def to_bytes(self) -> bytes:
        data = {
            "program": _PROGRAM,
            "format": FORMAT,
            "version": self.version,
            "created": self.created,
            "revision": self.revision,
            "output": {
                "keep": {bounds.column: [bounds.low, bounds.high] for bounds in self.output.keep},
                "words": self.output.words,
                "labels": self.output.label_types,
                "attrs": self.output.attrs,
            },
            "variants": [
                {
                    **entry.settings,
                    "fingerprint": entry.fingerprint,
                    "segments": [segment._asdict() for segment in entry.segments],
                }
                for entry in self.entries
            ],
        }
        return (json.dumps(data, indent=2) + "\n").encode()


class DamagedManifestError(RunError):
    def __init__(self, storage: Storage, name: str) -> None:
        last = f"the last file in {storage.shown(REVISIONS)}"
        remedy = f"Copy {last} over it." if name == MANIFEST else "Delete it."
        super().__init__(f"{storage.shown(name)} is damaged. {remedy}")


def read_manifest(storage: Storage, name: str = MANIFEST) -> Manifest | None:
    """None if there is none, or if it is another program's."""
    try:
        data = json.loads(storage.read(name))
        if not isinstance(data, dict) or data.get("program") != _PROGRAM:
            return None
        if data["format"] > FORMAT:
            raise InputError(
                f"{storage.shown(name)} is in format {data['format']}, from bogglelab "
                f"{data.get('version')}. This version reads format {FORMAT}: upgrade bogglelab."
            )
        return _parse(data)
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        if not storage.names(REVISIONS):
            return None
        raise DamagedManifestError(storage, name) from error


def propose(storage: Storage, manifest: Manifest) -> Manifest:
    """Make `manifest` the run's, unless a rival took its revision. Returns the one that stands.

    Each revision is created exclusively, so processes that start together agree on one plan with
    no lock. manifest.json is a copy of the last revision.
    """
    revision = manifest.revision
    storage.create(_revision_name(revision), manifest.to_bytes())
    while True:
        name = _revision_name(revision)
        standing = read_manifest(storage, name)
        if standing is None:
            raise DamagedManifestError(storage, name)
        storage.write(MANIFEST, storage.read(name))
        revision += 1
        if not storage.exists(_revision_name(revision)):  # or we may have replaced a later copy
            return standing


def require_unchanged(storage: Storage, manifest: Manifest) -> None:
    """An edited manifest would make sound files look wrong."""
    if read_manifest(storage, _revision_name(manifest.revision)) not in (manifest, None):
        raise DamagedManifestError(storage, MANIFEST)


def _revision_name(revision: int) -> str:
    return f"{REVISIONS}/{revision:06}.json"


def _parse(data: dict[str, Any]) -> Manifest:
    output = data["output"]
    keep = tuple(Range(column, *bounds) for column, bounds in output["keep"].items())
    entries = []
    for index, settings in enumerate(data["variants"]):
        segments = tuple(Segment(**segment) for segment in settings.pop("segments"))
        entries.append(Entry(index, settings.pop("fingerprint"), settings, segments))
    return Manifest(
        data["version"],
        data["created"],
        data["revision"],
        Output(keep, output["words"], output["labels"], output["attrs"]),
        tuple(entries),
    )
