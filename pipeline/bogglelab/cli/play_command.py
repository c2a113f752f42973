"""`play`: the terminal's side of a game for one."""

import io
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Annotated

from bogglelab.cli.options import option, with_formats, with_settings
from bogglelab.cli.output import Format, show
from bogglelab.errors import InputError
from bogglelab.messages import escape_control_characters

if TYPE_CHECKING:
    from bogglelab.boards.play import Game
    from bogglelab.config.settings import Settings

_LONGEST_WAIT = 10**8  # seconds; the system's timer overflows not far beyond


class _TimeUpError(Exception):
    pass


@with_settings()
@with_formats()
def play(
    settings: "Settings",
    form: Format,
    board: Annotated[str | None, option("BOARD", "Default: a fresh roll.", "--board")] = None,
    time_limit: Annotated[str | None, option("TIME", "Such as 3m.")] = None,
) -> None:
    """Play a game, typing the words that you find.

    An empty line shows the grid again, and Ctrl-D ends the game.
    """
    from bogglelab.boards.play import start_game
    from bogglelab.parallel import time_limit_seconds
    from bogglelab.render.board_answers import game_over_text

    seconds = None if time_limit is None else time_limit_seconds(time_limit)
    if seconds is not None and not hasattr(signal, "SIGALRM"):
        raise InputError("--time-limit needs SIGALRM, which this system lacks. Play without it.")
    game = start_game(settings, board)
    say = partial(print, file=sys.stderr if form == "json" else sys.stdout, flush=True)
    try:
        _take_turns(game, seconds, say)
    except _TimeUpError:
        _discard_typing()
        say("\nTime is up.")
    finally:  # Ctrl-C ends the game too
        show(game, form, lambda: game_over_text(game))


def _take_turns(game: "Game", seconds: float | None, say: Callable[[str], None]) -> None:
    from bogglelab.render.board_answers import guess_text
    from bogglelab.render.grids import text_grid

    board = game.solution.board
    grid = f"\n{text_grid(board, is_hex=game.rules.topology(board.shape).is_hex)}\n"
    say(escape_control_characters(f"Rules: {game.rules}") + f"\n{grid}")
    if sys.stdin.isatty():
        say("Type words. An empty line shows the grid again, and Ctrl-D ends the game.")
    for line in _lines(seconds):
        if not line.strip() and sys.stdin.isatty():
            say(grid)
        for typed in line.replace(",", " ").split():
            say(guess_text(game, *game.guess(typed)))


def _lines(seconds: float | None) -> Iterator[str]:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    deadline = None if seconds is None else time.monotonic() + seconds
    while True:
        left = None if deadline is None else deadline - time.monotonic()
        with _limited_to(left):
            if sys.stdin.isatty():
                clock = "" if left is None else "{}:{:02} ".format(*divmod(round(left), 60))
                print(f"{clock}> ", end="", file=sys.stderr, flush=True)
            line = sys.stdin.readline()
        if not line:
            return
        yield line.lstrip("\ufeff")


@contextmanager
def _limited_to(seconds: float | None) -> Iterator[None]:
    """Interrupt a read that is still waiting after `seconds`."""

    def ring(*_: object) -> None:
        raise _TimeUpError

    if seconds is None:
        yield
        return
    if seconds <= 0:
        ring()
    before = signal.signal(signal.SIGALRM, ring)
    try:
        signal.setitimer(signal.ITIMER_REAL, min(seconds, _LONGEST_WAIT))
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def _discard_typing() -> None:
    """Drop a half-typed word, which the shell would otherwise be handed."""
    if sys.stdin.isatty():
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
