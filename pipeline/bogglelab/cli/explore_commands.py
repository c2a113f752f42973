"""The commands that go beyond a run: search, odds, rarity, faces and design."""

from typing import TYPE_CHECKING, Annotated

import typer

from bogglelab.cli.options import WorkersOption, option, switch, with_formats, with_settings
from bogglelab.cli.output import Format, show

if TYPE_CHECKING:
    from bogglelab.config.settings import Settings

PrecisionOption = Annotated[
    str, option("SHARE", "The interval's half-width, as a share of the estimate.")
]
TimeLimitOption = Annotated[
    str | None, option("TIME", "Such as 30s or 10m. Default: until it is done.")
]


@with_settings()
@with_formats("jsonl", "csv")
def search(
    settings: "Settings",
    form: Format,
    objective: Annotated[
        str, option("METRIC", "What to raise: a column, or any metric.")
    ] = "score",
    top: Annotated[str, option("N", "How many boards to return.")] = "10",
    time_limit: Annotated[
        str | None, option("TIME", "Such as 30s or 10m. Default: 10s, or 60s with --keep.")
    ] = None,
    steps: Annotated[
        str | None, option("N", "Stop after N steps. With --seed, the result then repeats.")
    ] = None,
    rollable: Annotated[bool, switch("--rollable", "Only boards that the dice can show.")] = False,
    require: Annotated[
        list[str] | None, option("WORD", "Only boards that hold this word. Repeatable.")
    ] = None,
    forbid: Annotated[
        list[str] | None, option("FILE", "Only boards that hold none of these words.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        option(
            "CONDITION",
            "Return varied boards that meet it, rather than the best ones: 'score > 99', or "
            "a range such as word_count=60..120. Repeatable.",
        ),
    ] = None,
    no_repeat: Annotated[
        str | None, option("N", "With --keep: no word of N or more letters is on two boards.")
    ] = None,
    avoid: Annotated[
        str | None, option("FILE", "With --keep: these boards count as chosen already.")
    ] = None,
    workers: WorkersOption = None,
    out: Annotated[str | None, option("DIR", "Also write the boards as Parquet.")] = None,
    overwrite: Annotated[
        bool, switch("--overwrite", "Replace an earlier search in --out.")
    ] = False,
    words: Annotated[bool, switch("--words", "List each board's words, in --out too.")] = False,
) -> None:
    """Look for the best boards, or for boards made to order."""
    from bogglelab.explore.search.search import search_boards
    from bogglelab.render.explore_answers import search_text

    result = search_boards(
        settings,
        objective=objective,
        top=top,
        time_limit=time_limit,
        steps=steps,
        rollable=rollable,
        require=require,
        forbid=forbid,
        keep=keep,
        no_repeat=no_repeat,
        avoid=avoid,
        workers=workers,
        out=out,
        overwrite=overwrite,
        words=words or form == "csv",
    )
    show(result, form, lambda: search_text(result))
    result.ending.raise_any()
    if not result.boards:
        raise typer.Exit(1)


@with_settings()
@with_formats("csv")
def odds(
    settings: "Settings",
    form: Format,
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="WORD...", help="The words. They need not be in the word list."),
    ] = None,
    every: Annotated[bool, switch("--all", "Every word that the rules allow.")] = False,
    precision: PrecisionOption = "2%",
    out: Annotated[str | None, option("FILE", "Write them as .parquet or .csv.")] = None,
    workers: WorkersOption = None,
) -> None:
    """Work out how likely a board is to hold a word, however rare."""
    from bogglelab.explore.odds.odds import find_odds
    from bogglelab.render.explore_answers import odds_text

    result = find_odds(
        settings, words or None, every_word=every, precision=precision, out=out, workers=workers
    )
    show(result, form, lambda: [] if every and result.is_saved else odds_text(result))
    result.ending.raise_any()


@with_settings()
@with_formats("csv")
def rarity(
    settings: "Settings",
    form: Format,
    condition: Annotated[
        str,
        typer.Argument(metavar="CONDITION", help='Such as "score >= 2500" or "word_count == 0".'),
    ],
    precision: PrecisionOption = "20%",
    time_limit: TimeLimitOption = None,
    workers: WorkersOption = None,
) -> None:
    """Work out how rare a score or any other condition is, far beyond what a run can see."""
    from bogglelab.explore.rarity.rarity import find_rarity
    from bogglelab.render.explore_answers import rarity_text

    result = find_rarity(
        settings, condition, precision=precision, time_limit=time_limit, workers=workers
    )
    show(result, form, lambda: rarity_text(result))
    result.ending.raise_any()


@with_settings()
@with_formats("csv")
def faces(
    settings: "Settings",
    form: Format,
    metric: Annotated[str, option("METRIC", 'Such as "word_count < 30".', "--metric")] = "score",
    boards: Annotated[str, option("N", "How many boards to solve.")] = "2M",
    plot: Annotated[str | None, option("FILE", "Also draw them, as .png, .svg or .pdf.")] = None,
    workers: WorkersOption = None,
) -> None:
    """Measure what each face of each die is worth to a metric."""
    from bogglelab.explore.faces.face_values import measure_faces
    from bogglelab.render.explore_answers import faces_text

    draw = None
    if plot is not None:
        from bogglelab.plot.dice_faces import faces_image  # which imports Matplotlib

        draw = faces_image
    result = measure_faces(settings, metric, boards=boards, workers=workers, plot=plot, draw=draw)
    show(result, form, lambda: faces_text(result))
    result.ending.raise_any()


@with_settings()
@with_formats("csv")
def design(
    settings: "Settings",
    form: Format,
    minimize: Annotated[str | None, option("METRIC", 'Such as "word_count < 30".')] = None,
    maximize: Annotated[str | None, option("METRIC", "Such as score.")] = None,
    changes: Annotated[
        str,
        option("N|all", "At most so many faces, tiles of a bag, or hundredths of weight."),
    ] = "4",
    hold: Annotated[
        list[str] | None,
        option("METRIC:RANGE", 'Keep a mean in range: "score: 150..220". Repeatable.'),
    ] = None,
    every_letter: Annotated[bool, switch("--every-letter", "No letter may vanish.")] = False,
    time_limit: TimeLimitOption = None,
    out: Annotated[
        str | None, option("FILE", "Write a config (.toml), or else a file of dice.")
    ] = None,
    workers: WorkersOption = None,
) -> None:
    """Change the dice, weights or bag to make a metric's mean best."""
    from bogglelab.explore.design.design import design_source
    from bogglelab.render.explore_answers import design_text

    result = design_source(
        settings,
        minimize=minimize,
        maximize=maximize,
        changes=changes,
        hold=hold,
        every_letter=every_letter,
        time_limit=time_limit,
        out=out,
        workers=workers,
    )
    show(result, form, lambda: design_text(result))
    result.ending.raise_any()
    if not all(held.met for held in result.holds):
        raise typer.Exit(1)
