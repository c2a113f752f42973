"""The command `prove`."""

from typing import TYPE_CHECKING, Annotated

import typer

from bogglelab.cli.options import (
    JobTimeLimitOption,
    PartOption,
    SchedulerOption,
    WorkersOption,
    option,
    switch,
    with_formats,
    with_settings,
)
from bogglelab.cli.output import OUT_OF_TIME, Format, note, resuming_advice, show
from bogglelab.errors import InputError

if TYPE_CHECKING:
    from bogglelab.config.settings import Settings


@with_settings()
@with_formats("csv")
def prove(
    settings: "Settings",
    form: Format,
    top: Annotated[
        str | None, option("N", "List the N best, and any that tie. Default: 10.")
    ] = None,
    at_least: Annotated[str | None, option("N", "List every board that reaches N.")] = None,
    objective: Annotated[str, option("COLUMN", "score or word_count.")] = "score",
    cells: Annotated[
        str | None, option("ROWS", "The tiles allowed in each cell, such as 'pb aei/lr .'.")
    ] = None,
    rollable: Annotated[bool, switch("--rollable", "Only boards that the dice can show.")] = False,
    dry_run: Annotated[
        bool, switch("--dry-run", "Time a sample, and forecast time and memory.")
    ] = False,
    out: Annotated[str | None, option("DIR", "Keep the work here, to resume and to load.")] = None,
    overwrite: Annotated[
        bool, switch("--overwrite", "Delete the proof in --out, and start over.")
    ] = False,
    workers: WorkersOption = None,
    time_limit: JobTimeLimitOption = None,
    part: PartOption = None,
    scheduler: SchedulerOption = None,
    words: Annotated[bool, switch("--words", "List each board's words, in --out too.")] = False,
) -> None:
    """List every board that reaches a score, and prove that there are no others."""
    from bogglelab.explore.prove.proof_forecast import ProofForecast
    from bogglelab.explore.prove.prove import prove_boards
    from bogglelab.render.explore_answers import proof_forecast_text, proof_text
    from bogglelab.runner.dispatch import OutOfTimeError
    from bogglelab.runner.run_options import RunOptions

    if dry_run and form == "csv":
        raise InputError("--dry-run prints no table. Use --json in place of --csv.")
    options = RunOptions.parse(
        workers=workers,
        overwrite=overwrite,
        progress=True,
        time_limit=time_limit,
        part=part,
        scheduler=scheduler,
    )
    advice = "With --out, a proof can be resumed."
    if out is not None:
        advice = resuming_advice(overwrite=overwrite)
    try:
        result = prove_boards(
            settings,
            options,
            top=top,
            at_least=at_least,
            objective=objective,
            cells=cells,
            rollable=rollable,
            out=out,
            words=words or form == "csv",
            dry_run=dry_run,
        )
    except KeyboardInterrupt:
        note("Interrupted." if dry_run else f"Interrupted. {advice}")
        raise
    except OutOfTimeError:  # in an outage, so there is nothing to show
        note(f"Stopped at the time limit. {advice}")
        raise typer.Exit(OUT_OF_TIME) from None
    if isinstance(result, ProofForecast):
        show(result, form, lambda: proof_forecast_text(result))
        return
    show(result, form, lambda: proof_text(result))
    if result.is_out_of_time:
        note(f"Stopped at the time limit, so nothing is proved yet. {advice}")
        raise typer.Exit(OUT_OF_TIME)
    if not result.proved:
        note("This part is done, but nothing is proved until every part is.")
