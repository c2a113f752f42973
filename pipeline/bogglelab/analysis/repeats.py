"""How often the boards of a log repeat. A repeat is no new evidence, so intervals allow for it."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa

from bogglelab.game.arrays import Integers

SAMPLE_BOARDS = 1 << 18

_BLOCKS = 16  # in a sample
_NEGLIGIBLE = 1.05  # fewer repeats leave a 95% interval covering 94.4% of the time


def sample_blocks(spans: Iterable[range]) -> list[range]:
    """Choose runs of consecutive boards at random, or all the boards if they are few."""
    size = SAMPLE_BOARDS // _BLOCKS
    blocks = [span[at : at + size] for span in spans for at in range(0, len(span), size)]
    if len(blocks) <= _BLOCKS:
        return blocks
    chosen = np.random.default_rng(0).choice(len(blocks), _BLOCKS, replace=False)
    return [blocks[at] for at in sorted(chosen)]


def mean_repeats(blocks: Sequence[pa.ChunkedArray], boards: int) -> float:
    """Estimate how many of all the `boards` rows hold the same board as a random row does.

    That is Kish's design effect: the variance of a mean is so many times that of independent
    boards. A sorted log has its repeats side by side, so those within a block are scaled up by the
    share of rows sampled, and those between two blocks by the share of pairs of blocks.
    """
    sampled = sum(map(len, blocks))
    if not sampled:
        return 1.0
    within = sum(map(_equal_pairs, blocks))
    between = 0.0
    if len(blocks) > 1:
        together = pa.chunked_array([chunk for block in blocks for chunk in block.chunks])
        size = sampled / len(blocks)
        between = (_equal_pairs(together) - within) * ((boards - size) / (sampled - size))
    repeats = 1 + (within + between) / sampled
    return repeats if repeats >= _NEGLIGIBLE else 1.0


def repeats_in_groups(
    blocks: Sequence[tuple[Integers, pa.ChunkedArray]], sizes: Sequence[int]
) -> list[float]:
    """Estimate `mean_repeats` within each group, from blocks of rows' groups and boards.

    If the blocks are only a sample, repeats may be level across the groups or grow with their
    sizes. Each group gets whichever is the more cautious.
    """
    import pyarrow.compute as pc  # slow to import

    boards = np.array(sizes, np.float64)
    rows = [pa.table({"group": groups, "board": keys.cast("string")}) for groups, keys in blocks]
    if sum(map(len, rows)) == boards.sum():
        copies = pa.concat_tables(rows).drop_null().group_by(["group", "board"], use_threads=False)
        counted = copies.aggregate([([], "count_all")])
        counts = counted["count_all"].to_numpy()
        pairs = np.bincount(counted["group"].to_numpy(), counts * (counts - 1), len(sizes))
        repeats = 1 + pairs / boards
    else:
        keys = [
            pc.binary_join_element_wise(t["group"].cast("string"), t["board"], " ") for t in rows
        ]
        pooled = mean_repeats(keys, sum(sizes))
        relative_size = boards / np.average(boards, weights=boards)
        repeats = np.minimum(1 + (pooled - 1) * np.maximum(relative_size, 1), boards)
    return [each if each >= _NEGLIGIBLE else 1.0 for each in repeats.tolist()]


def _equal_pairs(boards: pa.ChunkedArray) -> int:
    """Count the ordered pairs of rows that hold the same board."""
    counts = boards.drop_null().value_counts().field("counts").to_numpy()
    return int((counts * (counts - 1)).sum())
