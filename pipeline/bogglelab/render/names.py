"""Variants, settings and metrics in the words that a reader would use."""

import ast
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from bogglelab.analysis.variant_data import VariantData
from bogglelab.messages import Phrase, counted, describe
from bogglelab.results.conditions import as_threshold
from bogglelab.results.expressions import Expression
from bogglelab.results.metrics import STANDARD, Metric

if TYPE_CHECKING:
    from bogglelab.analysis.compare import Comparison
    from bogglelab.analysis.letter_values import LetterValues

_ALTERNATIVES_SHOWN = 4

# For a swept column: what it is called, and how one of its values is said.
_SWEPT = {
    "variant": ("variant", "{}"),
    "dice": ("dice", "{} dice"),
    "letters": ("letters", "{} letters"),
    "rows": ("rows", "{} rows"),
    "cols": ("columns", "{} columns"),
    "dictionary": ("word list", "{} words"),
    "adjacency": ("adjacency", "{} adjacency"),
    "scoring": ("scoring", "{} scoring"),
    "min_length": ("minimum length", "{}+ letters"),
    "max_length": ("maximum length", "up to {} letters"),
    "bonuses_setting": ("bonuses", "bonuses {}"),
}
# The same for an entry of a table, whose column is such as letters_E. Its key replaces the *.
_SWEPT_ENTRIES = {
    "letters_": ("weight of *", "* weight {}"),
    "bag_": ("count of *", "{} × *"),
    "dice_": ("die *", "* as {}"),
    "letter_values_": ("value of *", "* worth {}"),
    "scoring_": ("points for * letters", "{} points for * letters"),
    "length_multiplier_": ("multiplier for * letters", "×{} for * letters"),
}
_IDIOMS = {"none adjacency": "any order", "wrap = true": "wrapped", "wrap = false": "not wrapped"}

_AMOUNTS = {"<": "under {}", "<=": "at most {}", ">": "over {}", ">=": "{} or more", "==": "{}"}
_COUNTED = {
    "score": "{} points",
    "word_count": "{} words",
    "longest_length": "a longest word of {} letters",
    "cells_used": "{} cells in use",
    "best_points": "a best word of {} points",
}


def and_joined(parts: Iterable[str]) -> str:
    """Join parts as in "a, b and c"."""
    *others, last = parts
    return f"{', '.join(others)} and {last}" if others else last


def key_name(column: str) -> str:
    """Say a swept column's name: "minimum length" for min_length."""
    return _wording(column)[0]


def value_text(value: object) -> str:
    """Write a swept value as a config would."""
    if isinstance(value, bool):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def readable_settings(settings: Mapping[str, object]) -> str:
    """Say swept values: "new dice, 4+ letters". The key "variant" holds a name of the user's."""
    phrases = []
    for column, value in settings.items():
        before, _, after = _wording(column)[1].partition("{}")
        phrase = before + value_text(value) + after
        phrases.append(_IDIOMS.get(phrase, phrase))
    return ", ".join(phrases)


def variant_title(data: VariantData) -> str:
    """Name a variant for a reader, as in "new dice, 4+ letters"."""
    return readable_settings(data.factors) or data.label


def marked(name: str, data: VariantData) -> str:
    """Add to a variant's name, or its count, that it stopped early, if it did."""
    return f"{name} (stopped early)" if data.stopped_early else name


def coverage(data: VariantData) -> str:
    """Say how many boards a variant's figures cover."""
    if data.boards < data.planned:
        return f"{data.boards:,} of {data.planned:,} boards (unfinished)"
    return marked(counted(data.boards, "board"), data)


def sample_coverage(values: "LetterValues") -> str:
    """Say how many boards the worth of letters was measured on."""
    if values.boards < values.data.boards:
        return f"a sample of {values.boards:,} of the {values.data.boards:,} boards"
    return f"all {values.boards:,} finished boards"


def comparison_method(comparison: "Comparison") -> str:
    """Say whether a comparison is paired, and over how many boards."""
    if comparison.paired_boards is not None:
        return f"paired over {comparison.paired_boards:,} boards"
    return f"unpaired, {comparison.variant.boards:,} boards against {comparison.baseline.boards:,}"


def metric_noun(metric: Metric) -> str:
    """Name a metric in a sentence: "word count" for word_count."""
    return STANDARD.get(metric.name, metric.name)


def metric_title(metric: Metric) -> str:
    """Say what a metric's mean is, such as "Mean score" or "Boards with under 30 words"."""
    if not metric.is_share:
        return f"Mean {metric_noun(metric)}"
    if in_words := readable_condition(metric.expression):
        return f"Boards with {in_words}"
    return (
        f"Boards that count as {metric.name}"
        if metric.has_own_name
        else f"Boards with {metric.name}"
    )


def readable_condition(expression: Expression) -> str | None:
    """Say what the boards of a simple condition have: "under 30 words". None for any other."""
    tree, parts, joint = expression.tree, [expression.tree], ""
    if isinstance(tree, ast.BoolOp):
        parts, joint = tree.values, " and " if isinstance(tree.op, ast.And) else " or "
    phrases = []
    for threshold in map(as_threshold, parts):
        if threshold is None or threshold.expression.text not in _COUNTED or threshold.value % 1:
            return None
        amount = _AMOUNTS[threshold.operator].format(f"{int(threshold.value):,}")
        form = _COUNTED[threshold.expression.text]
        if threshold.expression.text == "longest_length" and threshold.operator in (">", ">="):
            form = "a word of {} letters"
        phrases.append(form.format(amount))
    return joint.join(phrases)


def joint_description(variants: Iterable[VariantData]) -> str:
    """Describe several variants in one line: "4×4 new dice; us or uk words, 3+ letters, …"."""
    by_key: dict[str, dict[Phrase, None]] = {}
    for data in variants:
        for key, phrase in data.phrases.items():
            by_key.setdefault(key, {})[phrase] = None
    return describe(_either(list(phrases)) for phrases in by_key.values())


def _either(phrases: list[Phrase]) -> Phrase:
    """Join phrases with "or", saying once what they all start or end with: "us or uk words"."""
    before = phrases[0].before if len({each.before for each in phrases}) == 1 else ""
    after = phrases[0].after if len({each.after for each in phrases}) == 1 else ""
    choices = [
        str(Phrase(each.value, "" if before else each.before, "" if after else each.after))
        for each in phrases
    ]
    if len(choices) > _ALTERNATIVES_SHOWN:
        choices = [choices[0], "…", choices[-1]]
    return Phrase(" or ".join(choices), before, after)


def _wording(column: str) -> tuple[str, ...]:
    for prefix, forms in _SWEPT_ENTRIES.items():
        if column.startswith(prefix):
            return tuple(form.replace("*", column.removeprefix(prefix)) for form in forms)
    name = column.replace("_", " ")
    return _SWEPT.get(column, (name, name + " = {}"))
