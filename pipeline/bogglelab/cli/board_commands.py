"""The commands for boards at hand: solve, check, roll, arrangements and dice."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from bogglelab.cli.options import (
    BoardArgument,
    option,
    refuse_together,
    switch,
    with_formats,
    with_settings,
)
from bogglelab.cli.output import Format, note, show, show_lines
from bogglelab.errors import InputError

if TYPE_CHECKING:
    from bogglelab.config.settings import Settings


@with_settings()
@with_formats("jsonl", "plain", "csv")
def solve(
    settings: "Settings",
    form: Format,
    board: Annotated[
        list[str] | None,
        typer.Argument(metavar="BOARD", help="Such as CATS/QuIEN/ROLP/MUGE, or its rows."),
    ] = None,
    file: Annotated[
        str | None, option("F", "Solve a file's boards; - reads standard input.")
    ] = None,
    paths: Annotated[bool, switch("--paths", "Show each word's cells.")] = False,
    hints: Annotated[
        bool, switch("--hints", "Show how many words start at each cell, and use it.")
    ] = False,
    against: Annotated[
        str | None, option("RUN", "Use a run's rules, and add the percentile.")
    ] = None,
) -> None:
    """Find a board's words and score."""
    from bogglelab.boards.solve import solve_boards
    from bogglelab.render.board_answers import solutions_text

    refuse_together(plain=form == "plain", csv=form == "csv", paths=paths)
    refuse_together(plain=form == "plain", csv=form == "csv", hints=hints)
    if bool(board) == (file is not None):
        raise InputError("Give either a board, such as CATS/QuIEN/ROLP/MUGE, or --file.")
    result = solve_boards(
        settings, " ".join(board or []), file=file, against=against, with_paths=paths
    )
    if form == "plain":
        show(result, form, lambda: map("\n".join, result.word_lists()))
        return
    if form != "text":
        note(f"Rules: {result.config.rules}")
    show(result, form, lambda: solutions_text(result, hints=hints))


@with_settings()
@with_formats("jsonl", "csv")
def check(
    settings: "Settings",
    form: Format,
    board: Annotated[
        str | None, typer.Argument(metavar="BOARD", help="Such as CATS/QuIEN/ROLP/MUGE.")
    ] = None,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="WORD...", help="In any case.")
    ] = None,
    file: Annotated[
        str | None, option("F", "Check a table with the columns board and word instead.")
    ] = None,
) -> None:
    """Say whether words count on a board, or why not.

    Exits with 1 if any does not.
    """
    from bogglelab.boards.check import check_words
    from bogglelab.render.board_answers import verdicts_text

    if file is not None and board is None:
        _check_file(settings, form, file)
        return
    if file is not None or not words:
        raise InputError(
            "Give either a board and words, as in CATS/QuIEN/ROLP/MUGE cat, or --file."
        )
    result = check_words(settings, board, words)
    show(result, form, lambda: verdicts_text(result))
    note(f"Rules: {result.rules}")
    if not all(verdict.valid for verdict in result.verdicts):
        raise typer.Exit(1)


def _check_file(settings: "Settings", form: Format, file: str) -> None:
    from bogglelab.boards.check_table import check_file
    from bogglelab.render.terminal import records_table

    result = check_file(settings, file)
    show(result, form, lambda: records_table(list(result.rows())))
    note(f"Rules: {result.rules}")
    if any(result.reasons):
        raise typer.Exit(1)


@with_settings()
@with_formats("jsonl", "plain", "csv")
def roll(
    settings: "Settings",
    form: Format,
    count: Annotated[str | None, option("N", "How many. Default: 1.")] = None,
    start: Annotated[str, option("N", "The first board_id.")] = "0",
) -> None:
    """Show random boards.

    Board n is board n of a run with the same dice and seed.
    """
    from bogglelab.boards.roll import roll_boards
    from bogglelab.render.grids import text_grid

    result = roll_boards(settings, count, start, fewest=1)
    if form == "plain":
        if result.config.random_source.has_bonuses:
            note("These are only the tiles. --json, --jsonl and --csv add the bonuses.")
        show_lines(result, form, lambda: map(str, result.boards()))
    else:
        show(
            result,
            form,
            lambda: map(partial(text_grid, is_hex=result.config.is_hex), result.boards()),
        )


@with_settings(["rows", "cols"])
@with_formats("jsonl", "csv")
def arrangements(
    settings: "Settings",
    form: Format,
    board: BoardArgument,
    min_length: Annotated[str | None, option("N", "The fewest tiles. Default: 3.")] = None,
    max_length: Annotated[str | None, option("N", "The most tiles. Required.")] = None,
    distinct: Annotated[bool, switch("--distinct", "Drop repeats.")] = False,
    totals: Annotated[bool, switch("--totals", "Only count, by formula.")] = False,
) -> None:
    """List or count the orderings of a board's tiles."""
    from bogglelab.boards.arrangements import arrange_tiles
    from bogglelab.render.terminal import records_table

    lengths = {"rules.min_length": min_length, "rules.max_length": max_length}
    result = arrange_tiles(settings.with_values(lengths), board, distinct=distinct)
    if totals:
        counts = result.totals()
        show(counts, form, lambda: records_table(counts.rows()))
    else:
        show_lines(result, form, lambda: result)


@with_settings(["dictionary", "min_length", "max_length", "dice", "rows", "cols"])
@with_formats("jsonl", "csv")
def dice(
    settings: "Settings",
    form: Format,
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="A preset or a file of dice.")
    ] = None,
    can_roll: Annotated[
        str | None, option("BOARD", "Exit with 1 if the dice cannot show it.")
    ] = None,
    words: Annotated[bool, switch("--words", "List the words that the dice can spell.")] = False,
) -> None:
    """List the dice presets, or examine one set."""
    from bogglelab.boards import dice_sets
    from bogglelab.render.board_answers import presets_text, rollability_text

    match dice_sets.examine_dice(settings, name, can_roll=can_roll, words=words):
        case dice_sets.DicePresets() as presets:
            show(presets, form, lambda: presets_text(presets))
        case dice_sets.DiceSet() as found:
            if form == "text":  # in a note, so that the output is a file of dice to edit
                title = found.edition.title if found.edition else found.name
                note(f"{title}: {len(found.dice):,} dice")
            show_lines(found, form, lambda: found.dice)
        case dice_sets.SpellableWords() as spelled:
            show_lines(spelled, form, lambda: spelled.words)
        case dice_sets.Rollability() as answer:
            show(answer, form, lambda: rollability_text(answer))
            if answer.reason:
                raise typer.Exit(1)
