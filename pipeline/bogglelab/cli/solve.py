"""`solve` and `check`."""

import os
import shlex
import shutil
import stat
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO

import typer

from bogglelab.cli import output
from bogglelab.cli.options import (
    BoardArgument,
    ConfigOption,
    Overrides,
    VariantOption,
    with_overrides,
)
from bogglelab.cli.output import CsvFlag, JsonFlag, JsonlFlag
from bogglelab.errors import InputError
from bogglelab.messages import counted

if TYPE_CHECKING:
    from bogglelab.analysis.percentiles import Percentile
    from bogglelab.config.resolved_config import ResolvedConfig
    from bogglelab.game.board import Boards
    from bogglelab.game.rules import Rules
    from bogglelab.solver.solution import Solution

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
    hints: Annotated[
        bool, typer.Option("--hints", help="Show how many words start at each cell, and use it.")
    ] = False,
    plain: Annotated[bool, typer.Option("--plain", help="Print only words, one a line.")] = False,
    against: Annotated[
        str | None, typer.Option(metavar="RUN", help="Use a run's rules, and add the percentile.")
    ] = None,
    as_json: JsonFlag = False,
    jsonl: JsonlFlag = False,
    as_csv: CsvFlag = False,
    config: ConfigOption = None,
    variant: VariantOption = None,
) -> None:
    """Find a board's words and score."""
    from bogglelab.config.resolved_config import ResolvedConfig
    from bogglelab.game.board import Boards

    output.one_format(json=as_json, jsonl=jsonl, plain=plain, csv=as_csv)
    output.one_format(plain=plain, csv=as_csv, paths=paths)
    output.one_format(plain=plain, csv=as_csv, hints=hints)
    output.one_format(against=against is not None, config=config is not None)
    if bool(board) == (file is not None):
        raise InputError("Give either a board, such as CATS/QuIEN/ROLP/MUGE, or --file.")
    setup = ResolvedConfig.of(config if against is None else against, overrides, variant)
    chunks = [Boards.of([setup.bare_board(" ".join(board))])] if board else _read_file(file, setup)
    chunks = setup.with_bonuses(chunks, deal=False)
    rules = setup.rules
    ranking = None if against is None else _ranking(against, setup, chunks)

    from bogglelab.boards.solve import words_on

    solutions = map(setup.solver.solve, chain.from_iterable(chunks))
    if as_json or jsonl or as_csv:
        output.note(f"Rules: {rules}")
    if plain:
        output.print_blocks(map("\n".join, words_on(setup.solver, chunks)))
    elif as_csv:
        _print_csv(setup, chunks, ranking)
    elif as_json and board:
        output.print_json(as_record(next(solutions), paths, ranking))
    elif as_json or jsonl:
        output.print_records((as_record(s, paths, ranking) for s in solutions), lines=jsonl)
    else:
        output.print_blocks(_report(s, rules, paths, hints, ranking) for s in solutions)


def as_record(
    solution: "Solution", paths: bool = False, ranking: "Ranking | None" = None
) -> dict[str, Any]:
    from bogglelab.solver.limits import TooManyPathsError

    record = output.board_record(solution.board)
    for name in ("word_count", "score", "words", "points", "best_word", "best_points"):
        record[name] = getattr(solution, name)
    for name, tagged in solution.tags.items():
        record |= {f"{name}_count": len(tagged), f"{name}_score": sum(tagged.values())}
    if solution.tags:
        record["tags"] = {name: list(tagged) for name, tagged in solution.tags.items()}
    try:
        hints = {_cells([cell]): hint._asdict() for cell, hint in solution.cell_words.items()}
        record |= {"cells_used": solution.cells_used, "cell_words": hints}
    except TooManyPathsError as error:  # hints follow every path, and the words need only one each
        output.note(f"cells_used and cell_words are null. {error}")
        record |= {"cells_used": None, "cell_words": None}
    if paths:
        record["paths"] = solution.paths
    if ranking:
        rank = ranking(solution.score)
        record |= {"percentile": rank.percent, "against": rank.as_json()}
    return record


def _print_csv(setup: "ResolvedConfig", chunks: list["Boards"], ranking: "Ranking | None") -> None:
    import numpy as np

    from bogglelab.boards.solve import in_batches
    from bogglelab.results.scored_batch import ScoredBatch

    columns = setup.columns(bonuses=any(c.bonuses is not None for c in chunks), words=True)
    solver = setup.solver_for(columns)

    def rows() -> Iterator[tuple[object, ...]]:
        done = 0
        for boards in in_batches(chunks):
            ids, scores = (
                np.arange(done, done := done + len(boards)),
                solver.score(boards, words=True),
            )
            table = ScoredBatch(ids, boards, scores, setup.rules).table(columns)
            for row, score in zip(output.csv_rows(table), scores.score.tolist(), strict=True):
                yield (*row, ranking(score).percent) if ranking else row

    output.print_csv([c.name for c in columns] + ["percentile"] * bool(ranking), rows())


def _read_file(file: object, setup: "ResolvedConfig") -> list["Boards"]:
    """Read the whole file first, so that a bad last line is refused before any output."""
    from bogglelab.config.draft import InputFile
    from bogglelab.config.source_keys import COLUMN, board_columns
    from bogglelab.config.word_keys import ENCODING
    from bogglelab.errors import error_context
    from bogglelab.readers.board_files import read_boards

    def read(path: Path, **options: Any) -> list["Boards"]:
        options |= {"column": setup.draft[COLUMN], "encoding": setup.draft[ENCODING]}
        return list(
            read_boards(path, setup.alphabet, bonuses=board_columns(setup.draft).bonuses, **options)
        )

    setup.refuse_log_keys()
    with error_context("--file"):
        path = None if file == "-" else InputFile.at(file, Path()).existing()
    if path and (path.is_file() or path.is_dir()):
        return setup.in_shape(partial(read, path))
    with tempfile.TemporaryDirectory() as folder:  # a pipe can be read only once
        copy, name = Path(folder, "boards"), str(path or "standard input")
        with copy.open("wb") as target, path.open("rb") if path else sys.stdin.buffer as pipe:
            if _is_endless(pipe):
                raise InputError(f"{name} is a device, not a file of boards.")
            shutil.copyfileobj(pipe, target)
        try:
            return setup.in_shape(partial(read, copy))
        except InputError as error:
            raise InputError(str(error).replace(str(copy), name)) from None


def _is_endless(pipe: BinaryIO) -> bool:
    """Whether it is a device such as /dev/zero. A terminal is not: its user ends it."""
    with suppress(OSError):
        return stat.S_ISCHR(os.fstat(pipe.fileno()).st_mode) and not pipe.isatty()
    return False


def _ranking(run: str, setup: "ResolvedConfig", chunks: list["Boards"]) -> "Ranking":
    """Rank scores among a run's boards, which must have the same shape and rules."""
    from bogglelab.analysis.percentiles import percentile
    from bogglelab.store.folder import RunFolder

    folder = RunFolder.open(run)
    entry = next(entry for entry in folder.entries if entry.name == setup.draft.name)
    theirs = folder.variant(entry)
    if setup.rules != theirs.rules:
        raise InputError(f"--against uses the run's rules ({theirs.rules}). Leave out the others.")
    for chunk in chunks:
        if (chunk.bonuses is not None) != theirs.source.has_bonuses:
            have = "have bonuses. Give --bonuses" if chunk.bonuses is None else "have no bonuses"
            raise InputError(
                f"The boards of {folder} {have}. To borrow only its rules, use --config."
            )
        if chunk.shape != theirs.source.shape:
            raise InputError(
                f"A {chunk.shape} board has no percentile among the {theirs.source.shape} boards "
                f"of {folder}. To borrow only its rules, use --config."
            )
    can_point = theirs.source.is_random

    @cache
    def rank(score: int) -> "Percentile":
        nonlocal can_point
        found = percentile(folder, score, entry.name)
        if can_point and not found.at_least:
            can_point, named = False, ["--variant", entry.name] if entry.name else []
            command = shlex.join(["rarity", f"score >= {score}", "--config", run, *named])
            output.note(
                f"No board of the run scores as much. For how rare that is: bogglelab {command}"
            )
        return found

    return rank


def _report(
    solution: "Solution", rules: "Rules", paths: bool, hints: bool, ranking: "Ranking | None"
) -> str:
    from bogglelab.render.grids import text_rows

    board, is_hex = solution.board, rules.topology(solution.board.shape).is_hex
    blocks = [output.grid(board, is_hex)]
    if hints:
        cells = [f"{hint.starts}/{hint.uses}" for hint in solution.cell_words.values()]
        title = "Words that start at each cell / that use it:"
        blocks.append("\n".join([title, *text_rows(board.shape, cells, is_hex=is_hex)]))
    if paths:
        rows = [(w, solution.points[w], _cells(solution.paths[w])) for w in solution.words]
        blocks.append(output.text_table(["word", "points", "path"], rows) if rows else "")
    else:
        blocks.append(_by_length(solution.words))
    for name, tagged in solution.tags.items():
        blocks.append(f"{name}: {_totals(tagged)}\n{output.wrap_words(tagged, '  ')}".rstrip())
    ending = [
        output.styled(_totals(solution.points), bold=True)
        + output.escape_control_characters(f" ({rules})")
    ]
    if rules.letter_values and solution.best_word:
        ending.append(
            f"The best is {solution.best_word}, for {counted(solution.best_points, 'point')}."
        )
    if ranking:
        ending.append(str(ranking(solution.score)))
    return "\n\n".join(filter(None, [*blocks, "\n".join(ending)]))


def _totals(points: dict[str, int]) -> str:
    return f"{counted(len(points), 'word')}, {counted(sum(points.values()), 'point')}"


def _by_length(words: Iterable[str]) -> str:
    groups = groupby(sorted(words, key=len), len)
    return "\n".join(output.wrap_words(group, f"{length:>2} letters  ") for length, group in groups)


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
    from bogglelab.boards.solve import judge
    from bogglelab.config.resolved_config import ResolvedConfig

    output.one_format(json=as_json, jsonl=jsonl)
    setup = ResolvedConfig.of(config, overrides, variant)
    parsed, rules = setup.board(board), setup.rules
    verdicts = [judge(parsed, word, rules) for word in words]
    if as_json or jsonl:
        output.print_records((verdict.record(rules) for verdict in verdicts), lines=jsonl)
    else:
        rows = [
            (v.word, "yes", f"{counted(v.points, 'point')}: {_cells(v.path)}{v.tag_text}")
            if v.path
            else (v.word, "no", v.explanation(rules) + v.tag_text)
            for v in verdicts
        ]
        print(output.text_table([], rows), flush=True)
    output.note(f"Rules: {rules}")
    if not all(verdict.valid for verdict in verdicts):
        raise typer.Exit(1)
