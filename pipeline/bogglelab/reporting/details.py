"""What the report shows of one variant alone: its letters, its best boards and its words."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bogglelab.analysis.estimates import Estimate, share
from bogglelab.analysis.letters import PLACES, PRESENCE, letter_values
from bogglelab.analysis.outcome import Outcome
from bogglelab.errors import InputError
from bogglelab.game.board import Board
from bogglelab.game.words import WordList
from bogglelab.plot import intervals
from bogglelab.reading.boards import parse_board
from bogglelab.reporting.images import image
from bogglelab.results.arrays import Integers
from bogglelab.results.tally import BestBoard

_WORDS_SHOWN = 10
_BOARDS_SHOWN = 6
_CELLS_SHOWN = 1_000  # of larger boards, fewer are drawn


class Letters(NamedTuple):
    coverage: str
    presence: str  # both are images
    places: str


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


@dataclass(frozen=True)
class Details:
    outcome: Outcome
    letters: Letters | str  # or why there are none
    best: list[tuple[BestBoard, Board]]
    words: Words


def details_of(outcome: Outcome) -> Details:
    variant = outcome.folder.variant(outcome.entry)
    shape, alphabet = variant.source.shape, variant.rules.alphabet
    shown = outcome.tally.best[: min(_BOARDS_SHOWN, max(_CELLS_SHOWN // shape.cells, 1))]
    best = [(row, parse_board(row.board, alphabet, **shape._asdict())) for row in shown]
    return Details(outcome, _letters(outcome), best, _words(outcome, variant.rules.words))


def _letters(outcome: Outcome) -> Letters | str:
    try:
        values = letter_values(outcome)
    except InputError as refusal:
        return str(refusal)
    height = intervals.letters_height(values)
    presence, places = (
        image(intervals.draw_letters, values, cases, height=height) for cases in (PRESENCE, PLACES)
    )
    return Letters(values.coverage, presence, places)


def _words(outcome: Outcome, words: WordList) -> Words:
    ids, boards = outcome.folder.word_counts(outcome.entry)

    def first_by(key: Integers) -> list[Word]:
        chosen = np.lexsort((-words.lengths[ids], key))[:_WORDS_SHOWN]  # the longest among equals
        counts = zip(ids[chosen].tolist(), boards[chosen].tolist(), strict=True)
        return [Word(words[word_id], n, share(n, outcome.boards)) for word_id, n in counts]

    tied = int(np.count_nonzero(boards == boards.min(initial=outcome.boards)))
    return Words(len(words), len(ids), first_by(-boards), first_by(boards), tied)
