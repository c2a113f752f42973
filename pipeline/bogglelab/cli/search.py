"""`search`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from bogglelab.cli import output
from bogglelab.cli.options import ConfigOption, Overrides, VariantOption, with_overrides
from bogglelab.cli.output import JsonFlag, JsonlFlag
from bogglelab.cli.solve import as_record
from bogglelab.wording import counted

if TYPE_CHECKING:
    from bogglelab.game.board import Boards
    from bogglelab.optimize.searching import Search

_SECONDS_BETWEEN_LINES = 0.5


def register(app: typer.Typer) -> None:
    app.command()(search)


def _text(metavar: str, help_text: str) -> object:
    return typer.Option(metavar=metavar, help=help_text)


@with_overrides
def search(
    overrides: Overrides,
    objective: Annotated[str, _text("NAME", "What to raise: score or word_count.")] = "score",
    top: Annotated[str, _text("N", "How many boards to return.")] = "10",
    time_limit: Annotated[
        str | None, _text("TIME", "Such as 30s or 10m. Without a limit: 10s, or 60s with --keep.")
    ] = None,
    steps: Annotated[
        str | None, _text("N", "Stop after N steps. With --seed, the result then repeats.")
    ] = None,
    rollable: Annotated[
        bool, typer.Option("--rollable", help="Only boards that the dice can show.")
    ] = False,
    require: Annotated[
        list[str] | None, _text("WORD", "Only boards that hold this word. Repeatable.")
    ] = None,
    forbid: Annotated[
        list[str] | None, _text("FILE", "Only boards that hold none of these words.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        _text("COLUMN=LOW..HIGH", "Unlike boards in this range, not the highest. Repeatable."),
    ] = None,
    workers: Annotated[str | None, _text("N", "Default: every core that may be used.")] = None,
    out: Annotated[str | None, _text("DIR", "Also write the boards as Parquet.")] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an earlier search in --out.")
    ] = False,
    as_json: JsonFlag = False,
    jsonl: JsonlFlag = False,
    config: ConfigOption = None,
    variant: VariantOption = None,
) -> None:
    """Look for the best boards, or for boards made to order."""
    from bogglelab.adhoc.setup import Setup
    from bogglelab.optimize.searching import Search
    from bogglelab.settings.output import WORDS

    output.one_format(json=as_json, jsonl=jsonl)
    setup = Setup.of(config, overrides, variant)
    request = {"objective": objective, "require": require, "forbid": forbid, "keep": keep}
    limits = {"top": top, "steps": steps, "time_limit": time_limit, "workers": workers}
    job = Search(setup, rollable=rollable, out=out, overwrite=overwrite, **request, **limits)
    destination, interrupt = job.destination, None
    output.note(f"Searching {job.goal}.")
    try:
        with _watcher() as watch:
            job.run(watch)
    except KeyboardInterrupt as error:
        interrupt = error

    boards = job.boards()
    output.note(_verdict(job, len(boards)))
    try:
        if destination and len(boards):
            destination.write(job.table(boards, words=bool(setup.draft[WORDS])), job.attrs)
            output.note(f"Load them with: pandas.read_parquet({str(destination)!r})")
    finally:  # a full disk must not lose the boards
        if as_json or jsonl:
            output.print_records((as_record(setup.solver.solve(b)) for b in boards), lines=jsonl)
        elif len(boards):
            output.print_blocks(_listing(job, boards))
    if interrupt or not len(boards):
        raise interrupt or typer.Exit(1)


def _verdict(job: "Search", found: int) -> str:
    effort = f"in {counted(job.steps, 'step')} and {job.seconds:.1f} s"
    if not found:
        return f"Found no board that meets the request {effort}. Search longer, or ask for less."
    if found < (wanted := job.shortlist.size):
        kind = "unlike board" if job.goal.keep else "board"
        return f"Found only {counted(found, kind)} of the {wanted:,} asked for, {effort}."
    return f"Found {counted(found, 'board')} {effort}."


def _listing(job: "Search", boards: "Boards") -> list[str]:
    columns = ["board", "score", "word_count", "longest_word"]
    rows = job.table(boards, words=False).select(columns).to_pylist()
    table = output.table(columns, (list(row.values()) for row in rows))
    grids = [] if job.goal.keep else [output.grid(next(iter(boards)))]
    return [*grids, table, str(job.goal)]


@contextmanager
def _watcher() -> Iterator[Callable[["Search"], None]]:
    """The best so far: one live line on a terminal, and a line for each gain elsewhere."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status("Starting") as status:
            yield lambda job: status.update(Text(f"{job.seconds:.0f} s  {_standing(job)}"))
        return

    last_line, last_seconds = "", -_SECONDS_BETWEEN_LINES

    def note_gain(job: "Search") -> None:
        nonlocal last_line, last_seconds
        if job.seconds >= last_seconds + _SECONDS_BETWEEN_LINES and _standing(job) != last_line:
            last_line, last_seconds = _standing(job), job.seconds
            output.note(f"{job.seconds:5.1f} s  {last_line}")

    yield note_gain


def _standing(job: "Search") -> str:
    from bogglelab.game.board import Boards

    if job.goal.keep or job.leader is None:
        return f"{len(job.shortlist.boards):,} of {counted(job.shortlist.size, 'board')} so far"
    codes = job.shortlist.symmetry.canonical(job.leader.codes)
    [board] = Boards(job.goal.shape, job.goal.tiles, codes)
    return f"best so far: {board}, {job.goal.objective} {job.leader.value[0]:,}"
