"""`where` and `weight`: expressions over the properties of words."""

from collections.abc import Callable, Collection, Sequence
from functools import cache

import numpy as np

from bogglelab.errors import InputError, error_context
from bogglelab.game.rules import Rules
from bogglelab.game.words import MAX_WEIGHTED_SUM, MILLION, WeightedWords, WordList
from bogglelab.readers.lexicon import Lexicon
from bogglelab.readers.word_lists import ListColumns
from bogglelab.results.expressions import Expression, Values
from bogglelab.values import preset

MAX_WEIGHT = 10**9  # up to which a float holds six decimals
_BUILT_IN = ("length", "zipf", "inflected")

# Gives each of some word lists' headings, and those of the named columns that it has.
ColumnReader = Callable[[Collection[str]], Sequence[ListColumns]]


def word_expression(value: object) -> str:
    """Check the text of a `where` or a `weight`. Return "" for "none", which leaves it out."""
    if value is None or preset(value, ["none"]):
        return ""
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return Expression.parse(str(value) if is_number else value).written


class WordProperties:
    """Evaluates expressions on the words of some lists."""

    def __init__(self, read_columns: ColumnReader, lexicon: Lexicon) -> None:
        self._read_columns, self._lexicon = read_columns, lexicon

    def chosen(self, words: WordList, where: str | None) -> WordList:
        """Return the words that meet a condition. Refuse one that no word meets."""
        if not where:
            return words
        values = self._evaluate(Expression.parse(where), words)
        if not np.isin(values[~np.isnan(values)], (0, 1)).all():
            raise InputError(f'`{where}` is not a condition, such as "zipf >= 3".')
        if not (values == 1).any():
            raise InputError(f"none of the {len(words):,} words meets `{where}`. Ask for less.")
        return words.where(values == 1)

    def weighted(self, words: WordList, weight: str | None) -> WordList:
        """Give each word its weight. Refuse one that cannot be summed exactly."""
        if not weight:
            return words
        weights = self._evaluate(Expression.parse(weight), words).astype(np.float64)
        if np.isnan(weights).any():
            raise InputError(
                f"`{weight}` has no finite value for {words[int(np.isnan(weights).argmax())]}. "
                "Leave such words out with `where`, or write `a if condition else b`."
            )
        if np.abs(weights).max(initial=0) > MAX_WEIGHT:
            largest = int(np.abs(weights).argmax())
            raise InputError(
                f"{words[largest]} weighs {weights[largest]:.6g}, which is too large to sum "
                f"exactly: the limit is {MAX_WEIGHT:,}. Divide the weights by a constant."
            )
        return WeightedWords.with_weights(words, weights)

    def _evaluate(self, expression: Expression, words: WordList) -> Values:
        lists = self._read_columns(expression.columns)
        headings = [heading for each in lists for heading in each.header if heading.isidentifier()]
        from_lists = {name for each in lists for name in each.numbers}
        expression.check_columns(dict.fromkeys([*_BUILT_IN, *headings, *from_lists]))
        spelled = words.text.split()

        @cache
        def numbers(name: str) -> Values:
            if name in from_lists:
                return _largest(name, lists, spelled)
            if name == "length":
                return words.lengths
            if name == "zipf":
                return self._lexicon.zipf(spelled)
            return self._lexicon.inflected(spelled)

        return expression.evaluate(numbers, len(words))


def _largest(name: str, lists: Sequence[ListColumns], words: Sequence[str]) -> Values:
    """Return each word's largest value in any list. Refuse a word that has none."""
    values = np.full(len(words), np.nan)
    for each in lists:
        by_word = each.numbers.get(name, {})
        values = np.fmax(values, [by_word.get(word, np.nan) for word in words])
    if np.isnan(values).any():
        word = words[int(np.isnan(values).argmax())]
        raise InputError(f"{word} has no {name}, since its word list has no such column.")
    return values


def require_summable(rules: Rules) -> None:
    """Refuse weights whose sum would overflow on a board that held every word."""
    for tag in rules.tags:
        if isinstance(words := tag.words, WeightedWords):
            points = np.maximum(rules.points, 1)[words.lengths]
            parts = np.abs(words.millionths) * points.astype(np.float64)
            if parts.sum() >= MAX_WEIGHTED_SUM:
                largest = int(parts.argmax())
                with error_context(f"tags.{tag.name}.weight"):
                    raise InputError(
                        "the weights times their points are too large to sum exactly. "
                        f"{words[largest]} weighs {words.millionths[largest] / MILLION:.6g}. "
                        "Divide the weights by a constant."
                    )
