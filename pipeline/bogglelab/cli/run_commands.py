"""The commands that make and look after a run: run, status and verify."""

from typing import TYPE_CHECKING, Annotated

import typer

from bogglelab.cli.options import (
    JobTimeLimitOption,
    PartOption,
    RunArgument,
    SchedulerOption,
    WorkersOption,
    option,
    switch,
    with_formats,
    with_settings,
)
from bogglelab.cli.output import NO, OUT_OF_TIME, Format, note, resuming_advice, show
from bogglelab.messages import escape_control_characters

if TYPE_CHECKING:
    from bogglelab.config.settings import Settings

_STOPPED = "Stopped at the time limit"


@with_settings(takes_config=False)
@with_formats()
def run(
    settings: "Settings",
    form: Format,
    config_or_run: Annotated[
        str,
        typer.Argument(
            metavar="CONFIG", help="See `bogglelab init`. Or a run folder, to finish it."
        ),
    ],
    out: Annotated[str | None, option("DIR", "The run folder, local or s3://…")] = None,
    workers: WorkersOption = None,
    count: Annotated[str | None, option("N", "Boards per variant, such as 10M.")] = None,
    until_best: Annotated[
        list[str] | None,
        option("METRIC", "Stop variants that are clearly worse, until one is left."),
    ] = None,
    until_precise: Annotated[
        list[str] | None, option("METRIC=SHARE", "Stop each variant at a precision such as dud=1%.")
    ] = None,
    dry_run: Annotated[
        bool, switch("--dry-run", "Time a sample, and estimate time and disk.")
    ] = False,
    time_limit: JobTimeLimitOption = None,
    overwrite: Annotated[
        bool, switch("--overwrite", "Delete the run in the folder, and start over.")
    ] = False,
    part: PartOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Solve a config's boards into a run folder.

    Running it again finishes what is missing. A higher count or a new swept value extends the run.
    With --until-best or --until-precise, the count is the most that a variant may get.
    """
    from bogglelab.render.run_reports import closing_text, forecast_text
    from bogglelab.runner.dispatch import OutOfTimeError
    from bogglelab.runner.forecast import forecast_run
    from bogglelab.runner.job import run_boards
    from bogglelab.runner.run_options import RunOptions

    options = RunOptions.parse(
        workers=workers,
        overwrite=overwrite,
        progress=True,
        time_limit=time_limit,
        part=part,
        scheduler=scheduler,
    )
    settings = settings.for_config(config_or_run).with_values(
        {"output.dir": out, "boards.count": count}
    )
    settings = settings.until_answered(until_best, until_precise)
    how_to_resume = resuming_advice(overwrite=overwrite)
    try:
        if dry_run:
            forecast = forecast_run(settings, options)
            show(forecast, form, lambda: escape_control_characters(forecast_text(forecast)))
            return
        result = run_boards(settings, options)
    except KeyboardInterrupt:
        note("Interrupted." if dry_run else f"Interrupted. {how_to_resume}")
        raise
    except OutOfTimeError:  # while solving a sample, or in an outage: there is nothing to show
        note(_STOPPED + (", before a sample was solved." if dry_run else f". {how_to_resume}"))
        raise typer.Exit(OUT_OF_TIME) from None
    if result.is_out_of_time:
        note(f"{_STOPPED}. {how_to_resume}")
    show(result, form, lambda: escape_control_characters(closing_text(result)))
    if result.is_out_of_time or result.is_undecided:
        raise typer.Exit(OUT_OF_TIME)


@with_formats()
def status(
    form: Format,
    run: RunArgument,
    require_complete: Annotated[
        bool, switch("--require-complete", "Exit with 1 unless the run is complete.")
    ] = False,
) -> None:
    """Show a run's or a proof's progress, rate and time left."""
    from bogglelab.render.run_reports import status_text
    from bogglelab.store.proof_folder import run_or_proof_status

    result = run_or_proof_status(run)
    show(result, form, lambda: escape_control_characters(status_text(result)))
    if require_complete and result.state != "complete":
        raise typer.Exit(NO)


@with_formats()
def verify(
    form: Format,
    run: RunArgument,
    repair: Annotated[
        bool, switch("--repair", "Set damaged files aside for the next run to refill.")
    ] = False,
) -> None:
    """Check a run's checksums and gaps, and solve a sample again with the other solver."""
    from bogglelab.render.run_reports import verification_text
    from bogglelab.runner.verify import verify_run

    result = verify_run(run, repair=repair)
    show(result, form, lambda: escape_control_characters(verification_text(result)))
    if result.faults and not repair:
        raise typer.Exit(NO)
