"""`play`: a game for one."""

import io
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from bogglelab.cli import output
from bogglelab.cli.options import (
    ConfigOption,
    Overrides,
    VariantOption,
    parse_duration,
    with_overrides,
)
from bogglelab.cli.output import JsonFlag
from bogglelab.errors import InputError
from bogglelab.messages import counted

if TYPE_CHECKING:
    from bogglelab.boards.solve import Game

_MISSED_SHOWN = 10
_LONGEST_WAIT = 10**8  # seconds; the system's timer overflows not far beyond


class _TimeUpError(Exception):
    pass


def register(app: typer.Typer) -> None:
    app.command()(play)


@with_overrides
def play(
    overrides: Overrides,
    board: Annotated[
        str | None, typer.Option("--board", metavar="BOARD", help="Default: a fresh roll.")
    ] = None,
    time_limit: Annotated[str | None, typer.Option(metavar="TIME", help="Such as 3m.")] = None,
    as_json: JsonFlag = False,
    config: ConfigOption = None,
    variant: VariantOption = None,
) -> None:
    """Play a game, typing the words that you find.

    An empty line shows the grid again, and Ctrl-D ends the game.
    """
    from bogglelab.boards.solve import Game
    from bogglelab.config.resolved_config import ResolvedConfig

    seconds = None if time_limit is None else parse_duration(time_limit)
    if seconds is not None and not hasattr(signal, "SIGALRM"):
        raise InputError("--time-limit needs SIGALRM, which this system lacks. Play without it.")
    setup = ResolvedConfig.of(config, overrides, variant)
    if board is None:
        setup.note_fit(setup.source)
    [chosen] = next(setup.rolled(range(1))) if board is None else [setup.board(board, deal=True)]
    game = Game(setup.solver.solve(chosen), setup.rules)
    say = partial(print, file=sys.stderr if as_json else sys.stdout, flush=True)
    try:
        _take_turns(game, seconds, say)
    except _TimeUpError:
        _discard_typing()
        say("\nTime is up.")
    finally:  # Ctrl-C ends the game too
        output.print_json(_record(game)) if as_json else say(_ending(game))


def _take_turns(game: "Game", seconds: float | None, say: Callable[[str], None]) -> None:
    board = game.solution.board
    grid = f"\n{output.grid(board, game.rules.topology(board.shape).is_hex)}\n"
    say(output.escape_control_characters(f"Rules: {game.rules}") + f"\n{grid}")
    if sys.stdin.isatty():
        say("Type words. An empty line shows the grid again, and Ctrl-D ends the game.")
    for line in _lines(seconds):
        if not line.strip() and sys.stdin.isatty():
            say(grid)
        for typed in line.replace(",", " ").split():
            say(output.escape_control_characters(game.guess(typed)))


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


def _ending(game: "Game") -> str:
    solution, missed = game.solution, game.missed()[:_MISSED_SHOWN]
    lines = [
        "\n" + output.styled(f"Score: {game.score}", bold=True),
        f"You found {len(game.found):,} of {counted(solution.word_count, 'word')}, "
        f"on a board worth {counted(solution.score, 'point')}.",
    ]
    for name, tagged in solution.tags.items():
        if playable := tagged.keys() & solution.points.keys():
            lines.append(
                f"Tagged {name}: {len(playable & game.found.keys()):,} of {len(playable):,}."
            )
    if missed:
        rows = [("", word, solution.points[word]) for word in missed]
        lines += ["Best words missed:", output.text_table([], rows)]
    return "\n".join(lines)


def _record(game: "Game") -> dict[str, object]:
    return {
        **output.board_record(game.solution.board),
        "score": game.score,
        "words": list(game.found),
        "missed": game.missed(),
        "possible_score": game.solution.score,
    }
