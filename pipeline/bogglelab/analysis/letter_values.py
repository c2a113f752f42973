"""What each tile is worth. Tallies do not know this, so it comes from a sample of rows."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bogglelab.analysis.passes import cut_into_pieces
from bogglelab.analysis.run_variants import RunVariant
from bogglelab.analysis.variant_data import VariantData, with_boards
from bogglelab.errors import InputError
from bogglelab.game.alphabet import BLOCKED
from bogglelab.game.arrays import Integers
from bogglelab.game.board import Boards
from bogglelab.game.topology import CELL_CLASSES
from bogglelab.results.estimates import Estimate, normal_interval

PRESENCE = ("with", "without")
CASES = PRESENCE + CELL_CLASSES

SAMPLE_CELLS = 4_000_000  # 250,000 boards of 4×4
FEWEST_BOARDS = 30  # scores are skewed, so the interval of fewer would be too narrow
_MOST_SHARDS = 200  # opening a tiny file costs more than its rows
_CHUNK_BOARDS = 4096
_TILES_SHOWN = 60

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class LetterValues:
    """The mean score with and without each tile, from a sample of `boards` rows."""

    data: VariantData
    boards: int
    # The mean score by tile, best first, and by case. A case that few boards show is left out.
    means: Mapping[str, Mapping[str, Estimate]]


def measure_letters(data: VariantData, part: float = 1) -> LetterValues:
    """Find the mean score with and without each tile, and with it in each class of cell.

    `part` shrinks the sample. Of too many tiles to show, only the commonest are kept.
    """
    with_boards([data])
    if data.kept:
        raise InputError(f"{data.kept}, and the worth of a letter needs a fair sample of rows.")
    centre = data.distribution("score").moments.mean  # subtracted, to keep the squares small
    sums: dict[str, Floats] = defaultdict(lambda: np.zeros((6, len(CASES))))
    sampled, everything = 0, np.zeros((6, 1))
    for boards, scores in _sample(data, int(SAMPLE_CELLS * part)):
        classes = data.topology(boards.shape).cell_classes
        for code, own in enumerate(_sums(boards, scores - centre, classes).T):
            sums[boards.tiles[code]] += own.T
        everything += _powers(np.ones((len(boards), 1)), scores - centre)
        sampled += len(boards)
    for own in sums.values():
        own[:, 1] = everything[:, 0] - own[:, 0]
    common = sorted(sums, key=lambda tile: -sums[tile][0, 0])[:_TILES_SHOWN]
    repeats = 1 + (data.repeats - 1) * sampled / data.boards  # a sample holds fewer of them
    means = {tile: _means(sums[tile], centre, repeats) for tile in common}
    if "without" not in means.get(BLOCKED, {}):  # the holes of a layout are on every board
        means.pop(BLOCKED, None)
    if not (tiles := [tile for tile in means if "with" in means[tile]]):
        raise InputError(
            "There are too few boards to say what a letter is worth: "
            f"no tile is on {FEWEST_BOARDS} of them."
        )
    tiles.sort(key=lambda tile: -means[tile]["with"].value)
    return LetterValues(data, sampled, {tile: means[tile] for tile in tiles})


def _sample(data: VariantData, cells: int) -> Iterator[tuple[Boards, Floats]]:
    """Yield boards and their scores: the first if rolled, else random ones, as files get sorted."""
    first, _ = data.scored_boards(data.spans[0][:1], np.zeros(1, np.int64))
    size = min(max(cells // next(iter(first)).shape.cells, FEWEST_BOARDS), data.boards)
    if isinstance(data, RunVariant) and data.entry.settings.source.is_random:
        wanted = np.arange(min(size, sum(shard.boards for shard in data.shards[:_MOST_SHARDS])))
    else:
        wanted = np.sort(np.random.default_rng(0).choice(data.boards, size, replace=False))
    for piece in cut_into_pieces(data.spans, 4):
        chosen, wanted = wanted[wanted < len(piece)], wanted[wanted >= len(piece)] - len(piece)
        if len(chosen):
            batches, scores = data.scored_boards(piece[: chosen[-1] + 1], chosen)
            for batch in batches:
                for at in range(0, len(batch), _CHUNK_BOARDS):
                    chunk = batch.take(slice(at, at + _CHUNK_BOARDS))
                    yield chunk, scores[: len(chunk)]
                    scores = scores[len(chunk) :]


def _sums(boards: Boards, scores: Floats, classes: Integers) -> Floats:
    """Sum the `_powers` by case and tile. Those of "without" are left for the caller."""
    size = (len(CELL_CLASSES), len(boards), len(boards.tiles))
    index = (classes * size[1] + np.arange(size[1])[:, None]) * size[2] + boards.codes
    copies = np.bincount(index.ravel(), minlength=np.prod(size)).reshape(size)
    present = _powers(np.minimum(copies.sum(axis=0), 1.0), scores)
    by_class = (_powers(count.astype(np.float64), scores) for count in copies)
    return np.stack([present, np.zeros_like(present), *by_class], axis=1)


def _powers(k: Floats, y: Floats) -> Floats:
    """Σ[k>0], Σk, Σky, Σk², Σk²y and Σk²y² over boards, where one of score y counts k times."""
    powers = np.stack([np.ones_like(y), y, y**2])
    return np.vstack([powers[0] @ np.minimum(k, 1), powers[:2] @ k, powers @ k**2])


def _means(sums: Floats, centre: float, repeats: float = 1) -> dict[str, Estimate]:
    """Turn sums into means. A board with a tile in two corners counts twice, but is one draw."""
    means = {}
    for case, (boards, k, ky, kk, kky, kkyy) in zip(CASES, sums.T.tolist(), strict=True):
        independent = boards / repeats
        if independent >= FEWEST_BOARDS:
            mean = ky / k
            scatter = max(kkyy - 2 * mean * kky + mean**2 * kk, 0)
            error_variance = scatter * boards / (independent - 1) / k**2
            means[case] = normal_interval(centre + mean, error_variance)
    return means
