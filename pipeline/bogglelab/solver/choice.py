"""Which solver is quicker, judged from the work that each has needed so far.

Work is counted rather than timed, so that compiling or a busy machine cannot mislead.
"""

from typing import NamedTuple

from bogglelab.game.board import Boards

# Rough costs in nanoseconds. Only their proportions matter.
_WALK_TRY = 12
_TRIES_PER_WORD = 5
_TRIES_PER_CELL = 75  # a low guess, until some boards have been walked
_SIEVE_PATH = 1
_BUILD = 30_000_000
_BUILD_PER_WORD = 1_500

_FEWEST_TO_SIEVE = 16
_MANY_PATHS_A_WORD = 4
_WALKING_PER_SIEVING = 20  # where the walk wins, so that trying the sieve again costs little


class SieveWork(NamedTuple):
    """What the sieve did for a batch."""

    paths: int  # tested or made
    logged: int  # of those, the ones that spell a word


class SolverChoice:
    """Decides between the walk and the sieve, from what each has cost so far."""

    def __init__(self, word_count: int) -> None:
        self._building = _BUILD + _BUILD_PER_WORD * word_count
        self._walked = 0.0  # since a sieve was last built
        self._walk_per_board = self._sieve_per_board = 0.0
        self._walk_allowance = 0.0

    def should_build(self, boards: Boards) -> bool:
        """Whether to build a sieve: once walking, past and to come, would cost more."""
        per_board = max(self._walk_per_board, _TRIES_PER_CELL * _WALK_TRY * boards.shape.cells)
        if self._walked + per_board * len(boards) <= self._building:
            return False
        self._walked = 0.0
        return True

    def boards_to_walk(self, boards: Boards) -> int:
        """How many of the first boards to walk although there is a sieve for them."""
        if len(boards) < _FEWEST_TO_SIEVE:
            return len(boards)
        if self._walk_allowance <= 0:
            return 0
        is_proven = 0 < self._walk_per_board < self._sieve_per_board
        return len(boards) if is_proven else 1

    def walked(self, boards: Boards, tries: int) -> None:
        cost = _WALK_TRY * (tries + boards.codes.size)
        self._walked += cost
        self._walk_per_board = cost / len(boards)
        is_quicker = self._walk_per_board < self._sieve_per_board
        self._walk_allowance = self._walk_allowance - cost if is_quicker else 0.0

    def sieved(self, boards: Boards, work: SieveWork, words: int) -> None:
        """Note the sieve's work. It follows every path, while the walk leaves a word once found, so
        where words have many paths each the walk can win, and is given a try."""
        cost = _SIEVE_PATH * work.paths
        self._sieve_per_board = cost / len(boards)
        least_walking = _WALK_TRY * _TRIES_PER_WORD * (words + boards.codes.size)
        if cost > least_walking and work.logged > _MANY_PATHS_A_WORD * words:
            self._walk_allowance = _WALKING_PER_SIEVING * cost
