"""Counting the words that the sieve finds on each board, and adding them up to scores."""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from bogglelab.jit import inline, kernel
from bogglelab.solver.bits import signed
from bogglelab.solver.scores import LENGTH_CLASSES, FoundWords, ScoreSheet
from bogglelab.solver.sieve.stack import Stack, board_at
from bogglelab.solver.sieve.tile_trie import ID_BITS, LAST_ID, TileTrie

_LOG_SIZE = 1 << 21

# Of a board's words: the latest, so that a second path to it is not counted, and the best.
_RANKS = np.dtype([("latest", np.uint32), ("best", np.uint32)], align=True)


class Counts(NamedTuple):
    ranks: NDArray[Any]  # [board]
    by_length: NDArray[np.uint32]  # [length - 1, board]
    boards_at: NDArray[np.uint32]  # [edge]: how many boards hold its words
    log: NDArray[np.uint16]  # those boards, edge after edge; empty if not wanted
    logged: NDArray[np.uint64]


def empty_counts(trie: TileTrie, count: int, *, log: bool) -> Counts:
    return Counts(
        np.zeros(count, _RANKS),
        np.zeros((trie.longest, count), np.uint32),
        np.zeros(len(trie.edges), np.uint32),
        np.empty(_LOG_SIZE if log else 0, np.uint16),
        np.zeros(1, np.uint64),
    )


@inline
def count_words(stack: Stack, start: u64, end: u64, edge: Any, at: u64, counts: Counts) -> bool:
    """Give the edge's words to each board in a range, once. Return False if the log is full."""
    logged = counts.logged[0]
    if len(counts.log) and logged + (end - start) > u64(len(counts.log)):
        return False
    rank, words, boards = edge.rank, edge.words, u64(0)
    row = u64((rank >> ID_BITS) - 1)
    next_board = board_at(stack, start)
    while start < end:
        start += u64(1)
        board, next_board = next_board, board_at(stack, start)  # loaded ahead of the stores
        ranks = counts.ranks[board]
        new = u64(ranks.latest != rank)
        ranks.latest, ranks.best = rank, max(ranks.best, rank)
        counts.by_length[row, board] += words * new
        if len(counts.log):
            counts.log[logged + boards] = board
        boards += new
    counts.boards_at[at], counts.logged[0] = boards, logged + boards
    return True


def write_scores(counts: Counts, trie: TileTrie, sheet: ScoreSheet) -> None:
    """Write a finished batch onto the sheet."""
    [scores], [word_boards] = sheet.scores, sheet.word_boards
    points = np.array(sheet.vocabulary.selections[0].rules.points[1:], np.int64)
    columns = scores.score, scores.word_count, scores.by_length, scores.longest
    _add_up(counts.by_length, counts.ranks, points, sheet.done, *columns)
    if word_boards is not None:
        np.add.at(word_boards, trie.word_ids, counts.boards_at[trie.word_edges].astype(int))
    if "words" in sheet.extras:
        sheet.word_ids[0].append(_logged_words(counts, trie).ids)
    sheet.done += len(counts.ranks)


def _logged_words(counts: Counts, trie: TileTrie) -> FoundWords:
    """Pair each word with the run of boards that its edge wrote in the log."""
    edge_runs = counts.boards_at.astype(np.int64)
    runs, starts = edge_runs[trie.word_edges], (np.cumsum(edge_runs) - edge_runs)[trie.word_edges]
    in_log = np.arange(runs.sum()) + np.repeat(starts - (np.cumsum(runs) - runs), runs)
    return FoundWords.of(counts.log[in_log], np.repeat(trie.word_ids, runs), len(counts.ranks))


@kernel
def _add_up(
    found: NDArray[np.uint32],
    ranks: NDArray[Any],
    points: NDArray[np.int64],
    start: int,
    score: NDArray[np.int64],
    word_count: NDArray[np.int64],
    by_length: NDArray[np.int64],
    longest: NDArray[np.int32],
) -> None:
    place, longest_found = slice(start, start + len(ranks)), 0
    for board in range(len(ranks)):
        rank = signed(ranks[board].best)
        longest[start + board] = LAST_ID - (rank & LAST_ID) if rank else -1
        longest_found = max(longest_found, rank >> ID_BITS)
    for row in range(longest_found):
        _add_times(score[place], found[row], points[row])
        _add_times(word_count[place], found[row], 1)
        _add_times(by_length[min(row, LENGTH_CLASSES - 1)][place], found[row], 1)


@inline
def _add_times(totals: NDArray[np.int64], counts: NDArray[np.uint32], factor: int) -> None:
    for at in range(len(totals)):
        totals[at] += counts[at] * factor
