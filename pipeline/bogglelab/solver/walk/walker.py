"""The walk: solves one board at a time, of any size, and gives paths."""

from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.errors import InputError
from bogglelab.game.board import BONUS_SIGNS, Board, Boards
from bogglelab.game.points import MAX_POINTS
from bogglelab.game.rules import Rules
from bogglelab.game.topology import Topology
from bogglelab.game.words import MAX_WORD_LETTERS, WordList
from bogglelab.solver.letter_codes import LetterCodes
from bogglelab.solver.limits import MAX_TRIES, Pause, TooManyPathsError, no_pause, shortened
from bogglelab.solver.walk.depth_first import END, FRAME, USES, WALK_STATE, Finds, Piles, walk
from bogglelab.solver.walk.trie import build_trie

_TRIES_PER_CALL = 5_000_000
_USUAL_TRIES_PER_CELL = 20_000  # at most, on a board of real letters
_BOARDS_PER_CALL = 256
_MOST_STARTS_IN_TURN = 400

# The fields of `RuleKeys` under which two shortcuts are sound. In any-order play, equal tiles are
# taken as one pile; and on a hard board, words are first tried in any order.
_SHORTCUT_RULES = frozenset(
    {
        "adjacency",
        "wrap",
        "min_length",
        "max_length",
        "scoring",
        "letter_values",
        "length_multiplier",
        "alphabet",
    }
)
# The fields that the walk obeys. It refuses any other rule, since nothing lies behind it.
WALK_RULES = _SHORTCUT_RULES


class WalkResult(NamedTuple):
    """What the walk found on the first `board_count` boards: an entry for each word on each."""

    board_count: int
    tries: int
    boards: NDArray[np.int64]
    ids: NDArray[np.int32]
    values: NDArray[np.int64]  # these three are as in `Finds`
    paths: NDArray[np.int16]
    cells: NDArray[np.uint8]


class _Details(NamedTuple):
    paths: bool = False
    cells: bool = False
    only_from: int | None = None  # a cell, from which one path to each word is enough


class Walk:
    """Finds which of `words` are on a board, whatever word list and lengths the rules have."""

    def __init__(self, words: WordList, rules: Rules, pause: Pause = no_pause) -> None:
        rules.require_supported(WALK_RULES, "The solver")
        self._has_shortcuts = not rules.unsupported(_SHORTCUT_RULES)
        self.pause, self._words, self._rules = pause, words, rules
        letters = self._letters = LetterCodes(words)
        self._spellings = lru_cache(1)(lambda tiles: letters.spellings(tiles, rules))
        self._longest = int(words.lengths.max(initial=0))
        self._nodes: NDArray[Any] | None = None

    def find(self, boards: Boards, *, paths: bool = False, cells: bool = False) -> WalkResult:
        """Solve some of the first boards, and at least one. `board_count` says how many."""
        wanted, boards = _Details(paths, cells), boards.take(slice(_BOARDS_PER_CALL))
        is_any_order = self._rules.topology(boards.shape).is_any_order
        found = self._search(boards, wanted, patient=is_any_order or not self._has_shortcuts)
        if not found.board_count:
            # The first board has a great many paths, as one of all As has. Only words that its
            # tiles can spell in any order are worth following them for.
            board = boards.take(slice(1))
            loose = replace(self._rules, adjacency="none", wrap=False, letter_values=None)
            ids = np.sort(Walk(self._words, loose, self.pause).find(board).ids)
            found = self._only(ids)._search(board, wanted, patient=True)
            found = found._replace(ids=ids[found.ids], tries=found.tries + _TRIES_PER_CALL)
        if found.values.max(initial=0) > MAX_POINTS:
            at = found.values.argmax()
            raise InputError(
                f"On the board {shortened(next(iter(boards.take(found.boards[[at]]))))}, the tiles "
                f"of {self._words[found.ids[at]]} are worth more than {MAX_POINTS:,}, the limit "
                "for one word. Use smaller letter_values, or fewer word bonuses."
            )
        return found

    def cell_words(self, board: Board) -> NDArray[np.int64]:
        """Count the words that use each cell, and that start there, as [USES or STARTS, cell].

        Every word must be on the board.
        """
        boards, count = Boards.of([board]), board.shape.cells
        is_large = count > _MOST_STARTS_IN_TURN
        found = self._search(boards, _Details(cells=True), patient=is_large)
        cells = found.cells if found.board_count else self._cells_from_each_start(boards)
        pieces = np.array_split(cells, 1 + cells.size // 1_000_000)
        counts = [_unpacked(piece, count).sum(axis=0, dtype=np.int64) for piece in pieces]
        return np.array(np.sum(counts, axis=0), np.int64)

    def _cells_from_each_start(self, boards: Boards) -> NDArray[np.uint8]:
        """Find each word's cells on a board with too many paths to follow them all.

        One path from each start often covers every cell that the word could use. Only the words for
        which it does not are searched in full.
        """
        count, alphabet = boards.shape.cells, self._rules.alphabet
        cells, tries = np.zeros((len(self._words), 2, (count + 7) // 8), np.uint8), 0
        for start in range(count):
            found = self._search(boards, _Details(False, True, start), patient=True, spent=tries)
            cells[found.ids] |= found.cells
            tries += found.tries
        spellings = [alphabet.spellings(tile) for tile in boards.tiles]
        fits = [[any(s in word for s in some) for some in spellings] for word in self._words.words]
        likely = np.array(fits)[:, boards.codes[0]]
        ids = np.flatnonzero((likely > _unpacked(cells[:, USES], count)).any(axis=1))
        found = self._only(ids)._search(boards, _Details(cells=True), patient=True, spent=tries)
        cells[ids[found.ids]] = found.cells
        return cells

    def _only(self, ids: NDArray[np.integer]) -> "Walk":
        return Walk(WordList.of(self._words[n] for n in ids.tolist()), self._rules, self.pause)

    def _search(
        self, boards: Boards, wanted: _Details, *, patient: bool, spent: int = 0
    ) -> WalkResult:
        """Run the kernel. It stops before a board that takes unusually long, unless `patient`."""
        spellings = self._spellings(boards.tiles)
        # The kernel marks the trie as it goes, so an unfinished walk must not hand it back.
        nodes, self._nodes = self._nodes, None
        if nodes is None:
            nodes = build_trie(self._letters, self._words)
        topology = self._rules.topology(boards.shape)
        piles = _piles(boards, topology, wanted.only_from, may_merge=self._has_shortcuts)
        finds = self._room(boards, wanted)
        frames, progress = np.zeros(MAX_WORD_LETTERS + 2, FRAME), np.zeros(1, WALK_STATE)
        frames["move"][0], frames["factor"][0] = piles.first_move[0, -1], 1
        every_path = wanted.only_from is None and (wanted.cells or self._values_vary(boards))
        usual = _TRIES_PER_CALL + _USUAL_TRIES_PER_CELL * boards.shape.cells
        state, allowed = progress[0], MAX_TRIES - spent if patient else usual
        finished = False
        while not finished and state["tries"] - state["before"] <= allowed:
            self.pause()
            finished = walk(
                nodes, piles, spellings, every_path, finds, frames, progress, _TRIES_PER_CALL
            )
        self._nodes, done = nodes if finished else None, int(state["board"])
        if patient and not done:
            raise TooManyPathsError.of(next(iter(boards)))
        owners = np.repeat(np.arange(done), np.diff(finds.ends[: done + 1]))
        entries = slice(len(owners))
        details = finds.values[entries], finds.paths[entries], finds.cells[entries]
        return WalkResult(
            done, int(state["tries"]), owners, nodes["word"][finds.nodes[entries]], *details
        )

    def _values_vary(self, boards: Boards) -> bool:
        """Whether two paths to one word may be worth different points."""
        if not self._rules.letter_values:
            return False
        letters = ("".join(self._rules.alphabet.spellings(tile)) for tile in boards.tiles)
        return boards.bonuses is not None or any(len(each) > 1 for each in letters)

    def _room(self, boards: Boards, wanted: _Details) -> Finds:
        """Allocate the kernel's output generously, since untouched pages cost no memory."""
        room = len(self._words) + 256 * len(boards)
        path_steps = self._longest + 1 if wanted.paths else 0
        cell_bytes = (boards.shape.cells + 7) // 8 if wanted.cells else 0
        return Finds(
            np.zeros(len(boards) + 1, np.int64),
            np.empty(room, np.uint32),
            np.empty(room, np.int64),
            np.empty((room, path_steps), np.int16),
            np.zeros((room, 2, cell_bytes), np.uint8),
        )


def _unpacked(cells: NDArray[np.uint8], count: int) -> NDArray[np.uint8]:
    return np.unpackbits(cells, axis=-1, count=count, bitorder="little")


def _piles(boards: Boards, topology: Topology, only_from: int | None, *, may_merge: bool) -> Piles:
    tiles = np.array(boards.codes, order="C")
    bonuses = (
        np.zeros_like(tiles) if boards.bonuses is None else np.array(boards.bonuses, order="C")
    )
    count, cells = tiles.shape
    top = np.tile(np.arange(cells, dtype=np.int32), (count, 1))
    under = np.full_like(top, END)
    if topology.is_any_order and may_merge:
        kinds = tiles.astype(np.int32) * len(BONUS_SIGNS) + bonuses
        order = np.argsort(kinds, kind="stable").astype(np.int32)
        repeats = np.diff(np.take_along_axis(kinds, order, 1), prepend=-1) == 0
        np.put_along_axis(under, order[:, :-1], np.where(repeats[:, 1:], order[:, 1:], END), 1)
        closed = np.column_stack([order, np.full(count, END, np.int32)])
        moves = closed[np.column_stack([~repeats, np.ones(count, np.bool_)])]
        sizes = cells + 1 - repeats.sum(axis=1)
        first_move = np.repeat(np.cumsum(sizes) - sizes, cells + 1).reshape(count, -1)
    else:
        moves, firsts = _grid_moves(topology)
        first_move = np.tile(firsts, (count, 1))
    if only_from is not None:
        first_move[:, -1] = len(moves)
        moves = np.append(moves, np.array([only_from, END], np.int32))
    return Piles(tiles, bonuses, top, under, moves, first_move.astype(np.int32))


@lru_cache(maxsize=16)
def _grid_moves(topology: Topology) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    moves: list[int] = []
    first_move = []
    every_cell = range(topology.shape.cells)
    touching = [every_cell] * len(every_cell) if topology.is_any_order else topology.neighbours
    for cells in [*touching, every_cell]:
        first_move.append(len(moves))
        moves += [*cells, END]
    return np.array(moves, np.int32), np.array(first_move, np.int32)
