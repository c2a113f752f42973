"""The product's answers in the reference solver's form."""

from functools import cache

import numpy as np

from bogglelab.game.alphabet import Alphabet
from bogglelab.game.board import Board, Boards, Shape
from bogglelab.game.rules import Rules
from bogglelab.game.words import WordList
from bogglelab.readers.word_lists import read_word_list
from tests import reference_games

PLAIN_Q = Alphabet(q_is_qu=False)


def rules_of(words, **rules):
    return Rules(WordList.of(words), **rules)


@cache
def word_list(name="yawl"):
    return read_word_list(name, Alphabet())


def board_of(text):
    tiles = reference_games.grid(text)
    return Board(Shape(*(n + 1 for n in max(tiles))), tuple(tiles.values()))


def boards_of(*texts):
    return Boards.of([board_of(text) for text in texts])


def columns(rules, scores):
    """Each board's scores, under the reference's names."""

    def word(word_id):
        return rules.words[word_id] if word_id >= 0 else None

    table = {
        "word_count": scores.word_count,
        "score": scores.score,
        "longest_word": map(word, scores.longest),
        **dict(
            zip([f"words_{n}" for n in [*range(1, 10), "10_plus"]], scores.by_length, strict=True)
        ),
        **{f"{tag.name}_count": scores.tag_counts[n] for n, tag in enumerate(rules.tags)},
        **{f"{tag.name}_score": scores.tag_scores[n] for n, tag in enumerate(rules.tags)},
    }
    if scores.cells_used is not None:
        table["cells_used"] = scores.cells_used
    if scores.best is not None:
        table |= {"best_word": map(word, scores.best), "best_points": scores.best_points}
    if scores.words is not None:
        lists = np.split(scores.words.ids, scores.words.offsets)[1:-1]
        table["words"] = [list(map(word, ids)) for ids in lists]
    return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]


def solved_rows(solver, boards):
    """Every column of every board, and how many of the boards hold each word."""
    words = solver.rules.words
    word_boards = np.zeros(len(words), np.int64)
    rows = columns(solver.rules, solver.score(boards, words=True, word_boards=word_boards))
    for row, board in zip(rows, boards, strict=True):
        row.update(board=str(board), longest_length=len(row["longest_word"] or ""))
    return rows, {words[n]: word_boards[n] for n in np.flatnonzero(word_boards)}
