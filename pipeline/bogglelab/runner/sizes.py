"""How many boards go in a shard, and in a batch.

These depend on the settings alone, never on a clock or the number of workers: parts that start
together must make the same plan, and a shard that is done twice must give the same bytes.
"""

from collections.abc import Iterator

from bogglelab.settings.resolved import Settings, Variant

# In the work of one ordinary 4×4 board, which is about a microsecond.
_BATCH_WORK = 1 << 21
_LEAST_SHARD_WORK = 500_000  # beside which a shard's fixed costs are small
_MOST_SHARD_WORK = 5_000_000  # which is all that a crash can cost a worker
_WORK_OF_LISTING_WORDS = 10

_ENOUGH_SHARDS = 48
_MOST_SHARDS = 200_000
_MOST_BATCH_BOARDS = 1 << 16
_FAST_SOLVER_CELLS = 64


def work_per_board(variant: Variant) -> float:
    """A rough guess, which need only be right within a few times."""
    cells = variant.source.shape.cells
    work = max(cells / 16, 1) ** 3 if cells <= _FAST_SOLVER_CELLS else 32.0 * cells
    return work * 8 if variant.rules.adjacency == "none" else work


def shard_sizes(additions: list[tuple[Variant, int]], settings: Settings) -> list[int]:
    """A size for each variant, given the number of boards to add to it."""
    if settings.shard_size:
        return [settings.shard_size] * len(additions)
    factor = _WORK_OF_LISTING_WORDS if settings.words else 1
    total = sum(boards * work_per_board(variant) * factor for variant, boards in additions)
    work = min(max(total / _ENOUGH_SHARDS, _LEAST_SHARD_WORK), _MOST_SHARD_WORK)
    work = max(work, total / _MOST_SHARDS)
    return [_round_down(work / work_per_board(variant) / factor) for variant, _ in additions]


def batches(variant: Variant, start: int, stop: int) -> Iterator[tuple[int, int]]:
    """Equal ones, since a short batch costs the solver more for each board."""
    most = min(max(int(_BATCH_WORK / work_per_board(variant)), 1), _MOST_BATCH_BOARDS)
    boards = stop - start
    count = -(-boards // most)
    for n in range(count):
        yield start + boards * n // count, start + boards * (n + 1) // count


def _round_down(size: float) -> int:
    """To 1, 2.5 or 5 times a power of ten, which people can read in a file's name."""
    whole = max(int(size), 1)
    power = 10 ** (len(str(whole)) - 1)
    return int(max(step for step in (power, power * 5 // 2, power * 5) if step <= whole))
