"""The product's answers in the reference solver's form."""

import numpy as np

from bogglelab.game.alphabet import Alphabet
from bogglelab.game.board import Boards
from bogglelab.game.rules import Rules
from bogglelab.game.words import WordList
from bogglelab.generate.text import board_strings
from bogglelab.reading.boards import parse_board
from bogglelab.results.columns import columns_for
from bogglelab.results.rows import Solved

PLAIN_Q = Alphabet(q_is_qu=False)


def rules_of(words, **rules):
    return Rules(WordList.of(words), **rules)


def boards_of(*texts):
    return Boards.of([parse_board(text, PLAIN_Q) for text in texts])


def solved_rows(solver, boards):
    """Every column of every board, and how many of the boards hold each word."""
    words = solver.rules.words
    word_boards = np.zeros(len(words), np.int64)
    scores = solver.score(boards, words=True, word_boards=word_boards)
    table = Solved(np.arange(len(boards)), boards, scores, solver.rules).table(
        columns_for(words=True)
    )
    assert table["board"].to_pylist() == board_strings(boards).to_pylist()
    held = {word: int(n) for word, n in zip(words.words, word_boards, strict=True) if n}
    return table.drop_columns("board_id").to_pylist(), held
