"""`faces`: what each face of each die is worth to a metric."""

import logging
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bogglelab.config.output_keys import METRICS
from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.config.settings import Settings
from bogglelab.errors import Ending, InputError, error_context
from bogglelab.explore.faces.tile_effects import sample_products, tile_differences
from bogglelab.explore.sampler.draws import Floats, random_state
from bogglelab.explore.sampler.evaluator import MetricEvaluator, batch_size, game_attrs
from bogglelab.explore.sampler.supply import Supply
from bogglelab.parallel import ThreadPool
from bogglelab.progress import board_progress
from bogglelab.results.estimates import Estimate, normal_interval
from bogglelab.results.metrics import Metric
from bogglelab.store.open_settings import open_settings
from bogglelab.store.out_files import FileKind, OutFile
from bogglelab.values import MAX_BOARDS, whole_number

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

_IMAGE_FILE = FileKind((".png", ".svg", ".pdf"), option="--plot")


class FaceValue(NamedTuple):
    """What one face of one die is worth, or one more of a tile."""

    die: str | None  # None for a tile of a bag, or one with a weight
    face: str
    difference: Estimate  # the metric's mean where it shows or is put, less its mean overall
    boards: int  # on which it showed or was put


@dataclass(frozen=True)
class FacesResult:
    """The faces, highest first, and the metric's `mean` over the `boards` that have a value."""

    config: ResolvedConfig
    metric: Metric
    mean: float
    boards: int
    faces: list[FaceValue]
    ending: Ending

    def rows(self) -> list[dict[str, object]]:
        return [
            {"die": die, "face": face, **difference.to_columns("difference"), "boards": boards}
            for die, face, difference, boards in self.faces
        ]

    def to_json(self) -> Iterator[dict[str, object]]:
        for die, face, difference, _ in self.faces:
            yield {"die": die, "face": face, **difference.to_json("difference")}

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame(self.rows())
        frame.attrs = game_attrs(self.config) | {
            "metric": str(self.metric.expression),
            "mean": self.mean,
            "is_share": self.metric.is_share,
        }
        return frame


def measure_faces(
    settings: Settings,
    metric: object,
    *,
    boards: object,
    workers: object,
    plot: object = None,
    draw: Callable[[FacesResult, str], bytes] | None = None,
) -> FacesResult:
    """Measure every face on so many rolled boards. `draw` makes the image for the file `plot`."""
    config, pool = (
        open_settings(settings, "faces", [METRICS]),
        ThreadPool(workers, keep_partial=True),
    )
    plot_file = None if plot is None else OutFile(plot, _IMAGE_FILE, config.draft.input_paths)
    supply, chosen = Supply(config.playable(config.random_source)), config.metric(metric)
    with error_context("boards"):
        wanted = whole_number(boards, 2, MAX_BOARDS)

    if not len(supply.open_cells):
        raise InputError("boards.layout leaves no cell to fill, so no face ever shows.")

    measure = _measure_dice if supply.is_dice else _measure_tiles
    evaluator = MetricEvaluator(config.rules, [chosen], pool)
    faces, count, total, spread = measure(supply, evaluator, wanted, config.seed, pool)
    if not count:
        raise pool.interrupt or InputError(f"`{chosen.expression}` divides by zero on every board.")
    if spread == 0:
        log.warning(
            "`%s` was the same on every board, so the intervals are unknown.", chosen.expression
        )
    faces.sort(key=lambda face: np.nan_to_num(-face.difference.value, nan=math.inf))

    result = FacesResult(config, chosen, total / count, int(count), faces, Ending(pool.interrupt))
    if plot_file is None or draw is None:
        return result
    save = partial(plot_file.write, draw(result, plot_file.suffix))
    return replace(result, ending=Ending.after_saving(save, pool.interrupt))


class _Measured(NamedTuple):
    faces: list[FaceValue]
    boards: float  # that were rolled and have a value
    total: float  # of those values
    spread: float  # from the least value to the greatest


def _measure_dice(
    supply: Supply, evaluator: MetricEvaluator, wanted: int, seed: int, pool: ThreadPool
) -> _Measured:
    sums, spread = _sample_sums(supply, evaluator, wanted, seed, pool)
    differences, variances = _differences(sums[:, :-1], sums[:, -1:], spread or math.nan)
    faces = []
    for kind, die in enumerate(supply.dice):
        for face in dict.fromkeys(die):
            place = kind * len(supply.tiles) + supply.tiles.index(face)
            difference = normal_interval(float(differences[place]), float(variances[place]))
            faces.append(FaceValue("".join(die), face, difference, int(sums[0, place])))
    return _Measured(faces, float(sums[0, -1]), float(sums[1, -1]), spread)


def _measure_tiles(
    supply: Supply, evaluator: MetricEvaluator, wanted: int, seed: int, pool: ThreadPool
) -> _Measured:
    sums, spread = sample_products(supply, evaluator, wanted, seed, pool)
    differences, variances = tile_differences(sums, spread or math.nan)
    counts, _, rolled_counts, rolled_totals, _ = sums[:, -1].T.tolist()
    faces = []
    for n, tile in enumerate(supply.amounts):
        difference = normal_interval(float(differences[n]), float(variances[n]))
        faces.append(FaceValue(None, tile, difference, int(counts[n])))
    return _Measured(faces, rolled_counts[0], rolled_totals[0], spread)


def _sample_sums(
    supply: Supply, evaluator: MetricEvaluator, wanted: int, seed: int, pool: ThreadPool
) -> tuple[Floats, float]:
    """Sum the metric over the boards that show each face. Also return the range of its values.

    The rows are counts, sums and sums of squares. There is a column for each die and tile, and a
    last one for all the boards.
    """
    step, places = batch_size(len(supply.layout)), supply.shows.size

    def roll(start: int) -> tuple[Floats, Floats]:
        rolls = supply.roll(min(step, wanted - start), random_state(seed, "faces", start))
        [values] = evaluator(supply.boards(rolls))
        has_value = np.flatnonzero(~np.isnan(values))
        rolls, values = rolls.take(has_value), values[has_value]
        showing = rolls.kinds.astype(np.int64) * len(supply.tiles) + rolls.codes
        showing = np.column_stack([showing[:, supply.open_cells], np.full(len(values), places)])
        repeated = np.repeat(values, showing.shape[1])
        powers = [np.bincount(showing.ravel(), repeated**n, places + 1) for n in range(3)]
        return np.array(powers), values

    sums, least, most = np.zeros((3, places + 1)), math.inf, -math.inf
    with pool.running(lambda: board_progress(int(sums[0, -1]), wanted)):
        for more, values in pool.map(roll, range(0, wanted, step)):
            least, most = values.min(initial=least), values.max(initial=most)
            sums = sums + more
    return sums, float(most - least)


def _differences(inside: Floats, everywhere: Floats, spread: float) -> tuple[Floats, Floats]:
    """Return each face's mean less the mean of all boards, and the variance of that difference."""
    count, total, squares = np.stack([inside, everywhere - inside], axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        means = total / count
        # One more value at the far end keeps the interval open where a rare one was never seen.
        variances = (np.maximum(squares - total * means, 0) + spread**2) / count**2
        left_out = count[1] / everywhere[0]
        gap = np.where(left_out > 0, means[0] - means[1], 0)
        variance = left_out**2 * variances.sum(axis=0, where=left_out > 0)
        variance += gap**2 * left_out * (1 - left_out) / everywhere[0]
    return gap * left_out, variance
