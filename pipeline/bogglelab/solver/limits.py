"""The solvers' limits, for code that plans work without importing Numba."""

from collections.abc import Callable

from bogglelab.errors import InputError
from bogglelab.game.board import Board, Shape
from bogglelab.game.rules import RuleKeys

BATCH_SIZE = 1 << 16  # boards that the sieve takes at once: a path has 16 bits for its board
SIEVE_CELLS = 64  # larger boards go to the walk

# The fields of `RuleKeys` that the sieve obeys. Any other rule sends the boards to the walk.
SIEVE_RULES = frozenset(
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
MAX_TRIES = 300_000_000  # of a tile as a path's next, on one board

# Called between calls of a kernel, which cannot be interrupted. It may raise to abandon the work.
Pause = Callable[[], object]


def can_sieve(rules: RuleKeys, shape: Shape) -> bool:
    """Say whether the sieve can solve boards of this shape under these rules."""
    return shape.cells <= SIEVE_CELLS and not rules.unsupported(SIEVE_RULES)


def no_pause() -> None:
    """Do nothing. It is the `Pause` of work that is never abandoned."""


class TooManyPathsError(InputError):
    """A board has so many paths that solving it would never finish."""

    index = 0  # of the board, among those given

    @classmethod
    def of(cls, board: Board) -> "TooManyPathsError":
        return cls(
            f"The board {shortened(board)} has too many paths to follow: it was given up after "
            f"{MAX_TRIES:,} tries. That takes long words on a board of blanks or of one "
            "repeated tile. Use fewer of those, or set rules.max_length."
        )


def shortened(board: Board) -> str:
    """Return a board's text, cut short enough for a message."""
    return text if len(text := str(board)) <= 200 else text[:200] + "…"
