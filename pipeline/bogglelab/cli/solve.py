"""`solve` and `check`."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bogglelab.cli import output
from bogglelab.cli.options import (
    BoardArgument,
    ConfigOption,
    Overrides,
    VariantOption,
    with_overrides,
)
from bogglelab.cli.output import JsonFlag, JsonlFlag
from bogglelab.errors import InputError
from bogglelab.wording import counted

if TYPE_CHECKING:
    from bogglelab.adhoc.setup import Setup
    from bogglelab.analysis.percentiles import Percentile
    from bogglelab.game.board import Boards
    from bogglelab.solver.engine import Solution

    Ranking = Callable[[int], Percentile]


def register(app: typer.Typer) -> None:
    app.command()(solve)
    app.command()(check)


@with_overrides
def solve(
    overrides: Overrides,
    board: Annotated[
        list[str] | None,
        typer.Argument(metavar="BOARD", help="Such as CATS/QuIEN/ROLP/MUGE, or its rows."),
    ] = None,
    file: Annotated[
        str | None, typer.Option(metavar="F", help="Solve a file's boards; - reads standard input.")
    ] = None,
    paths: Annotated[bool, typer.Option("--paths", help="Show each word's cells.")] = False,
    plain: Annotated[bool, typer.Option("--plain", help="Print only words, one a line.")] = False,
    against: Annotated[
        str | None, typer.Option(metavar="RUN", help="Use a run's rules, and add the percentile.")
    ] = None,
    as_json: JsonFlag = False,
    jsonl: JsonlFlag = False,
    config: ConfigOption = None,
    variant: VariantOption = None,
) -> None:
    """Find a board's words and score."""
    from bogglelab.adhoc.setup import Setup
    from bogglelab.game.board import Boards

    output.one_format(json=as_json, jsonl=jsonl, plain=plain)
    output.one_format(plain=plain, paths=paths)
    output.one_format(against=against is not None, config=config is not None)
    if bool(board) == (file is not None):
        raise InputError("Give either a board, such as CATS/QuIEN/ROLP/MUGE, or --file.")
    setup = Setup.of(config if against is None else against, overrides, variant)
    chunks = [Boards.of([setup.board(" ".join(board))])] if board else _read_file(file, setup)
    rules = setup.rules
    ranking = None if against is None else _ranking(against, setup, chunks)

    from bogglelab.adhoc.solutions import solve_all

    solutions = solve_all(setup.solver, chunks, paths=paths)
    if plain:
        output.print_blocks("\n".join(solution.words) for solution in solutions)
    elif as_json or jsonl:
        output.note(f"Rules: {rules}")
        records = (as_record(solution, paths, ranking) for solution in solutions)
        if as_json and board:
            output.print_json(next(records))
        else:
            output.print_records(records, lines=jsonl)
    else:
        output.print_blocks(_report(s, str(rules), paths, ranking) for s in solutions)


def as_record(
    solution: "Solution", paths: bool = False, ranking: "Ranking | None" = None
) -> dict[str, Any]:
    record: dict[str, Any] = {
        "board": str(solution.board),
        "word_count": solution.word_count,
        "score": solution.score,
        "words": solution.words,
    }
    if paths:
        record["paths"] = solution.paths
    if ranking:
        rank = ranking(solution.score)
        record |= {"percentile": rank.percent, "against": rank.as_json()}
    return record


def _read_file(file: object, setup: "Setup") -> list["Boards"]:
    """Read the whole file first, so that a bad last line is refused before any output."""
    from bogglelab.reading.board_files import read_boards
    from bogglelab.settings.draft import InputFile
    from bogglelab.settings.values import about

    def read(path: Path, **shape: int | None) -> list["Boards"]:
        return list(read_boards(path, setup.alphabet, **shape))

    with about("--file"):
        path = None if file == "-" else InputFile.at(file, Path()).existing()
    if path and (path.is_file() or path.is_dir()):
        return setup.in_shape(partial(read, path))
    with tempfile.TemporaryDirectory() as folder:  # a pipe can be read only once
        copy = Path(folder, "boards")
        with copy.open("wb") as target, path.open("rb") if path else sys.stdin.buffer as pipe:
            shutil.copyfileobj(pipe, target)
        try:
            return setup.in_shape(partial(read, copy))
        except InputError as error:
            name = str(path or "standard input")
            raise InputError(str(error).replace(str(copy), name)) from None


def _ranking(run: str, setup: "Setup", chunks: list["Boards"]) -> "Ranking":
    """Rank scores among a run's boards, which must have the same shape and rules."""
    from bogglelab.analysis.percentiles import percentile
    from bogglelab.store.folder import RunFolder

    folder = RunFolder.open(run)
    entry = next(entry for entry in folder.entries if entry.name == setup.draft.name)
    theirs = folder.variant(entry)
    if setup.rules != theirs.rules:
        raise InputError(f"--against uses the run's rules ({theirs.rules}). Leave out the others.")
    for chunk in chunks:
        if chunk.shape != theirs.source.shape:
            raise InputError(
                f"A {chunk.shape} board has no percentile among the {theirs.source.shape} boards "
                f"of {folder}. To borrow only its rules, use --config."
            )
    return cache(partial(percentile, folder, variant=entry.name))


def _report(solution: "Solution", rules: str, paths: bool, ranking: "Ranking | None") -> str:
    if paths:
        rows = [(w, solution.points[w], _cells(solution.paths[w])) for w in solution.words]
        words = output.table(["word", "points", "path"], rows) if rows else ""
    else:
        words = _by_length(solution.words)
    total = f"{counted(solution.word_count, 'word')}, {counted(solution.score, 'point')}"
    ending = output.styled(total, bold=True) + output.harmless(f" ({rules})")
    if ranking:
        ending += f"\n{ranking(solution.score)}"
    return "\n\n".join(filter(None, [output.grid(solution.board), words, ending]))


def _by_length(words: Iterable[str]) -> str:
    groups = groupby(sorted(words, key=len), len)
    return "\n".join(output.flowed(group, f"{length:>2} letters  ") for length, group in groups)


def _cells(path: Iterable[tuple[int, int]]) -> str:
    return " ".join(f"r{row}c{col}" for row, col in path)


@with_overrides
def check(
    overrides: Overrides,
    board: BoardArgument,
    words: Annotated[list[str], typer.Argument(metavar="WORD...", help="In any case.")],
    as_json: JsonFlag = False,
    jsonl: JsonlFlag = False,
    config: ConfigOption = None,
    variant: VariantOption = None,
) -> None:
    """Say whether words count on a board, or why not.

    Exits with 1 if any does not.
    """
    from bogglelab.adhoc.setup import Setup
    from bogglelab.adhoc.solutions import judge

    output.one_format(json=as_json, jsonl=jsonl)
    setup = Setup.of(config, overrides, variant)
    parsed, rules = setup.board(board), setup.rules
    verdicts = [judge(parsed, word, rules) for word in words]
    if as_json or jsonl:
        output.print_records((verdict._asdict() for verdict in verdicts), lines=jsonl)
    else:
        rows = [
            (v.word, "yes", f"{counted(v.points, 'point')}: {_cells(v.path)}")
            if v.path
            else (v.word, "no", v.explanation(rules))
            for v in verdicts
        ]
        print(output.table([], rows), flush=True)
    output.note(f"Rules: {rules}")
    if not all(verdict.valid for verdict in verdicts):
        raise typer.Exit(1)
