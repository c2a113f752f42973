"""`play`: the terminal's side of a game for one."""

import io
import math
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from functools import partial
from threading import Thread
from typing import TYPE_CHECKING, Annotated

from bogglelab.cli.options import option, with_formats, with_settings
from bogglelab.cli.output import Format, show
from bogglelab.messages import escape_control_characters

if TYPE_CHECKING:
    from bogglelab.boards.play import Game
    from bogglelab.config.settings import Settings

_POLL_SECONDS = 0.1  # on Windows, Ctrl-C does not interrupt a wait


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

    An empty line shows the grid again. Ctrl-D ends the game, or on Windows Ctrl-Z and Enter.
    """
    from bogglelab.boards.play import start_game
    from bogglelab.parallel import time_limit_seconds
    from bogglelab.render.board_answers import game_over_text

    seconds = None if time_limit is None else time_limit_seconds(time_limit)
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
        keys = "Ctrl-Z then Enter" if sys.platform == "win32" else "Ctrl-D"
        say(f"Type words. An empty line shows the grid again, and {keys} ends the game.")
    for line in _lines(seconds):
        if not line.strip() and sys.stdin.isatty():
            say(grid)
        for typed in line.replace(",", " ").split():
            say(guess_text(game, *game.guess(typed)))


def _lines(seconds: float | None) -> Iterator[str]:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8", errors="replace")
    deadline = math.inf if seconds is None else time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        if sys.stdin.isatty():
            clock = "" if seconds is None else "{}:{:02} ".format(*divmod(round(left), 60))
            print(f"{clock}> ", end="", file=sys.stderr, flush=True)
        line = _read_line(deadline)
        if not line:
            return
        yield line.lstrip("\ufeff")
    raise _TimeUpError


def _read_line(deadline: float) -> str:
    """Wait for a line until the deadline. A thread reads it, as Windows cannot interrupt a read."""
    line: Future[str] = Future()

    def read() -> None:
        try:
            line.set_result(sys.stdin.readline())
        except Exception as error:
            line.set_exception(error)

    Thread(target=read, daemon=True).start()
    while not line.done():
        if time.monotonic() > deadline:
            raise _TimeUpError
        wait([line], _POLL_SECONDS)
    return line.result()


def _discard_typing() -> None:
    """Drop a half-typed word, which a POSIX terminal would otherwise hand to the shell."""
    if sys.platform != "win32" and sys.stdin.isatty():
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
