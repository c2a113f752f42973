"""What `rarity` is asked to reach, as a level that each board has more or less of."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from bogglelab.errors import InputError
from bogglelab.explore.rarity.best_words import DECIDED_BY
from bogglelab.explore.sampler.draws import Floats
from bogglelab.results.conditions import Condition, Threshold
from bogglelab.results.scored_batch import ScoredBatch

_DOWNWARDS = ("<=", "<")


@dataclass(frozen=True)
class Target:
    """A condition, and the single threshold that it amounts to, if it is that simple.

    A board's *level* is the threshold's expression, negated if the way is down. For any other
    condition it is the negated distance from meeting it, so that the target is level 0.
    """

    condition: Condition
    threshold: Threshold | None

    @classmethod
    def of(cls, condition: Condition, fractional: Collection[str] = ()) -> "Target":
        """Every column holds whole numbers, except those named as `fractional`."""
        if not condition:
            raise InputError('Give a condition, such as "score >= 2500".')
        threshold, *others = condition.thresholds()
        if others or threshold is None or threshold.operator == "==":
            return cls(condition, None)
        expression, operator, value = threshold
        is_whole = expression.bare_name and expression.bare_name not in fractional
        if is_whole and operator == ">":
            threshold = Threshold(expression, ">=", math.floor(value) + 1)
        elif is_whole and operator == "<":
            threshold = Threshold(expression, "<=", math.ceil(value) - 1)
        return cls(condition, threshold)

    @property
    def sign(self) -> int:
        """What turns a value into a level, and back."""
        return -1 if self.threshold and self.threshold.operator in _DOWNWARDS else 1

    @property
    def level(self) -> float:
        """The least level at which a board meets the condition."""
        if self.threshold is None:
            return 0.0
        level = float(self.sign * self.threshold.value)
        is_strict = self.threshold.operator in (">", "<")
        return math.nextafter(level, math.inf) if is_strict else level

    def levels(self, scored: ScoredBatch) -> Floats:
        """Return each board's level, which is -inf where it has none."""
        if self.threshold is None:
            return -self.condition.distance(scored.numbers, len(scored))
        values = self.threshold.expression.evaluate(scored.numbers, len(scored)).astype(np.float64)
        return np.where(np.isnan(values), -np.inf, self.sign * values)

    def progress(self, scored: ScoredBatch, usual: ScoredBatch) -> Floats:
        """Return how much of the way each board has come from a usual one, from 0 to 1.

        It is the most for the whole condition or any of its comparisons.
        """
        parts = [Target(self.condition, part) for part in self.condition.thresholds() if part]
        progress = np.zeros(len(scored))
        for target in [self] if self.threshold else [self, *parts]:
            levels, usual_levels = target.levels(scored), target.levels(usual)
            known = usual_levels[np.isfinite(usual_levels)]
            if not len(known):
                progress = np.maximum(progress, levels >= target.level)
            elif (start := np.median(known)) < target.level:
                gains = np.minimum(levels, target.level) - start
                progress = np.maximum(progress, gains / (target.level - start))
        return progress

    def best_word_bound(self) -> Threshold | None:
        """Find a part of the condition that asks for a long or a valuable word."""
        for part in [self.threshold] if self.threshold else self.condition.thresholds():
            if part and part.expression.text in DECIDED_BY and part.operator not in _DOWNWARDS:
                return part
        return None

    def __str__(self) -> str:
        return str(self.threshold or self.condition)
