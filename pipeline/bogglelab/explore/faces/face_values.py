"""`faces`: what each face of each die is worth to a metric."""

import logging
import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from bogglelab.chance.work import Work
from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.errors import InputError, error_context
from bogglelab.explore.sampler.draws import Floats, random_state
from bogglelab.explore.sampler.evaluator import (
    MetricEvaluator,
    batch_size,
    described,
    metric_of,
    playable,
)
from bogglelab.explore.sampler.supply import Supply
from bogglelab.messages import counted
from bogglelab.results.estimates import Estimate, Z
from bogglelab.results.expressions import Expression
from bogglelab.values import MAX_BOARDS, whole_number

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)


class Face(NamedTuple):
    die: str | None  # None for a tile of a bag, or one with a weight
    face: str
    difference: Estimate  # the metric's mean where it shows, less its mean overall
    boards: int  # on which it showed


class FaceValues(NamedTuple):
    metric: Expression
    mean: float
    boards: int
    faces: list[Face]

    def frame(self, setup: ResolvedConfig) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame(
            {"die": die, "face": face, **difference.columns("difference"), "boards": boards}
            for die, face, difference, boards in self.faces
        )
        frame.attrs.update(described(setup), metric=str(self.metric), mean=self.mean)
        return frame


def face_values(setup: ResolvedConfig, written: object, boards: object, work: Work) -> FaceValues:
    supply, metric = Supply(playable(setup)), metric_of(setup, written)
    with error_context("boards"):
        wanted = whole_number(boards, 2, MAX_BOARDS)
    evaluator, seed, step = (
        MetricEvaluator(setup.rules, [metric], work),
        setup.seed,
        batch_size(len(supply.layout)),
    )
    places = supply.shows.size

    def roll(start: int) -> tuple[Floats, Floats]:
        """[count, sum or squares; die and tile, and last all boards], and the extreme values."""
        rolls = supply.roll(min(step, wanted - start), random_state(seed, "faces", start))
        [values] = evaluator(supply.boards(rolls))
        rolls, values = rolls.take(np.flatnonzero(~np.isnan(values))), values[~np.isnan(values)]
        shown = (rolls.kinds.astype(np.int64) * len(supply.tiles) + rolls.codes)[
            :, supply.open_cells
        ]
        shown = np.sort(np.column_stack([shown, np.full(len(values), places)]))
        board, cell = np.nonzero(np.diff(shown, prepend=-1))  # a tile counts once on a board
        sums = [np.bincount(shown[board, cell], values[board] ** n, places + 1) for n in range(3)]
        return np.array(sums), np.array([-values.min(initial=np.inf), values.max(initial=-np.inf)])

    sums, extremes = np.zeros((3, places + 1)), np.full(2, -np.inf)
    work.status = lambda: f"{int(sums[0, -1]):,} of {counted(wanted, 'board')}"
    with work:
        for more, ends in work.map(roll, range(0, wanted, step)):
            sums, extremes = sums + more, np.maximum(extremes, ends)
    if not sums[0, -1]:
        raise work.interrupt or InputError(f"`{metric}` divides by zero on every board.")
    if (spread := extremes.sum()) == 0:
        log.warning("`%s` was the same on every board, so the intervals are unknown.", metric)
    differences, margins = _differences(sums[:, :-1], sums[:, -1:], spread or math.nan)
    faces = []
    for kind, die in enumerate(supply.dice):
        for face in dict.fromkeys(die):
            n = kind * len(supply.tiles) + supply.tiles.index(face)
            value, margin = float(differences[n]), float(margins[n])
            name = "".join(die) if supply.is_dice else None
            faces.append(
                Face(name, face, Estimate(value, value - margin, value + margin), int(sums[0, n]))
            )
    return FaceValues(metric, float(sums[1, -1] / sums[0, -1]), int(sums[0, -1]), faces)


def _differences(inside: Floats, everywhere: Floats, spread: float) -> tuple[Floats, Floats]:
    """Means over some of the boards less that over all, and the half-widths of their intervals."""
    count, total, squares = np.stack([inside, everywhere - inside], axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        means = total / count
        # One more value at the far end keeps the interval open where a rare one was never seen.
        variances = (np.maximum(squares - total * means, 0) + spread**2) / count**2
    left_out = count[1] / everywhere[0]
    gap = np.where(left_out > 0, means[0] - means[1], 0)
    variance = left_out**2 * variances.sum(axis=0, where=left_out > 0)
    variance += gap**2 * left_out * (1 - left_out) / everywhere[0]
    return gap * left_out, Z * np.sqrt(variance)


def faces(
    metric: str = "score",
    *,
    boards: int | str = "2M",
    workers: int | None = None,
    config: Any = None,
    variant: str | None = None,
    **settings: Any,
) -> "pd.DataFrame":
    """For each face of each die, the metric's mean where it shows, less its mean overall.

    For weights or a bag there is a row for each tile, with no `die`. `boards` is how many to roll.
    `settings` are keys of a config.
    """
    setup = ResolvedConfig.from_keywords(config, settings, variant)
    return face_values(setup, metric, boards, Work(workers)).frame(setup)
