"""The commands that make and look after a run: run, status and verify."""

from typing import Annotated

import typer

from bogglelab.cli.answers import RunArgument
from bogglelab.cli.options import Overrides, parse_duration, with_overrides
from bogglelab.cli.output import JsonFlag, escape_control_characters, note, print_json

NO, OUT_OF_TIME = 1, 3

_STOPPED = "Stopped at the time limit"
_HOW_TO_RESUME = "What is finished is safe. To resume, run the same command again"


@with_overrides
def run(
    config: Annotated[str, typer.Argument(metavar="CONFIG", help="See `bogglelab init`.")],
    overrides: Overrides,
    out: Annotated[
        str | None, typer.Option(metavar="DIR", help="The run folder, local or s3://…")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="Processes to use; else one for each core.")
    ] = None,
    count: Annotated[
        str | None, typer.Option(metavar="N", help="Boards per variant, such as 10M.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Time a sample, and estimate time and disk.")
    ] = False,
    time_limit: Annotated[
        str | None, typer.Option(metavar="TIME", help="Stop after, say, 8h, with exit code 3.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Delete the run in the folder, and start over.")
    ] = False,
    part: Annotated[
        str | None, typer.Option(metavar="I/N", help="Do share I, from 0, of a job array of N.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Use a Dask cluster: tcp://HOST:8786.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Solve a config's boards into a run folder.

    Running it again finishes what is missing. A higher count or a new swept value extends the run.
    """
    from bogglelab.config.run_config import load_run_config
    from bogglelab.render import run_reports
    from bogglelab.runner.dispatch import OutOfTimeError
    from bogglelab.runner.forecast import forecast
    from bogglelab.runner.job import Job
    from bogglelab.runner.run_options import Part, RunOptions
    from bogglelab.store.status import Status

    options = RunOptions(
        workers=workers,
        overwrite=overwrite,
        time_limit=None if time_limit is None else parse_duration(time_limit),
        part=None if part is None else Part.parse(part),
        scheduler=scheduler,
    )
    given = {"output.dir": out, "boards.count": count}
    settings = load_run_config(
        config, overrides | {k: v for k, v in given.items() if v is not None}
    )
    how_to_resume = _HOW_TO_RESUME + (", without --overwrite." if overwrite else ".")
    try:
        if dry_run:
            expected = forecast(settings, options)
            _show(expected.to_json() if as_json else run_reports.forecast_text(expected))
            return
        result = Job(settings, options).run()
    except KeyboardInterrupt:
        note("Interrupted." if dry_run else f"Interrupted. {how_to_resume}")
        raise
    except OutOfTimeError:  # while solving a sample, or in an outage: there is nothing to show
        note(_STOPPED + (", before a sample was solved." if dry_run else f". {how_to_resume}"))
        raise typer.Exit(OUT_OF_TIME) from None
    if result.is_out_of_time:
        note(f"{_STOPPED}. {how_to_resume}")
    _show(Status.of(result.folder).to_json() if as_json else run_reports.closing_text(result))
    if result.is_out_of_time:
        raise typer.Exit(OUT_OF_TIME)


def status(
    run: RunArgument,
    require_complete: Annotated[
        bool, typer.Option("--require-complete", help="Exit with 1 unless the run is complete.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show a run's progress, rate and time left."""
    from bogglelab.render.run_reports import status_text
    from bogglelab.store.folder import RunFolder
    from bogglelab.store.status import Status

    folder = RunFolder.open(run)
    found = Status.of(folder)
    _show(found.to_json() if as_json else status_text(folder, found))
    if require_complete and found.state != "complete":
        raise typer.Exit(NO)


def verify(
    run: RunArgument,
    repair: Annotated[
        bool, typer.Option("--repair", help="Set damaged files aside for the next run to refill.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Check a run's checksums and gaps, and solve a sample again with the other solver."""
    from bogglelab.render.run_reports import audit_text
    from bogglelab.runner.verify import audit
    from bogglelab.store.locations import storage_at

    found = audit(storage_at(run))
    if repair and found.faults:
        found.repair()
    _show(found.to_json() if as_json else audit_text(found))
    if found.faults and not repair:
        raise typer.Exit(NO)


def _show(result: object) -> None:
    if isinstance(result, str):
        print(escape_control_characters(result))
    else:
        print_json(result)


def register(app: typer.Typer) -> None:
    for command in (run, status, verify):
        app.command()(command)
