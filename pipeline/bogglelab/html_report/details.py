"""The report's details: a variant's letters, best boards and words, and the run's settings."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from bogglelab.analysis.letter_values import measure_letters
from bogglelab.analysis.run_variants import RunVariant
from bogglelab.analysis.variant_data import VariantData
from bogglelab.errors import InputError
from bogglelab.game.arrays import Integers
from bogglelab.game.board import parse_bonuses
from bogglelab.game.codec import decode_board
from bogglelab.html_report.rankings import bars
from bogglelab.parallel import ThreadPool
from bogglelab.render.grids import BONUS_NAMES
from bogglelab.render.names import value_text
from bogglelab.results.estimates import Estimate, share_interval
from bogglelab.results.tally import BestBoard

_WORDS_SHOWN = 10
_ODDS_PRECISION = 0.1
_BOARDS_SHOWN = 6
_COLUMNS_SHOWN = 27  # as many as fit side by side


class WordRow(NamedTuple):
    """A word in the report, with the boards that held it and its probability if that is known."""

    text: str
    boards: int
    chance: Estimate | None


def details_of(data: RunVariant, part: float) -> dict[str, Any]:
    """What details.html shows of one variant. `part` shrinks its sample of rows."""
    shape = data.entry.settings.source.shape
    shown = data.tally.best[: min(_BOARDS_SHOWN, max(_COLUMNS_SHOWN // shape.cols, 1))]
    return {
        "data": data,
        "letters": _letters(data, part),
        "best": [(best, _cells(data, best)) for best in shown],
        "is_hex": data.topology(shape).is_hex,
        "words": _words(data),
    }


def _cells(data: RunVariant, best: BestBoard) -> list[list[tuple[str, str]]]:
    """A board's rows, with each cell's tile and the name of its bonus."""
    board = decode_board(best.board)
    shape, tiles = board.shape, board.tiles
    bonuses = parse_bonuses(best.bonuses, shape) if best.bonuses else [0] * shape.cells
    cells = [(tile, BONUS_NAMES[code]) for tile, code in zip(tiles, bonuses, strict=True)]
    return [cells[at : at + shape.cols] for at in range(0, shape.cells, shape.cols)]


def _letters(data: VariantData, part: float) -> dict[str, Any]:
    try:
        values = measure_letters(data, part)
    except InputError as refusal:
        return {"refusal": str(refusal)}
    present = {tile: means["with"] for tile, means in values.means.items()}
    return {"found": values, "bars": bars(present, origin=data.mean("score").value)}


def _words(data: RunVariant) -> dict[str, Any]:
    words = data.folder.variant(data.entry).rules.words
    ids, boards = data.folder.word_counts(data.entry)

    def first_by(key: Integers) -> dict[str, int]:
        chosen = np.lexsort((-words.lengths[ids], key))[:_WORDS_SHOWN]  # the longest among equals
        return {words[ids[at]]: int(boards[at]) for at in chosen}

    rarest = first_by(boards)
    odds = _true_odds(data, list(rarest))
    return {
        "allowed": len(words),
        "found": len(ids),
        "commonest": [
            WordRow(word, n, share_interval(n / data.repeats, data.boards / data.repeats))
            for word, n in first_by(-boards).items()
        ],
        "rarest": [WordRow(word, n, odds.get(word)) for word, n in rarest.items()],
        "tied": int(np.count_nonzero(boards == boards.min(initial=data.boards))),
    }


def _true_odds(data: RunVariant, words: list[str]) -> dict[str, Estimate]:
    """Estimate the words' odds. Counts would flatter words that were picked for turning up."""
    from bogglelab.explore.odds.odds import estimate_odds  # which imports Numba

    settings = data.entry.settings
    try:
        found = estimate_odds(
            settings.source, settings.rules, words, _ODDS_PRECISION, 0, ThreadPool(1)
        )
    except InputError:
        # The boards are from a file, too large, or under a rule that the odds do not support.
        return {}
    return {each.word: each.probability for each in found if each.settled}


def settings_of(variants: Sequence[RunVariant]) -> dict[str, dict[str, list[VariantData]]]:
    """For each key of the config, its values as text, and the variants that have each."""
    settings: dict[str, dict[str, list[VariantData]]] = defaultdict(lambda: defaultdict(list))
    stored = {data: data.entry.settings.to_json() for data in variants}
    for section, data in product(("boards", "rules", "tags"), variants):
        for name, value in stored[data].get(section, {}).items():
            if value not in (None, ""):
                settings[f"{section}.{name}"][_setting_text(name, value)].append(data)
    return settings


def _setting_text(name: str, value: Any) -> str:
    match value:
        case int() if name == "count":
            return f"{value:,}"
        case {"faces": dice}:
            return f"{value['name']}: {' '.join(die.replace(' ', '') for die in dice)}"
        case {"weights": weights}:
            return f"{value['name']}: {_setting_text(name, weights)}"
        case {"counts": counts}:
            return _setting_text(name, counts)
        case {"digest": digest}:
            return f"{value['name']}: {value['boards']:,} boards, hash {digest[:12]}"
        case {"sha256": digest}:
            unlisted = ", unlisted" if value.get("unlisted") else ""
            return f"{value['name']}: {value['words']:,} words, hash {digest[:12]}{unlisted}"
        case dict():
            return ", ".join(f"{key}={value_text(part)}" for key, part in value.items())
        case list():
            return " ".join("-".join(map(str, pair)) for pair in value)
    return value_text(value)
