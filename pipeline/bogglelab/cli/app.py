"""The `bogglelab` command, and the one place where a failure becomes an exit code."""

import gc
import io
import logging
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from bogglelab.cli import analysis_commands, board_commands, explore_commands, run_commands
from bogglelab.cli.init_command import init
from bogglelab.cli.output import abandon_output, is_closed_pipe, note
from bogglelab.cli.play_command import play
from bogglelab.cli.prove_command import prove
from bogglelab.errors import InputError, RunError
from bogglelab.version import __version__

FAILED, BAD_INPUT, SIGNALLED = 1, 2, 128
_SIGPIPE = 13  # which Windows does not define

# These spend much time importing and compiling, a third of it in collections that find no garbage.
_QUICK_COMMANDS = {"run", "prove", "report", "solve", "check", "roll", "play"}

# In the order of --help.
_COMMANDS = (
    init,
    run_commands.run,
    run_commands.status,
    run_commands.verify,
    analysis_commands.summary,
    analysis_commands.compare,
    analysis_commands.report,
    analysis_commands.sql,
    board_commands.solve,
    board_commands.check,
    board_commands.roll,
    board_commands.arrangements,
    play,
    board_commands.dice,
    explore_commands.search,
    prove,
    explore_commands.odds,
    explore_commands.rarity,
    explore_commands.faces,
    explore_commands.design,
)

_last_signal = float("-inf")


class Terminated(KeyboardInterrupt):
    """SIGTERM or SIGHUP. Whatever cleans up after Ctrl-C does so after these too."""

    def __init__(self, signal_number: int) -> None:
        self.signal_number = signal_number


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        with _notes_shown(), _exit_codes():
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()  # here, where a closed pipe or a full disk is still caught


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"bogglelab {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Batch analytics for Boggle boards: a config in, solved boards in Parquet out.

    \b
    To begin:
      bogglelab init dice > dice.toml
      bogglelab run dice.toml
    """


def build_app() -> typer.Typer:
    """Build the command line, with every command."""
    app = typer.Typer(
        cls=_Commands,
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # Rich would double the time that --help takes
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for command in _COMMANDS:
        app.command()(command)
    return app


def main() -> None:
    """Run the command line, with signals, streams and garbage collection set up for it."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:  # nohup ignores SIGHUP
            signal.signal(number, _terminate)
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:  # closed by whoever started us, as with >&-
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115 (open until exit)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")
    if _QUICK_COMMANDS.intersection(sys.argv[1:2]):
        gc.set_threshold(200_000)
    try:
        build_app()(prog_name="bogglelab")
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        gc.freeze()  # the process is ending, and a last collection would only delay that


def _terminate(signal_number: int, frame: object) -> None:
    # A second signal straight after the first would interrupt the cleaning up.
    global _last_signal
    if time.monotonic() > _last_signal + 1:
        _last_signal = time.monotonic()
        raise Terminated(signal_number)


@contextmanager
def _exit_codes() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as interrupt:
        raise typer.Exit(SIGNALLED + getattr(interrupt, "signal_number", signal.SIGINT)) from None
    except (InputError, RunError, OSError, MemoryError) as error:
        if is_closed_pipe(error):
            abandon_output()
            raise typer.Exit(SIGNALLED + _SIGPIPE) from None
        note(f"Error: {_explanation(error)}")
        if isinstance(error, OSError):
            abandon_output()
        raise typer.Exit(BAD_INPUT if isinstance(error, InputError) else FAILED) from None


def _explanation(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return "out of memory." if isinstance(error, MemoryError) else str(error)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


@contextmanager
def _notes_shown() -> Iterator[None]:
    logger, handler = logging.getLogger("bogglelab"), _Notes(logging.INFO)
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
