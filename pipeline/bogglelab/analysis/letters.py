"""What each tile is worth. Tallies do not know this, so it comes from a sample of rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from bogglelab.analysis.estimates import Z
from bogglelab.analysis.outcome import Outcome, kept_note, with_boards
from bogglelab.analysis.rows import read_rows
from bogglelab.errors import InputError
from bogglelab.game.board import Boards, Shape
from bogglelab.reading.boards import parse_boards

PRESENCE = ("with", "without")
PLACES = ("corner", "edge", "inner")

SAMPLE_CELLS = 4_000_000  # 250,000 boards of 4×4
FEWEST_BOARDS = 30  # scores are skewed, so the interval of fewer would be too narrow
_CHUNK_BOARDS = 16_384

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class LetterValues:
    """`means` has a row for each `tile` and `case`: `boards`, `score`, `score_low`, `score_high`.

    A case is one of `PRESENCE` or `PLACES`. Cases that too few boards show are left out.
    """

    outcome: Outcome
    boards: int
    means: pd.DataFrame

    @property
    def coverage(self) -> str:
        if self.boards < self.outcome.boards:
            return f"a sample of {self.boards:,} of the {self.outcome.boards:,} boards"
        return f"all {self.boards:,} finished boards"


def letter_values(outcome: Outcome) -> LetterValues:
    with_boards([outcome])
    if kept := kept_note(outcome.folder):
        raise InputError(f"{kept}, and the worth of a letter needs a fair sample of rows.")
    variant = outcome.folder.variant(outcome.entry)
    shape, tiles = variant.source.shape, variant.source.tiles
    centre = outcome.mean("score").value  # subtracted, to keep the squares small
    sums, sampled = np.zeros((6, len(PRESENCE + PLACES), len(tiles))), 0
    for rows in _sample(outcome, SAMPLE_CELLS // shape.cells):
        scores = rows["score"].to_numpy() - centre
        for boards in parse_boards(rows["board"], variant.rules.alphabet, **shape._asdict()):
            sums += _sums(boards.recoded(tiles), scores[: len(boards)])
            scores = scores[len(boards) :]
        sampled += len(rows)
    means = _means(sums, centre, tiles)
    if "with" not in set(means["case"]):
        raise InputError(
            "There are too few boards to say what a letter is worth: "
            f"no tile is on {FEWEST_BOARDS} of them."
        )
    return LetterValues(outcome, sampled, means)


def _sample(outcome: Outcome, size: int) -> Iterator[pa.Table]:
    """Yield `size` rows: the first if they were rolled, or random ones, as a file may be sorted."""
    random = np.random.default_rng(0)
    left, unseen = min(size, outcome.boards), outcome.boards
    for rows in read_rows(outcome.folder, outcome.shards, ["board", "score"]):
        if outcome.seed is None:
            unseen -= len(rows)
            taken = max(random.binomial(left, len(rows) / (len(rows) + unseen)), left - unseen)
            rows = rows.take(random.choice(len(rows), min(taken, len(rows)), replace=False))
        rows = rows[:left]
        yield from (rows[at : at + _CHUNK_BOARDS] for at in range(0, len(rows), _CHUNK_BOARDS))
        if not (left := left - len(rows)):
            return


def _places(shape: Shape) -> NDArray[np.int64]:
    """For each cell, its position in `PLACES`."""
    row, col = np.divmod(np.arange(shape.cells), shape.cols)
    inside = [(line > 0) & (line < size - 1) for line, size in zip((row, col), shape, strict=True)]
    places: NDArray[np.int64] = np.sum(inside, axis=0)
    return places


def _sums(boards: Boards, scores: Floats) -> Floats:
    """Σ[k>0], Σk, Σky, Σk², Σk²y and Σk²y² by case and tile; a board of score y counts k times."""
    size = (len(PLACES), len(boards), len(boards.tiles))
    index = (_places(boards.shape), np.arange(len(boards))[:, None], boards.codes)
    copies = np.bincount(np.ravel_multi_index(index, size).ravel(), minlength=np.prod(size))
    copies = copies.reshape(size)
    present = copies.any(axis=0)
    powers = np.stack([np.ones_like(scores), scores, scores**2])
    by_case = []
    for case in (present, ~present, *copies):
        k = case.astype(np.float64)
        by_case.append(np.vstack([np.count_nonzero(case, axis=0), powers[:2] @ k, powers @ k**2]))
    return np.stack(by_case, axis=1)


def _means(sums: Floats, centre: float, tiles: tuple[str, ...]) -> pd.DataFrame:
    """Turn sums into means. A board with a tile in two corners counts twice, but is one draw."""
    cases, codes = np.nonzero(sums[0] >= FEWEST_BOARDS)
    boards, k, ky, kk, kky, kkyy = sums[:, cases, codes]
    mean = ky / k
    scatter = np.maximum(kkyy - 2 * mean * kky + mean**2 * kk, 0)
    margin = Z * np.sqrt(scatter * boards / (boards - 1)) / k
    return pd.DataFrame(
        {
            "tile": np.array(tiles)[codes],
            "case": np.array(PRESENCE + PLACES)[cases],
            "boards": boards.astype(np.int64),
            "score": centre + mean,
            "score_low": centre + mean - margin,
            "score_high": centre + mean + margin,
        }
    )
