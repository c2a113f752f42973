"""The tally and the word counts that go with each shard, and their running sums.

Every such file names its variant's fingerprint and the ids that it covers. A sum only saves time:
one that covers anything unfinished, or that cannot be read, is passed over.
"""

import gzip
import json
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bogglelab.config.stored import Json
from bogglelab.game.arrays import Integers
from bogglelab.game.arrow_arrays import to_arrow, to_numpy
from bogglelab.results.tally import Tally
from bogglelab.store.damage import DamageError, read_decoded
from bogglelab.store.manifest import ManifestEntry
from bogglelab.store.parquet import FOOTER_KEY, Receipt, open_parquet
from bogglelab.store.shards import Ranges, Shard, ranges_of
from bogglelab.store.storage import Storage, T

TALLIES = "_tallies"
SUMS = "_sums"
TALLY_NAME = r"\d{3}(-\d{14}-\d{14})?\.(json\.gz|words\.parquet|receipts\.json\.gz)"  # or a sum's

_TALLY = ".json.gz"
_WORD_COUNTS = ".words.parquet"
_RECEIPTS = ".receipts.json.gz"


class WordCounts(NamedTuple):
    """The words that were found, by their ids in `rules.words`, and how many boards held each."""

    ids: Integers
    boards: Integers

    @classmethod
    def of(cls, boards_by_id: Integers) -> "WordCounts":
        ids = np.flatnonzero(boards_by_id != 0)
        return cls(ids, boards_by_id[ids])


def names_of(shard: Shard) -> list[str]:
    """List the files that hold a shard's tally and word counts."""
    return [f"{TALLIES}/{shard.stem}{suffix}" for suffix in (_TALLY, _WORD_COUNTS)]


class TallyFiles:
    """Reads and writes the tallies of one variant. Shards are always given in order."""

    def __init__(self, storage: Storage, entry: ManifestEntry) -> None:
        self._storage = storage
        self._entry = entry
        self._sum_stem = f"{SUMS}/{entry.index:03}"

    def write(self, shard: Shard, tally: Tally, words: WordCounts, receipt: Receipt) -> None:
        header = self.header([shard]) | {"file": receipt._asdict()}
        self._write(f"{TALLIES}/{shard.stem}", header, tally, words)

    def read(self, shard: Shard) -> tuple[Tally, WordCounts]:
        """Read a shard's own files, whether or not a sum covers it."""
        _, tally = self._of_shard(shard, _TALLY, _decode_tally)
        return tally, self._of_shard(shard, _WORD_COUNTS, _decode_word_counts)[1]

    def receipt(self, shard: Shard) -> Receipt:
        return self._of_shard(shard, _TALLY, _decode_receipt)[1]

    def saved_receipts(self) -> dict[str, list[Any]]:
        """The receipts that were saved with the sums, by their shards' stems."""
        with suppress(DamageError):
            saved = read_decoded(self._storage, self._sum_stem + _RECEIPTS, _unpack)
            if saved.get("fingerprint") == self._entry.fingerprint:
                return dict(saved["files"])
        return {}

    def tally(self, shards: Sequence[Shard]) -> Tally:
        return Tally.total(self._terms(shards, _TALLY, _decode_tally))

    def word_counts(self, shards: Sequence[Shard]) -> WordCounts:
        total = np.zeros(self._entry.settings.rules.dictionary.words, np.int64)
        for term in self._terms(shards, _WORD_COUNTS, _decode_word_counts):
            total[term.ids] += term.boards
        return WordCounts.of(total)

    def save_sum(self, shards: Sequence[Shard]) -> None:
        if len(shards) > 1:
            tally, words = self.tally(shards), self.word_counts(shards)
            self._write(self._sum_stem, self.header(shards), tally, words)
            files = self.saved_receipts()
            new = [shard for shard in shards if shard.stem not in files]
            for shard, receipt in zip(new, self._storage.map(self.receipt, new), strict=True):
                files[shard.stem] = list(receipt)
            saved = {"fingerprint": self._entry.fingerprint, "files": files}
            self._storage.write(self._sum_stem + _RECEIPTS, _pack(saved))

    def header(self, shards: Sequence[Shard]) -> Json:
        """What a file says to show that it is of these shards."""
        return {"fingerprint": self._entry.fingerprint, "covers": ranges_of(shards)}

    def footer(self, shard: Shard) -> dict[bytes, str]:
        """The header, as a shard's own file carries it."""
        return {FOOTER_KEY: json.dumps(self.header([shard]))}

    def _write(self, stem: str, header: Json, tally: Tally, words: WordCounts) -> None:
        self._storage.write(stem + _WORD_COUNTS, _encode_word_counts(header, words))
        self._storage.write(stem + _TALLY, _pack(header | {"tally": tally.to_json()}))

    def _terms(
        self, shards: Sequence[Shard], suffix: str, decode: Callable[[bytes], tuple[Json, T]]
    ) -> Iterator[T]:
        """The saved sum, if it is of use, and then each shard that it leaves out."""
        with suppress(DamageError):
            header, saved = read_decoded(self._storage, self._sum_stem + suffix, decode)
            inside, outside = _split(shards, header.get("covers", []))
            if header == self.header(inside) and self._is_confirmed(header, suffix):
                yield saved
                shards = outside
        yield from self._storage.map(lambda shard: self._of_shard(shard, suffix, decode)[1], shards)

    def _is_confirmed(self, header: Json, suffix: str) -> bool:
        """Whether a sum's header can be trusted. Only the tally's is under a checksum."""
        if suffix == _TALLY:
            return True
        summed = read_decoded(self._storage, self._sum_stem + _TALLY, _unpack)
        return header.items() <= summed.items()

    def _of_shard(
        self, shard: Shard, suffix: str, decode: Callable[[bytes], tuple[Json, T]]
    ) -> tuple[Json, T]:
        name = f"{TALLIES}/{shard.stem}{suffix}"
        header, term = read_decoded(self._storage, name, decode)
        if not self.header([shard]).items() <= header.items():
            raise DamageError(self._storage, name, "belongs to another run or shard")
        return header, term


def _split(shards: Sequence[Shard], ranges: Ranges) -> tuple[list[Shard], list[Shard]]:
    edges = [edge for bounds in ranges for edge in bounds]
    inside: list[Shard] = []
    outside: list[Shard] = []
    for shard in shards:
        (inside if bisect_right(edges, shard.start) % 2 else outside).append(shard)
    return inside, outside


def _pack(data: Json) -> bytes:
    text = json.dumps(data, separators=(",", ":"))
    return gzip.compress(text.encode(), compresslevel=1, mtime=0)  # for its checksum, too


def _unpack(data: bytes) -> Json:
    return dict(msgspec.json.decode(gzip.decompress(data)))


def _decode_tally(data: bytes) -> tuple[Json, Tally]:
    header = _unpack(data)
    return header, Tally.from_json(header.pop("tally"))


def _decode_receipt(data: bytes) -> tuple[Json, Receipt]:
    header = _unpack(data)
    return header, Receipt(**header["file"])


def _encode_word_counts(header: Json, words: WordCounts) -> bytes:
    table = pa.Table.from_arrays(
        [to_arrow(words.ids), to_arrow(words.boards)], ["word_id", "boards"]
    )
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink,
        table.schema,
        use_dictionary=False,
        column_encoding="DELTA_BINARY_PACKED",
        compression="zstd",
        write_statistics=False,
        write_page_checksum=True,
        store_schema=False,
    ) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({FOOTER_KEY: json.dumps(header | {"found": len(table)})})
    return bytes(sink.getvalue())


def _decode_word_counts(data: bytes) -> tuple[Json, WordCounts]:
    file = open_parquet(pa.py_buffer(data))
    header = json.loads(file.metadata.metadata[FOOTER_KEY])
    table = file.read(use_threads=False)
    if len(table) != header.pop("found"):
        raise ValueError("rows are missing")
    return header, WordCounts(to_numpy(table["word_id"]), to_numpy(table["boards"]))
