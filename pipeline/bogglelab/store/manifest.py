"""What a run is: its variants, its plan and the form of its rows."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from bogglelab.config.stored import Json, StoredVariant, UnknownKeyError
from bogglelab.config.variant import Label
from bogglelab.errors import InputError, RunError
from bogglelab.game.arrow_arrays import to_arrow
from bogglelab.results.columns import LENGTH_COLUMNS, Column, carried_column, every_column
from bogglelab.results.conditions import Condition, Range
from bogglelab.results.expressions import MAX_EXPANDED_LENGTH, Expression
from bogglelab.results.metrics import Metric, MetricChange, Metrics, define_metrics
from bogglelab.results.scored_batch import row_schema
from bogglelab.results.stopping_rule import StoppingRule
from bogglelab.store.race_state import RaceState
from bogglelab.store.shards import Segment, Shard
from bogglelab.store.storage import Storage

FORMAT = 3  # what this version writes, and the highest that it reads
MANIFEST = "manifest.json"
REVISIONS = "_revisions"
ALL_ROWS, KEPT_ROWS = ROW_FOLDERS = "boards", "kept"

_PROGRAM = "bogglelab"

# A manifest that lists no columns has these, each with its tally, and perhaps `words`.
_FORMAT_1_COLUMNS = {
    "board_id": None,
    "board": None,
    "word_count": "histogram",
    "score": "histogram",
    "longest_word": None,
    "longest_length": "histogram",
    **dict.fromkeys(LENGTH_COLUMNS, "sums"),
}


@dataclass(frozen=True)
class ManifestEntry:
    """One variant, as the manifest lists it."""

    index: int
    fingerprint: str  # of exactly what determines its rows
    settings: StoredVariant
    segments: tuple[Segment, ...]

    @property
    def name(self) -> str | None:
        return self.settings.name

    @property
    def count(self) -> int:
        return self.segments[-1].stop

    @property
    def labels(self) -> dict[str, Label]:
        """Its values in the columns that an experiment adds."""
        return {} if self.name is None else {"variant": self.name, **self.settings.swept}

    def __str__(self) -> str:
        return ("" if self.name is None else f"{self.name}: ") + str(self.settings)

    def shards(self) -> Iterator[Shard]:
        for segment in self.segments:
            yield from segment.shards(self.index)


@dataclass(frozen=True)
class RowFormat:
    """What every file of rows in a run has in common. It never changes."""

    keep: Condition
    columns: tuple[Column, ...]
    label_types: Mapping[str, str]  # the columns that an experiment adds, with their Arrow types
    attrs: Json  # for `DataFrame.attrs`

    @property
    def words(self) -> bool:
        return any(column.when == "words" for column in self.columns)

    @property
    def beyond_format_1(self) -> list[str]:
        """The conditions and columns that format 1 lacks, which a fingerprint lists apart."""
        names = [c.name for c in self.columns if c.name not in (*_FORMAT_1_COLUMNS, "words")]
        return [*(condition.text for condition in self.keep.expressions), *names]

    @property
    def folder(self) -> str:
        return KEPT_ROWS if self.keep else ALL_ROWS

    @property
    def label_schema(self) -> pa.Schema:
        return pa.schema(list(self.label_types.items()))

    @property
    def schema(self) -> pa.Schema:
        return pa.schema([*row_schema(self.columns), *self.label_schema])

    @cached_property
    def schema_to_write(self) -> pa.Schema:
        """The schema with `label_columns` as they are made. Both give the same file."""
        coded = pa.dictionary(pa.int32(), pa.string())
        labels = (f.with_type(coded) if f.type == "string" else f for f in self.label_schema)
        return pa.schema([*row_schema(self.columns), *labels])

    @property
    def footer(self) -> dict[bytes, str]:
        return {b"PANDAS_ATTRS": json.dumps(self.attrs)}

    def label_columns(self, entry: ManifestEntry, rows: int) -> list[pa.Array]:
        """An entry's labels, with texts as dictionaries, which are quicker to write."""
        return [_repeated(entry.labels[f.name], f.type, rows) for f in self.label_schema]

    def name_of(self, shard: Shard) -> str:
        return f"{self.folder}/{shard.file_name}"


@dataclass(frozen=True)
class Manifest:
    """A run's settings and its plan of shards, as one revision records them."""

    version: str  # of the program that wrote this revision
    created: str
    revision: int  # one more with each extension
    output: RowFormat
    entries: tuple[ManifestEntry, ...]
    metrics: Metrics = field(default_factory=dict)  # the latest config's
    race: RaceState | None = None  # unless every variant simply gets its count
    format: int = FORMAT  # that of the version that wrote this revision

    @property
    def is_experiment(self) -> bool:
        return self.entries[0].name is not None

    @property
    def boards(self) -> int:
        return sum(entry.count for entry in self.entries)

    def survivors_on(self, metric: Metric) -> tuple[int, ...] | None:
        """Return the variants that a race for the best on this metric has left, if there is one."""
        if self.race is None or not self.race.rule.asks_same_as(StoppingRule(metric)):
            return None
        return self.race.contenders

    @property
    def tallied(self) -> tuple[Expression, ...]:
        """The expressions whose moments each new shard tallies."""
        metrics = [*self.metrics.values(), *([self.race.rule.metric] if self.race else [])]
        return tuple(dict.fromkeys(metric.expression for metric in metrics))

    @property
    def awaits_look(self) -> bool:
        """Whether the plan may grow once its shards are finished."""
        return self.race is not None and not self.race.is_over

    def is_stopped_early(self, entry: ManifestEntry) -> bool:
        """Say whether a variant was ruled out, or became precise, before it had its count."""
        if self.race is None or entry.index in self.race.contenders:
            return False
        return entry.count < self.race.ceilings[entry.index]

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
            "format": self.format,
            "version": self.version,
            "created": self.created,
            "revision": self.revision,
            "output": {
                "keep": {column: [low, high] for column, low, high in self.output.keep.ranges},
                "conditions": [condition.written for condition in self.output.keep.expressions],
                "words": self.output.words,
                "columns": {
                    c.name: {"type": c.type, "tally": c.tally} for c in self.output.columns
                },
                "labels": self.output.label_types,
                "attrs": self.output.attrs,
            },
            "metrics": {name: metric.to_config() for name, metric in self.metrics.items()},
            "variants": [
                {
                    **entry.settings.to_json(),
                    "fingerprint": entry.fingerprint,
                    "segments": [segment._asdict() for segment in entry.segments],
                }
                for entry in self.entries
            ],
        }
        if self.race:
            data["until"] = self.race.to_json()
        return (json.dumps(data, indent=2) + "\n").encode()


class DamagedManifestError(RunError):
    """A manifest cannot be read, or differs from the revision that it claims to be."""

    def __init__(self, storage: Storage, name: str) -> None:
        last = f"the last file in {storage.shown(REVISIONS)}"
        remedy = f"Copy {last} over it." if name == MANIFEST else "Delete it."
        super().__init__(f"{storage.shown(name)} is damaged. {remedy}")


def read_manifest(storage: Storage, name: str = MANIFEST) -> Manifest | None:
    """Read a run's manifest. None if there is none, or if it is another program's."""
    try:
        data = json.loads(storage.read(name))
        if not isinstance(data, dict) or data.get("program") != _PROGRAM:
            return None
        if data["format"] > FORMAT:
            raise InputError(
                f"{storage.shown(name)} is in format {data['format']}, from bogglelab "
                f"{data.get('version')}. This version reads up to {FORMAT}: upgrade bogglelab."
            )
        return _parse(data)
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None
    except UnknownKeyError as error:
        require_true_copy(storage)  # a flipped bit makes an unknown key too
        raise InputError(
            f"{storage.shown(name)} uses {error}, which this version lacks: upgrade bogglelab."
        ) from None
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
    """Refuse a manifest that was edited, or whose revision cannot be read."""
    read_manifest(storage, _revision_name(manifest.revision))
    require_true_copy(storage)


def require_true_copy(storage: Storage) -> None:
    """Refuse a manifest that differs from its revision. Either may be the damaged one."""
    try:
        data = json.loads(storage.read(MANIFEST))
        if data["format"] > FORMAT:
            return  # `read_manifest` refuses it by name
        name = _revision_name(data["revision"])
        revision = json.loads(storage.read(name))
    except (OSError, ValueError, LookupError, TypeError):
        return  # there are not two to compare, and `read_manifest` says if that matters
    if revision != data:
        raise RunError(
            f"{storage.shown(MANIFEST)} is damaged, or else {storage.shown(name)} is, since they "
            "differ. Compare the two, and copy the right one over the other."
        )


def _repeated(label: Label, kind: pa.DataType, rows: int) -> pa.Array:
    """Build a constant column by hand, since `pa.scalar` would make each worker import pandas."""
    if kind != "string":
        return to_arrow(np.full(rows, label, float if kind == "double" else np.int64)).cast(kind)
    text = str(label).encode()
    offsets = pa.py_buffer(np.array([0, len(text)], np.int32))
    values = pa.StringArray.from_buffers(1, offsets, pa.py_buffer(text))
    return pa.DictionaryArray.from_arrays(to_arrow(np.zeros(rows, np.int32)), values, safe=False)


def _revision_name(revision: int) -> str:
    return f"{REVISIONS}/{revision:06}.json"


def _parse(data: dict[str, Any]) -> Manifest:
    output, entries = data["output"], []
    for index, variant in enumerate(data["variants"]):
        segments = tuple(Segment(**segment) for segment in variant["segments"])
        entries.append(
            ManifestEntry(index, variant["fingerprint"], StoredVariant.from_json(variant), segments)
        )
    keep = Condition(
        tuple(Range(column, *bounds) for column, bounds in output["keep"].items()),
        tuple(Expression.parse(text, MAX_EXPANDED_LENGTH) for text in output.get("conditions", [])),
    )
    return Manifest(
        data["version"],
        data["created"],
        data["revision"],
        RowFormat(keep, _columns(output, entries[0].settings), output["labels"], output["attrs"]),
        tuple(entries),
        define_metrics(MetricChange.parse(*item) for item in data.get("metrics", {}).items()),
        RaceState.from_json(data["until"]) if "until" in data else None,
        data["format"],
    )


def _columns(output: Json, variant: StoredVariant) -> tuple[Column, ...]:
    known = every_column(variant.rules.tags)
    known |= {name: carried_column(name, kind) for name, kind in variant.source.carried}
    tallies = _FORMAT_1_COLUMNS | ({"words": None} if output["words"] else {})
    listed = output.get("columns") or {name: {"tally": tally} for name, tally in tallies.items()}
    if unknown := [name for name in listed if name not in known]:
        raise UnknownKeyError(f"the column {unknown[0]}")
    return tuple(replace(known[name], **stored) for name, stored in listed.items())
