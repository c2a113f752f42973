"""How work is cut up: a run into shards, shards into tasks, and a task into batches.

Shards and batches depend on the settings alone, never on a clock or the number of workers. Parts
that start together must make the same plan, and a shard that is done twice must be the same.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bogglelab.config.stored import StoredVariant
from bogglelab.config.variant import RunConfig, Variant
from bogglelab.game.alphabet import BLANK
from bogglelab.game.rules import RuleKeys
from bogglelab.game.sources import Letters, Source
from bogglelab.solver.limits import BATCH_SIZE, can_sieve
from bogglelab.store.manifest import Manifest, ManifestEntry
from bogglelab.store.shards import Segment, Shard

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


class TaskRange(NamedTuple):
    """A range of ids, and the variants that solve it in one pass."""

    entries: tuple[ManifestEntry, ...]
    start: int
    stop: int


def work_per_board(variant: Variant | StoredVariant) -> float:
    """Guess the work of one board, within a few times, as a multiple of a plain 4×4 board's."""
    source, rules = variant.source, variant.rules
    cells, topology = source.shape.cells - len(source.holes), rules.topology(source.shape)
    work = max(cells / 16, 1) ** 3 if can_sieve(rules, source.shape) else 32.0 * max(cells, 1)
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


def _word_listing_factor(variant: Variant) -> int:
    is_any_order = variant.rules.topology(variant.source.shape).is_any_order
    return _LISTING_IN_ANY_ORDER if is_any_order else _LISTING_WORDS


def new_segments(growing: list[tuple[Variant, int]], settings: RunConfig) -> list[list[Segment]]:
    """Cut each variant's new boards into shards, given how many it has already."""
    if settings.shard_size:
        return [[Segment(have, variant.count, settings.shard_size)] for variant, have in growing]
    works = [
        work_per_board(v) * (_word_listing_factor(v) if settings.words else 1) for v, _ in growing
    ]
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
        segments = [Segment(0, first, first)] if first else []
        plans.append([*segments, Segment(have + first, variant.count, size)])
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
        stored = entry.settings
        groups[stored.source, stored.seed, stored.rules.search_key].append(entry)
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
        if total <= _EARLY_WORK:
            turn = math.inf
    order = sorted(gathered, key=lambda key: (math.ceil(key[1] / turn), key))
    return [TaskRange(tuple(gathered[key]), *key[1:]) for key in order]


def _round_down(size: float) -> int:
    """Round down to 1, 2.5 or 5 times a power of ten, which reads well in a file's name."""
    whole = max(int(size), 1)
    power = 10 ** (len(str(whole)) - 1)
    return int(max(step for step in (power, power * 5 // 2, power * 5) if step <= whole))
