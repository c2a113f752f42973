"""The solvers' limits, for code that plans work without importing Numba."""

from collections.abc import Callable

from bogglelab.errors import InputError
from bogglelab.game.board import Board

BATCH_SIZE = 1 << 16  # boards that the sieve takes at once: a path has 16 bits for its board
SIEVE_CELLS = 64  # larger boards go to the walk
MAX_TRIES = 300_000_000  # of a tile as a path's next, on one board

# Called between calls of a kernel, which cannot be interrupted. It may raise to abandon the work.
Pause = Callable[[], object]


def no_pause() -> None:
    pass


class TooManyPathsError(InputError):
    index = 0  # of the board, among those given

    @classmethod
    def of(cls, board: Board) -> "TooManyPathsError":
        return cls(
            f"The board {shortened(board)} has too many paths to follow: it was given up after "
            f"{MAX_TRIES:,} tries. That takes long words on a board of blanks or of one "
            "repeated tile. Use fewer of those, or set rules.max_length."
        )


def shortened(board: Board) -> str:
    return text if len(text := str(board)) <= 200 else text[:200] + "…"
