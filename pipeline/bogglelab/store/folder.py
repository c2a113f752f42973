"""A run folder, for reading."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import Any

from bogglelab.config.variant import Variant
from bogglelab.errors import InputError
from bogglelab.results.tally import Tally
from bogglelab.store.inputs import load_word_list
from bogglelab.store.locations import storage_at
from bogglelab.store.manifest import (
    MANIFEST,
    REVISIONS,
    Manifest,
    ManifestEntry,
    read_manifest,
    require_true_copy,
)
from bogglelab.store.parquet import Receipt
from bogglelab.store.shards import Shard
from bogglelab.store.storage import AccessError, Storage
from bogglelab.store.tallies import TallyFiles, WordCounts

REPORT = "report.html"
SEARCH_ROWS = "boards/search.parquet"  # what `search --out` writes, with no manifest
PROOF, PROOF_ROWS = "proof.json", "boards/proof.parquet"  # of `prove --out`


class RunFolder:
    """A run as it is at one moment. Its rows, tallies and word counts cover the same shards."""

    def __init__(self, storage: Storage, manifest: Manifest) -> None:
        self.storage = storage
        self.manifest = manifest
        self._saved_receipts: dict[int, dict[str, list[Any]]] = {}

    @classmethod
    def open(cls, run: "str | os.PathLike[str] | RunFolder") -> "RunFolder":
        """Open a run to read it. Refuse one whose manifest is damaged."""
        if isinstance(run, RunFolder):
            return run
        storage = storage_at(run)
        require_true_copy(storage)
        return cls.at(storage)

    @classmethod
    def at(cls, storage: Storage) -> "RunFolder":
        manifest = read_manifest(storage)
        if manifest is None:
            raise InputError(_why_not_a_run(storage))
        return cls(storage, manifest)

    def __str__(self) -> str:
        return self.storage.label

    @property
    def entries(self) -> tuple[ManifestEntry, ...]:
        return self.manifest.entries

    def finished(self, entry: ManifestEntry) -> list[Shard]:
        """A variant's finished shards, in the order of their ids."""
        return self._finished[entry.index]

    def boards_of(self, entry: ManifestEntry) -> int:
        """How many of a variant's boards are finished."""
        return sum(shard.boards for shard in self.finished(entry))

    @property
    def boards_done(self) -> int:
        return sum(map(self.boards_of, self.entries))

    @property
    def has_every_shard(self) -> bool:
        return self.boards_done == self.manifest.boards

    @property
    def is_finished(self) -> bool:
        """Whether it has every shard, and no look is to come that may plan more."""
        return self.has_every_shard and not self.manifest.awaits_look

    def tallies(self, shard: Shard) -> TallyFiles:
        return TallyFiles(self.storage, self.entries[shard.variant])

    def receipt(self, shard: Shard) -> Receipt:
        """What a finished shard's file must be: from the sums if they have it, which is quicker."""
        if shard.variant not in self._saved_receipts:
            self._saved_receipts[shard.variant] = self.tallies(shard).saved_receipts()
        saved = self._saved_receipts[shard.variant].get(shard.stem)
        return Receipt(*saved) if saved else self.tallies(shard).receipt(shard)

    def tally(self, entry: ManifestEntry) -> Tally:
        """The tally of every finished board of a variant, whether or not its row was kept."""
        return TallyFiles(self.storage, entry).tally(self.finished(entry))

    def word_counts(self, entry: ManifestEntry) -> WordCounts:
        return TallyFiles(self.storage, entry).word_counts(self.finished(entry))

    def save_sums(self, variants: Iterable[int]) -> None:
        """Save the sums of these variants' finished shards, so that readers need not add them."""
        for index in variants:
            with suppress(AccessError):  # sums only save time, and a reader may have one locked
                TallyFiles(self.storage, self.entries[index]).save_sum(self._finished[index])

    def variant(self, entry: ManifestEntry) -> Variant:
        """Return a variant's settings with its stored word lists, which each call reads again."""
        return entry.settings.with_words(partial(load_word_list, self.storage))

    def variants(self) -> tuple[Variant, ...]:
        """Return every variant's settings, reading each word list once."""
        load = cache(partial(load_word_list, self.storage))
        return tuple(entry.settings.with_words(load) for entry in self.entries)

    @property
    def finished_shards(self) -> list[Shard]:
        """The finished shards of every variant, in order."""
        return [shard for shards in self._finished for shard in shards]

    @cached_property
    def _finished(self) -> list[list[Shard]]:
        by_variant: list[list[Shard]] = [[] for _ in self.entries]
        for name in self.storage.names(self.manifest.output.folder):
            shard = Shard.named(name)
            if shard and self.manifest.plans(shard):
                by_variant[shard.variant].append(shard)
        return by_variant


def _why_not_a_run(storage: Storage) -> str:
    if not storage.exists(""):
        return f"{storage.label} does not exist. Give a folder that `bogglelab run` wrote."
    if storage.names(REVISIONS):
        return (
            f"{storage.label} has lost its {MANIFEST}. Running its config again restores it, and "
            f"so does copying the last file in {storage.shown(REVISIONS)} to that name."
        )
    if storage.exists(PROOF):
        return (
            f"{storage.label} holds a proof, not a run. `prove` checks and resumes it, and "
            "`load` and `sql` open its boards once it has ended."
        )
    if storage.exists(SEARCH_ROWS):
        return f"{storage.label} holds a search, not a run. `load` and `sql` open it."
    above = storage.location
    for _ in range(2):  # as deep as a run's own files lie
        above = above.rpartition("/")[0]
        with suppress(AccessError):
            if above not in ("", "s3:", "s3:/") and read_manifest(storage_at(above)):
                return f"{storage.label} is only a part of a run. Give the run folder, {above}."
    return (
        f"{storage.label} holds no {MANIFEST} of a run. Give a folder that `bogglelab run` wrote."
    )
