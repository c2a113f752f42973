"""The walk: a depth-first search of one board at a time, for any size, with paths."""

from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.board import Board, Boards
from bogglelab.game.rules import Rules
from bogglelab.game.topology import Topology
from bogglelab.game.words import MAX_WORD_LETTERS, WordList
from bogglelab.jit import inline, kernel
from bogglelab.solver.scores import FoundWords
from bogglelab.solver.trie import NO_LETTER, NO_WORD, LetterCodes, build_trie, child

Path = tuple[tuple[int, int], ...]  # (row, column) of each tile

_STEPS_PER_CALL = 20_000_000  # a kernel cannot be interrupted, so it pauses this often
_BOARDS_PER_CALL = 256
_END = -1

_FRAME = np.dtype([(name, np.int64) for name in ("spot", "node", "move")])
_PROGRESS = np.dtype([(name, np.int64) for name in ("board", "depth", "found", "steps")])


class _Spots(NamedTuple):
    """Boards as *spots* to step on: the cells or, when order is free, a pile of each tile."""

    tiles: NDArray[np.uint8]  # [board, spot]
    stock: NDArray[np.int32]  # [board, spot]: how many more times it can be stepped on
    spellings: NDArray[np.int32]  # [tile, letter]
    moves: NDArray[np.int32]  # lists of spots, each closed by _END; the first has them all
    first_move: NDArray[np.int32]  # [spot]


class _Finds(NamedTuple):
    words: NDArray[np.int32]  # word ids, board after board
    nodes: NDArray[np.uint32]  # where each was in the trie
    ends: NDArray[np.int64]  # [board + 1]: where its words end
    word_starts: NDArray[np.int64]
    paths: NDArray[np.int16]  # laid out like the word list's text; empty if not wanted


class Walk:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._letters = LetterCodes(rules.words)
        self._nodes: NDArray[Any] | None = None

    def find(self, boards: Boards) -> tuple[FoundWords, int]:
        """The words of the first boards, at least one, and how many steps that took."""
        return self._find(boards.take(slice(_BOARDS_PER_CALL)), np.empty(0, np.int16))

    def paths(self, board: Board) -> dict[str, Path]:
        """One path for each word on the board, in the words' order."""
        words, boards = self._rules.words, Boards.of([board])
        spots = np.empty(len(words.text), np.int16)
        paths = {}
        for word in self._find(boards, spots)[0].ids.tolist():
            path = spots[words.starts[word] : words.starts[word + 1]].tolist()
            cells = self._cells(boards, path[: path.index(_END)])
            paths[words[word]] = tuple(divmod(cell, board.shape.cols) for cell in cells)
        return paths

    def _cells(self, boards: Boards, spots: list[int]) -> list[int]:
        if not self._rules.topology(boards.shape).is_any_order:
            return spots
        piles = {tile: iter(np.flatnonzero(boards.codes[0] == tile)) for tile in spots}
        return [int(next(piles[tile])) for tile in spots]

    def _find(self, boards: Boards, paths: NDArray[np.int16]) -> tuple[FoundWords, int]:
        patient = self._rules.topology(boards.shape).is_any_order
        found, steps = self._search(boards, paths, self._rules.words.starts, patient=patient)
        if len(found.offsets) > 1:
            return found, steps
        # The first board has a great many paths, as one of all As has. Only words that its tiles
        # can spell in any order are worth following them for.
        board, words = boards.take(slice(1)), self._rules.words
        ids = Walk(replace(self._rules, adjacency="none")).find(board)[0].ids
        hopeful = Walk(replace(self._rules, dictionary=WordList.of(words[n] for n in ids)))
        found, more_steps = hopeful._search(board, paths, words.starts[ids], patient=True)
        return found._replace(ids=ids[found.ids]), steps + more_steps

    def _search(
        self,
        boards: Boards,
        paths: NDArray[np.int16],
        word_starts: NDArray[np.int64],
        *,
        patient: bool,
    ) -> tuple[FoundWords, int]:
        """Unless `patient`, stop short of a board that takes a whole call of the kernel."""
        # The kernel marks the trie as it goes, so an unfinished walk must not hand it back.
        nodes, self._nodes = self._nodes, None
        if nodes is None:
            nodes = build_trie(self._letters, self._rules.words)
        room = len(self._rules.words) + 256 * len(boards)
        ends = np.zeros(len(boards) + 1, np.int64)
        finds = _Finds(
            np.empty(room, np.int32), np.empty(room, np.uint32), ends, word_starts, paths
        )
        spots = self._spots(boards)
        frames, progress = np.zeros(MAX_WORD_LETTERS + 2, _FRAME), np.zeros(1, _PROGRESS)
        done, finished, is_stuck = 0, False, False
        while not finished and (patient or not is_stuck):
            finished = _walk(nodes, spots, finds, frames, progress, _STEPS_PER_CALL)
            done, is_stuck = int(progress["board"][0]), progress["board"][0] == done
        self._nodes = nodes if finished else None
        owners = np.repeat(np.arange(done), np.diff(ends[: done + 1]))
        return FoundWords.of(owners, finds.words[: len(owners)], done), int(progress["steps"][0])

    def _spots(self, boards: Boards) -> _Spots:
        spellings = self._letters.of_tiles(boards.tiles, self._rules.alphabet)
        if not self._rules.topology(boards.shape).is_any_order:
            stock = np.ones(boards.codes.shape, np.int32)
            moves = _grid_moves(self._rules.topology(boards.shape))
            return _Spots(np.array(boards.codes, order="C"), stock, spellings, *moves)
        kinds = len(boards.tiles)
        piles = np.tile(np.arange(kinds, dtype=np.uint8), (len(boards), 1))
        stock = np.array([np.bincount(row, minlength=kinds) for row in boards.codes], np.int32)
        every_pile = np.array([*range(kinds), _END], np.int32)
        return _Spots(piles, stock, spellings, every_pile, np.zeros(kinds, np.int32))


@lru_cache(maxsize=16)
def _grid_moves(topology: Topology) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    moves, first_move = [*range(topology.shape.cells), _END], []
    for cells in topology.neighbours:
        first_move.append(len(moves))
        moves += [*cells, _END]
    return np.array(moves, np.int32), np.array(first_move, np.int32)


@kernel
def _walk(
    nodes: NDArray[Any],
    spots: _Spots,
    finds: _Finds,
    frames: NDArray[Any],
    progress: NDArray[Any],
    most_steps: int,
) -> bool:
    """Go on from `progress`. Return False to be called again, True when done or out of room."""
    board, depth, found = progress[0].board, progress[0].depth, progress[0].found
    done, steps = False, 0
    while steps < most_steps and not done:
        steps += 1
        spot, node = _next_step(nodes, spots, board, frames[depth])
        if spot != _END:
            spots.stock[board, spot] -= 1
            depth += 1
            frame = frames[depth]
            frame.spot, frame.node, frame.move = spot, node, spots.first_move[spot]
            if nodes[node].word != NO_WORD:
                _take_word(nodes, finds, found, frames, depth)
                found += 1
        elif depth:
            spots.stock[board, frames[depth].spot] += 1
            depth -= 1
        else:
            for at in range(finds.ends[board], found):
                _set_word(nodes, finds.nodes[at], finds.words[at], 1)
            board += 1
            finds.ends[board], frames[0].move = found, 0
            done = board == len(spots.tiles) or found + nodes[0].words_left > len(finds.words)
    progress[0].board, progress[0].depth, progress[0].found = board, depth, found
    progress[0].steps += steps
    return done


@inline
def _next_step(nodes: NDArray[Any], spots: _Spots, board: int, frame: Any) -> tuple[int, int]:
    """The next spot that leads towards a word not yet found, and the node that it leads to."""
    move = frame.move
    while spots.moves[move] != _END:
        spot, move = spots.moves[move], move + 1
        tile = spots.tiles[board, spot]
        if spots.spellings[tile, 0] == NO_LETTER or not spots.stock[board, spot]:
            continue
        node, at = child(nodes, frame.node, spots.spellings[tile, 0]), 1
        while node and spots.spellings[tile, at] != NO_LETTER:
            node, at = child(nodes, node, spots.spellings[tile, at]), at + 1
        if node and nodes[node].words_left:
            frame.move = move
            return spot, node
    return _END, 0


@inline
def _take_word(
    nodes: NDArray[Any], finds: _Finds, found: int, frames: NDArray[Any], depth: int
) -> None:
    """Note the word at the end of the path, and take it out of the trie for this board."""
    node = frames[depth].node
    word = nodes[node].word
    finds.words[found], finds.nodes[found] = word, node
    _set_word(nodes, node, NO_WORD, -1)
    if len(finds.paths):
        for step in range(depth):
            finds.paths[finds.word_starts[word] + step] = frames[step + 1].spot
        finds.paths[finds.word_starts[word] + depth] = _END


@inline
def _set_word(nodes: NDArray[Any], node: int, word: int, change: int) -> None:
    nodes[node].word = word
    while node:
        nodes[node].words_left += change
        node = nodes[node].parent
