"""`search`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bogglelab.cli import output
from bogglelab.cli.options import ConfigOption, Overrides, VariantOption, with_overrides
from bogglelab.cli.output import CsvFlag, JsonFlag, JsonlFlag
from bogglelab.cli.solve import as_record
from bogglelab.messages import counted

if TYPE_CHECKING:
    from bogglelab.explore.search.search import Search
    from bogglelab.results.scored_batch import ScoredBatch

_SECONDS_BETWEEN_LINES = 0.5


def register(app: typer.Typer) -> None:
    app.command()(search)


def _text(metavar: str, help_text: str) -> object:
    return typer.Option(metavar=metavar, help=help_text)


@with_overrides
def search(
    overrides: Overrides,
    objective: Annotated[
        str, _text("COLUMN", "What to raise: a numeric column, or an expression.")
    ] = "score",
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
        _text(
            "CONDITION",
            "Unlike boards that meet it, not the highest: 'score > 99', or "
            "a range such as word_count=60..120. Repeatable.",
        ),
    ] = None,
    workers: Annotated[str | None, _text("N", "Default: every core that may be used.")] = None,
    out: Annotated[str | None, _text("DIR", "Also write the boards as Parquet.")] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an earlier search in --out.")
    ] = False,
    words: Annotated[
        bool, typer.Option("--words", help="List each board's words, in --out too.")
    ] = False,
    as_json: JsonFlag = False,
    jsonl: JsonlFlag = False,
    as_csv: CsvFlag = False,
    config: ConfigOption = None,
    variant: VariantOption = None,
) -> None:
    """Look for the best boards, or for boards made to order."""
    from bogglelab.config.resolved_config import ResolvedConfig
    from bogglelab.explore.search.search import Search

    output.one_format(json=as_json, jsonl=jsonl, csv=as_csv)
    setup = ResolvedConfig.of(config, overrides, variant)
    request: dict[str, Any] = {"objective": objective, "keep": keep, "rollable": rollable}
    request |= {"require": require, "forbid": forbid, "out": out, "overwrite": overwrite}
    request |= {"top": top, "steps": steps, "time_limit": time_limit, "workers": workers}
    job, interrupt = Search(setup, words=words or as_csv, **request), None
    output.note(f"Searching {job.goal}.")
    try:
        with _watcher() as watch:
            job.run(watch)
    except KeyboardInterrupt as error:
        interrupt = error

    found = job.result()
    rows = found.table(job.columns)
    output.note(_verdict(job, len(found)))
    try:
        if job.destination and found:
            job.destination.write(rows, job.attrs)
            output.note(f"Load them with: bogglelab.load({out!r})")
    finally:  # a full disk must not lose the boards
        if as_json or jsonl:
            solutions = map(setup.solver.solve, found.boards)
            output.print_records(map(as_record, solutions), lines=jsonl)
        elif as_csv:
            output.print_csv(rows.column_names, output.csv_rows(rows))
        elif found:
            output.print_blocks(_listing(job, found))
    if interrupt or not found:
        raise interrupt or typer.Exit(1)


def _verdict(job: "Search", found: int) -> str:
    effort = f"in {counted(job.steps, 'step')} and {job.seconds:.1f} s"
    if not found:
        return f"Found no board that meets the request {effort}. Search longer, or ask for less."
    if found < (wanted := job.shortlist.size):
        kind = "unlike board" if job.goal.keep else "board"
        return f"Found only {counted(found, kind)} of the {wanted:,} asked for, {effort}."
    return f"Found {counted(found, 'board')} {effort}."


def _listing(job: "Search", found: "ScoredBatch") -> list[str]:
    """The usual columns, and any that the request added or used."""
    goal, usual = job.goal, ["board", "bonuses", "score", "word_count", "longest_word"]
    columns = {column.name: column for column in job.columns}
    more = [n for n, c in columns.items() if n in goal.columns or c.when in ("asked", "words")]
    names = [name for name in dict.fromkeys([*usual, *more]) if name in columns]
    table = output.text_table(names, output.csv_rows(found.table(map(columns.__getitem__, names))))
    grids = [] if goal.keep else [output.grid(next(iter(found.boards)), goal.topology.is_hex)]
    return [*grids, table, output.escape_control_characters(str(goal))]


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
        is_due = job.steps and job.seconds >= last_seconds + _SECONDS_BETWEEN_LINES
        if is_due and _standing(job) != last_line:
            last_line, last_seconds = _standing(job), job.seconds
            output.note(f"{job.seconds:5.1f} s  {last_line}")

    yield note_gain


def _standing(job: "Search") -> str:
    from bogglelab.explore.search.symmetry import unpacked

    if job.goal.keep or job.leader is None:
        return f"{len(job.shortlist.boards):,} of {counted(job.shortlist.size, 'board')} so far"
    [board] = unpacked(job.goal.symmetry.canonical(job.leader.cells), job.goal.source)
    return f"best so far: {board}, {job.goal.objective} {job.leader.value[0] + 0:,.15g}"
