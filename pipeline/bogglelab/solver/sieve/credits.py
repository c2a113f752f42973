"""The words that the sieve credits to a batch of boards, and the scores that they add up to."""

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


class Credits(NamedTuple):
    ranks: NDArray[Any]  # [board]
    by_length: NDArray[np.uint32]  # [length - 1, board]
    boards_at: NDArray[np.uint32]  # [edge]: how many boards hold its words
    log: NDArray[np.uint16]  # those boards, edge after edge; empty if not wanted
    logged: NDArray[np.uint64]


def no_credits(trie: TileTrie, count: int, *, log: bool) -> Credits:
    return Credits(
        np.zeros(count, _RANKS),
        np.zeros((trie.longest, count), np.uint32),
        np.zeros(len(trie.edges), np.uint32),
        np.empty(_LOG_SIZE if log else 0, np.uint16),
        np.zeros(1, np.uint64),
    )


@inline
def credit(stack: Stack, start: u64, end: u64, edge: Any, at: u64, credits: Credits) -> bool:
    """Give the edge's words to each board in a range, once. Return False if the log is full."""
    logged = credits.logged[0]
    if len(credits.log) and logged + (end - start) > u64(len(credits.log)):
        return False
    rank, words, boards = edge.rank, edge.words, u64(0)
    row = u64((rank >> ID_BITS) - 1)
    next_board = board_at(stack, start)
    while start < end:
        start += u64(1)
        board, next_board = next_board, board_at(stack, start)  # loaded ahead of the stores
        ranks = credits.ranks[board]
        new = u64(ranks.latest != rank)
        ranks.latest, ranks.best = rank, max(ranks.best, rank)
        credits.by_length[row, board] += words * new
        if len(credits.log):
            credits.log[logged + boards] = board
        boards += new
    credits.boards_at[at], credits.logged[0] = boards, logged + boards
    return True


def enter(credits: Credits, trie: TileTrie, sheet: ScoreSheet) -> None:
    """Write a finished batch onto the sheet."""
    points = np.array(sheet.rules.points[1:], np.int64)
    columns = sheet.score, sheet.word_count, sheet.by_length, sheet.longest
    _add_up(credits.by_length, credits.ranks, points, sheet.done, *columns)
    if sheet.word_boards is not None:
        _add_hits(credits.boards_at, trie.word_edges, trie.word_ids, sheet.word_boards)
    if sheet.wants_words:
        sheet.word_ids.append(_logged_words(credits, trie).ids)
    sheet.done += len(credits.ranks)


def _logged_words(credits: Credits, trie: TileTrie) -> FoundWords:
    """Pair each word with the run of boards that its edge wrote in the log."""
    edge_runs = credits.boards_at.astype(np.int64)
    runs, starts = edge_runs[trie.word_edges], (np.cumsum(edge_runs) - edge_runs)[trie.word_edges]
    in_log = np.arange(runs.sum()) + np.repeat(starts - (np.cumsum(runs) - runs), runs)
    return FoundWords.of(credits.log[in_log], np.repeat(trie.word_ids, runs), len(credits.ranks))


@kernel
def _add_up(
    counts: NDArray[np.uint32],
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
        _add_times(score[place], counts[row], points[row])
        _add_times(word_count[place], counts[row], 1)
        _add_times(by_length[min(row, LENGTH_CLASSES - 1)][place], counts[row], 1)


@inline
def _add_times(totals: NDArray[np.int64], counts: NDArray[np.uint32], factor: int) -> None:
    for at in range(len(totals)):
        totals[at] += counts[at] * factor


@kernel
def _add_hits(
    boards_at: NDArray[np.uint32],
    word_edges: NDArray[np.int32],
    word_ids: NDArray[np.int32],
    word_boards: NDArray[np.int64],
) -> None:
    for n, word in enumerate(word_ids):
        word_boards[word] += boards_at[word_edges[n]]
