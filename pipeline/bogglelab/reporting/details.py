"""The report's details: each variant's letters, best boards, words and settings."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from bogglelab.analysis.estimates import Estimate, share
from bogglelab.analysis.letters import PLACES, PRESENCE, letter_values
from bogglelab.analysis.outcome import Outcome
from bogglelab.errors import InputError
from bogglelab.game.words import WordList
from bogglelab.plot import intervals
from bogglelab.reading.boards import parse_board
from bogglelab.reporting.images import image
from bogglelab.results.arrays import Integers

_WORDS_SHOWN = 10
_BOARDS_SHOWN = 6
_CELLS_SHOWN = 1_000  # of larger boards, fewer are drawn


class Word(NamedTuple):
    text: str
    boards: int
    probability: Estimate


class Words(NamedTuple):
    allowed: int
    found: int
    commonest: list[Word]
    rarest: list[Word]
    tied_for_rarest: int


def details_of(outcome: Outcome) -> dict[str, Any]:
    variant = outcome.folder.variant(outcome.entry)
    shape, alphabet = variant.source.shape, variant.rules.alphabet
    shown = outcome.tally.best[: min(_BOARDS_SHOWN, max(_CELLS_SHOWN // shape.cells, 1))]
    best = [(row, parse_board(row.board, alphabet, **shape._asdict())) for row in shown]
    words = _words(outcome, variant.rules.words)
    return {"outcome": outcome, "letters": _letter_plots(outcome), "best": best, "words": words}


def _letter_plots(outcome: Outcome) -> dict[str, str]:
    try:
        values = letter_values(outcome)
    except InputError as refusal:
        return {"refusal": str(refusal)}
    draw = partial(image, intervals.draw_letters, values, height=intervals.letters_height(values))
    return {"coverage": values.coverage, "presence": draw(PRESENCE), "places": draw(PLACES)}


def _words(outcome: Outcome, words: WordList) -> Words:
    ids, boards = outcome.folder.word_counts(outcome.entry)

    def first_by(key: Integers) -> list[Word]:
        chosen = np.lexsort((-words.lengths[ids], key))[:_WORDS_SHOWN]  # the longest among equals
        counts = zip(ids[chosen].tolist(), boards[chosen].tolist(), strict=True)
        return [Word(words[word_id], n, share(n, outcome.boards)) for word_id, n in counts]

    tied = int(np.count_nonzero(boards == boards.min(initial=outcome.boards)))
    return Words(len(words), len(ids), first_by(-boards), first_by(boards), tied)


def settings_of(outcomes: Sequence[Outcome]) -> dict[str, dict[str, list[Outcome]]]:
    """For each key of the config, its values as text, and the variants that have each."""
    settings: dict[str, dict[str, list[Outcome]]] = defaultdict(lambda: defaultdict(list))
    for section, outcome in product(("boards", "rules"), outcomes):
        for name, value in outcome.entry.settings.to_json()[section].items():
            if value not in (None, ""):
                settings[f"{section}.{name}"][_setting_text(name, value)].append(outcome)
    return settings


def _setting_text(name: str, value: Any) -> str:
    match name:
        case "count":
            return f"{value:,}"
        case "dice":
            return f"{value['name']}: {' '.join(die.replace(' ', '') for die in value['faces'])}"
        case "letters":
            return f"{value['name']}: {_table(value['weights'])}"
        case "bag":
            return _table(value["counts"])
        case "file":
            return f"{value['name']}: {value['boards']:,} boards, hash {value['digest'][:12]}"
        case "dictionary":
            return f"{value['name']}: {value['words']:,} words, hash {value['sha256'][:12]}"
    if isinstance(value, dict):
        return _table(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _table(amounts: dict[str, float]) -> str:
    return ", ".join(f"{key}={amount:.10g}" for key, amount in amounts.items())
