"""words.parquet, which sums the word counts and, by covering the plan, marks a run complete."""

import json
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bogglelab.results.arrays import to_arrow, word_array
from bogglelab.settings.stored import Json
from bogglelab.store.damage import DamageError, decoding
from bogglelab.store.folder import RunFolder
from bogglelab.store.manifest import Entry, Manifest
from bogglelab.store.parquet import FOOTER_KEY, write_parquet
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
    """A batch at a time, since the words of a thousand variants would not fit in memory."""
    stored, waiting = _stored_batches(folder.storage), _schema(folder.manifest).empty_table()
    for expected in word_tables(folder):
        while len(waiting) < len(expected) and (batch := next(stored, None)) is not None:
            if not batch.schema.equals(waiting.schema):
                raise DamageError(folder.storage, WORD_TABLE, "has other columns")
            waiting = pa.concat_tables([waiting, pa.Table.from_batches([batch])])
        if not waiting.slice(0, len(expected)).equals(expected):
            raise DamageError(folder.storage, WORD_TABLE, "does not match the word counts")
        waiting = waiting.slice(len(expected))
    if len(waiting) or next(stored, None) is not None:
        raise DamageError(folder.storage, WORD_TABLE, "has too many rows")


def _stored_batches(storage: Storage) -> Iterator[pa.RecordBatch]:
    with decoding(storage, WORD_TABLE), storage.open(WORD_TABLE) as file:
        parquet = pq.ParquetFile(file, page_checksum_verification=True)
        yield from parquet.iter_batches(use_threads=False)


def word_tables(
    folder: RunFolder, entries: Iterable[Entry] | None = None, *, unfound: bool = False
) -> Iterator[pa.Table]:
    """A table for each variant, of its finished boards. `unfound` adds the words that none held."""
    rules = None
    for entry in folder.entries if entries is None else entries:
        if entry.settings.rules != rules:
            rules, words = entry.settings.rules, folder.variant(entry).rules.words
            spellings = word_array(words)
        ids, boards = folder.word_counts(entry)
        if unfound:
            every_word = np.zeros(len(words), np.int64)
            every_word[ids] = boards
            ids, boards = np.arange(len(words)), every_word
        columns = [
            spellings.take(to_arrow(ids)),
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
    if not folder.has_every_shard:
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
