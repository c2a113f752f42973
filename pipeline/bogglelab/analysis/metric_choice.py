"""A metric is a number for each board. This chooses which to answer with, and their intervals."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from bogglelab.config.output_keys import checked_metrics
from bogglelab.errors import InputError, error_context
from bogglelab.messages import quote_names
from bogglelab.render.names import readable_condition
from bogglelab.results import estimates
from bogglelab.results.columns import every_column
from bogglelab.results.estimates import FEW, Estimate, is_sparse
from bogglelab.results.expressions import Expression, Values
from bogglelab.results.tally import Moments

if TYPE_CHECKING:
    from bogglelab.analysis.variant_data import VariantData

STANDARD = {"score": "score", "word_count": "word count"}  # in every answer; as prose names them

Given = Mapping[str, str] | None  # the user's own metrics: a name, and an expression

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Metric:
    name: str
    expression: Expression
    is_standard: bool = False  # a column that is there unasked, with Student's intervals

    @staticmethod
    @cache
    def of_column(column: str) -> "Metric":
        return Metric(column, Expression.parse(column), is_standard=True)

    @property
    def is_share(self) -> bool:
        return self.expression.is_condition

    @property
    def noun(self) -> str:
        return STANDARD.get(self.name, self.name)

    @property
    def title(self) -> str:
        """What its mean is, such as "Mean score" or "Boards with under 30 words"."""
        if not self.is_share:
            return f"Mean {self.noun}"
        return (
            f"Boards with {self.in_words}" if self.in_words else f"Boards that count as {self.name}"
        )

    @property
    def in_words(self) -> str | None:
        """What the boards of a simple condition have, such as "under 30 words"."""
        return readable_condition(self.expression.text)

    def values(self, numbers: Mapping[str, Values], boards: int) -> Values:
        """Its value on each board, or NaN where it has none."""
        return self.expression.evaluate(numbers.__getitem__, boards)

    def mean(self, sample: Moments) -> Estimate:
        if self.is_share:
            return estimates.rare_share(sample.nonzero, sample.count)
        is_rare = is_sparse(sample) and not self.is_standard
        return estimates.sparse_mean(sample) if is_rare else estimates.student(sample)

    def paired(self, differences: Moments) -> Estimate:
        """The mean of its differences between paired boards."""
        if self.is_share and differences.nonzero < FEW:
            value, low, high = estimates.sparse_mean(differences)
            return Estimate(value, max(low, -1.0), min(high, 1.0))
        is_rare = is_sparse(differences) and not self.is_standard
        return estimates.sparse_mean(differences) if is_rare else estimates.student(differences)

    def unpaired(self, baseline: Moments, other: Moments) -> Estimate:
        """The difference of its means over independent boards."""
        if self.is_standard or not (self.is_share or is_sparse(baseline) or is_sparse(other)):
            return estimates.welch(baseline, other)
        return estimates.difference_of(self.mean(baseline), self.mean(other))


def standard_metrics(variants: Sequence["VariantData"]) -> list[Metric]:
    """The score and the word count, unless a DataFrame lacks them."""
    return [Metric.of_column(c) for c in STANDARD if all(c in o.columns for o in variants)]


def own_metrics(variants: Sequence["VariantData"], given: Given = None) -> list[Metric]:
    """The metrics of the runs' configs, and then those given, which replace their namesakes.

    One that cannot be answered is refused if it was given, and else left out with a warning.
    """
    metrics = []
    for name, expression in _expressions(variants, given).items():
        try:
            metrics.append(_answerable(Metric(name, expression), variants))
        except InputError as refusal:
            if name in (given or {}):
                raise
            logger.warning("%s So it is left out.", refusal)
    return metrics


def one_metric(variants: Sequence["VariantData"], text: str, given: Given = None) -> Metric:
    """The metric with that name, or else the column or the expression that `text` is."""
    known = _expressions(variants, given)
    if text in known:
        return _answerable(Metric(text, known[text]), variants)
    with error_context("metric"):
        expression = Expression.parse(text)
        if expression.text.isidentifier() and text not in variants[0].columns:
            choices = quote_names([*known, *variants[0].columns])
            raise InputError(f'nothing is named "{text}". Choose from: {choices}.')
    return _answerable(Metric(text, expression, is_standard=text in STANDARD), variants)


def _expressions(variants: Sequence["VariantData"], given: Given) -> dict[str, Expression]:
    if given is not None and not isinstance(given, Mapping):
        raise InputError(f'metrics is {given!r:.60}. Give a dict: {{"dud": "word_count < 30"}}.')
    configured: dict[str, Expression] = {}
    for data in variants:
        configured |= {name: e for name, e in data.metrics.items() if name not in configured}
    numeric = [name for data in variants for name in data.columns]
    numeric += [name for expression in configured.values() for name in expression.columns]
    taken = {*every_column(), *(name for data in variants for name in data.labels)}
    return configured | checked_metrics(given or {}, dict.fromkeys(numeric), taken)


def _answerable(metric: Metric, variants: Sequence["VariantData"]) -> Metric:
    """The metric, once each outcome is known to have tallied it or to have the rows for it."""
    for data in variants:
        if data.tallied_moments(metric) is None:
            with error_context(f"The metric {metric.name}, on {data.run}"):
                metric.expression.over(data.columns)
            data.require_every_row(f"The metric {metric.name}")
    return metric
