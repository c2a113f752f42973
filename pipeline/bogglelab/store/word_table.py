"""words.parquet, which sums the word counts. A run is complete once it covers the whole plan."""

import json
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bogglelab.config.stored import Json
from bogglelab.game.arrow_arrays import to_arrow, word_array
from bogglelab.store.damage import DamageError, decoding
from bogglelab.store.folder import RunFolder
from bogglelab.store.inputs import load_word_list
from bogglelab.store.manifest import Manifest, ManifestEntry
from bogglelab.store.parquet import FOOTER_KEY, open_parquet, write_parquet
from bogglelab.store.shard_files import holds_exactly
from bogglelab.store.storage import Storage

WORD_TABLE = "words.parquet"

_COLUMNS = {
    "word": pa.string(),
    "length": pa.int64(),
    "boards": pa.int64(),
    "boards_total": pa.int64(),
}


def write_word_table(folder: RunFolder) -> None:
    """Write the word table of a folder that has every shard."""
    footer = {FOOTER_KEY: json.dumps(_whole_plan(folder.manifest)), **folder.manifest.output.footer}
    with folder.storage.writing(WORD_TABLE) as file:
        write_parquet(file, _schema(folder.manifest), word_tables(folder), footer)


def check_word_table(folder: RunFolder) -> None:
    """Raise DamageError unless the word table matches the shards' word counts."""
    with decoding(folder.storage, WORD_TABLE), folder.storage.open(WORD_TABLE) as file:
        parquet = open_parquet(file)
        if not holds_exactly(parquet, word_tables(folder)):
            raise DamageError(folder.storage, WORD_TABLE, "does not match the word counts")


def word_tables(
    folder: RunFolder, entries: Iterable[ManifestEntry] | None = None, *, unfound: bool = False
) -> Iterator[pa.Table]:
    """A table for each variant, of its finished boards. `unfound` adds the words that none held."""
    digest = None
    for entry in folder.entries if entries is None else entries:
        rules = entry.settings.rules
        if rules.dictionary.sha256 != digest:
            digest = rules.dictionary.sha256
            words = load_word_list(folder.storage, digest)
        # A stored id is a position among the words of an allowed length.
        allowed = np.flatnonzero(rules.allows_length(words.lengths))
        found, boards = folder.word_counts(entry)
        ids = allowed if unfound else allowed[found]
        if unfound:
            boards = np.bincount(found, boards, len(allowed)).astype(np.int64)
        is_listed = np.zeros(len(words), np.bool_)
        is_listed[ids] = True
        columns = [
            word_array(words.where(is_listed)),  # few of a long list are ever found
            to_arrow(words.lengths[ids]),
            to_arrow(boards),
            to_arrow(np.full(len(ids), folder.boards_of(entry))),
            *folder.manifest.output.label_columns(entry, len(ids)),
        ]
        yield pa.Table.from_arrays(columns, schema=_schema(folder.manifest))


def covered_boards(storage: Storage, manifest: Manifest) -> list[int]:
    """For each variant, how many boards the word table counts. With no table, none."""
    if not storage.exists(WORD_TABLE):
        return [0] * len(manifest.entries)
    with decoding(storage, WORD_TABLE), storage.open(WORD_TABLE) as file:
        variants = json.loads(pq.read_metadata(file).metadata[FOOTER_KEY])
        fingerprints = [variant["fingerprint"] for variant in variants]
        counts = [int(variant["covers"][0][1]) for variant in variants]
    # The run may have been extended since the table was written, or since `manifest` was read.
    if any(a != b.fingerprint for a, b in zip(fingerprints, manifest.entries, strict=False)):
        raise DamageError(storage, WORD_TABLE, "belongs to another run")
    return (counts + [0] * len(manifest.entries))[: len(manifest.entries)]


def is_complete(folder: RunFolder) -> bool:
    """Say whether a run has every shard, and a word table that covers them all."""
    if not folder.is_finished:
        return False
    try:
        covered = covered_boards(folder.storage, folder.manifest)
    except DamageError:
        return False
    return all(boards >= entry.count for boards, entry in zip(covered, folder.entries, strict=True))


def _whole_plan(manifest: Manifest) -> list[Json]:
    return [
        {"fingerprint": entry.fingerprint, "covers": [[0, entry.count]]}
        for entry in manifest.entries
    ]


def _schema(manifest: Manifest) -> pa.Schema:
    return pa.schema([*_COLUMNS.items(), *manifest.output.label_schema])
