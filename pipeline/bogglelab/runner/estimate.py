"""The time and the disk that a run will take, from a sample."""

import io
import time
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bogglelab.game.board import Boards
from bogglelab.game.sources import BoardFile
from bogglelab.reading.board_files import reread_boards
from bogglelab.runner.sizes import batches, work_per_board
from bogglelab.settings.resolved import Settings, Variant
from bogglelab.settings.stored import from_json
from bogglelab.store.manifest import Entry, Manifest, Output
from bogglelab.store.shards import Shard

_VARIANTS_SAMPLED = 8
_SAMPLE_WORK = 1 << 16
_SHARD_BYTES = 12_000  # a footer, and three files that each take whole disk blocks
_BYTES_PER_FOUND_WORD = 2


@dataclass(frozen=True)
class Estimate:
    seconds: float  # on one core
    bytes: float


class _Sample(NamedTuple):
    seconds_per_work: float
    bytes_per_board: float
    words_per_board: float
    found_words: int


def estimate(settings: Settings, manifest: Manifest, shards: list[Shard]) -> Estimate:
    """Of an experiment's many variants a few are timed, and each stands for those that follow."""
    boards, files = _by_variant(shards)
    variants = {variant.name: variant for variant in settings.variants}
    seconds, size = 0.0, 0.0
    every = -(-len(boards) // _VARIANTS_SAMPLED)
    for position, index in enumerate(boards):
        entry = manifest.entries[index]
        variant = variants[entry.name]
        if position % every == 0:
            sample = _sample(variant, entry, manifest.output)
        seconds += boards[index] * work_per_board(variant) * sample.seconds_per_work
        size += boards[index] * sample.bytes_per_board
        counts = min(files[index] * sample.found_words, boards[index] * sample.words_per_board)
        size += files[index] * _SHARD_BYTES + counts * _BYTES_PER_FOUND_WORD
    return Estimate(seconds, size)


def most_bytes(manifest: Manifest, shards: list[Shard]) -> int:
    """Some three times the usual. It needs no sample, and so lets most runs start without one."""
    boards, files = _by_variant(shards)
    total = 0
    for index in boards:
        stored = manifest.entries[index].settings
        cells = stored["boards"]["rows"] * stored["boards"]["cols"]
        word_list = stored["rules"]["dictionary"]["words"] * _BYTES_PER_FOUND_WORD
        row = 2 * cells + 32
        if manifest.output.words:
            is_any_order = stored["rules"]["adjacency"] == "none"
            row += 2 * word_list if is_any_order else min(2 * word_list, 8 * cells**2)
        total += boards[index] * row + files[index] * (_SHARD_BYTES + word_list)
    return total


def _by_variant(shards: list[Shard]) -> tuple[Counter[int], Counter[int]]:
    boards = Counter[int]()
    for shard in shards:
        boards[shard.variant] += shard.boards
    return boards, Counter(shard.variant for shard in shards)


def _sample(variant: Variant, entry: Entry, output: Output) -> _Sample:
    from bogglelab.runner.solving import RowMaker

    boards = _first_boards(variant, entry)
    # Fresh rules, so that what they cache is freed with the solver.
    maker = RowMaker(from_json(entry.settings, variant.rules.dictionary).rules, output)

    batch = np.arange(len(boards)), boards
    maker.write(io.BytesIO(), entry, [batch])  # compiles, and builds the tries
    started = time.perf_counter()
    tally, word_counts, receipt = maker.write(io.BytesIO(), entry, [batch])
    seconds = time.perf_counter() - started
    footer = maker.write(io.BytesIO(), entry, []).receipt.bytes
    return _Sample(
        seconds_per_work=seconds / len(boards) / work_per_board(variant),
        bytes_per_board=(receipt.bytes - footer) / len(boards),
        words_per_board=sum(tally.by_length) / len(boards),
        found_words=len(word_counts.ids),
    )


def _first_boards(variant: Variant, entry: Entry) -> Boards:
    from bogglelab.generate.rolling import Roller

    wanted = min(max(int(_SAMPLE_WORK / work_per_board(variant)), 4), entry.count)
    _, count = next(batches(variant, 0, wanted))
    if isinstance(variant.source, BoardFile):
        return next(reread_boards(variant.source, variant.rules.alphabet)).take(slice(count))
    return Roller(variant.source, entry.settings["boards"]["seed"]).boards(0, count)
