"""Keeps the latest scorers, so that repeated calls do not build their tries again."""

from collections.abc import Iterable
from functools import lru_cache

from bogglelab.config.resolved_config import KEPT_IN_MEMORY
from bogglelab.game.rules import Rules
from bogglelab.results.columns import Column, columns_for
from bogglelab.results.scorer import Scorer


def scorer_for(rules: Rules, columns: Iterable[Column] = ()) -> Scorer:
    """Return a scorer for these rules that gives every tag, and any optional `columns`."""
    return _cached_scorer(rules, frozenset(column.name for column in columns if column.extra))


@lru_cache(KEPT_IN_MEMORY)
def _cached_scorer(rules: Rules, optional: frozenset[str]) -> Scorer:
    columns = columns_for([tag.name for tag in rules.tags], optional)
    return Scorer(rules, [column.name for column in columns])
