"""The commands that answer questions about a run: summary, compare, report and sql."""

from typing import Annotated

import typer

from bogglelab.cli.output import JsonFlag, JsonlFlag, harmless, one_format, print_json

RunArgument = Annotated[str, typer.Argument(metavar="RUN", help="A run folder, or s3://…")]
BaselineOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The variant or run to compare with; else the first."),
]


def summary(
    run: RunArgument,
    at_least: Annotated[
        str | None,
        typer.Option(metavar="N", help="Add the share of boards that score N or more."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show exact statistics of every finished board."""
    from bogglelab.analysis.outcome import open_run, outcomes_of
    from bogglelab.analysis.summaries import summary_json
    from bogglelab.cli.findings import summary_text
    from bogglelab.settings.values import MAX_INT64, about, whole

    with about("--at-least"):
        score = None if at_least is None else whole(at_least, 0, MAX_INT64)
    outcomes = outcomes_of(open_run(run))
    if as_json:
        print_json([summary_json(outcome, score) for outcome in outcomes])
    else:
        print(summary_text(outcomes, score))


def compare(
    runs: Annotated[
        list[str], typer.Argument(metavar="RUN [RUN]...", help="An experiment, or several runs.")
    ],
    baseline: BaselineOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Compare each variant or run with a baseline.

    Variants that share a seed are compared in pairs, board by board.
    """
    from bogglelab.analysis.comparing import compare_runs
    from bogglelab.cli.findings import comparison_text

    comparisons = compare_runs(runs, baseline)
    if as_json:
        print_json([record for comparison in comparisons for record in comparison.records()])
    else:
        print(comparison_text(comparisons))


def report(
    run: RunArgument,
    out: Annotated[
        str | None, typer.Option(metavar="FILE", help="Where to write it; else RUN/report.html.")
    ] = None,
    baseline: BaselineOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Write one HTML page that works offline."""
    from bogglelab.reporting.page import write_report

    written = write_report(run, out, baseline=baseline)
    if as_json:
        print_json({"report": written})
    else:
        print(harmless(written))


def sql(
    run: RunArgument,
    query: Annotated[str, typer.Argument(metavar="QUERY", help="In DuckDB's dialect.")],
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV, with a header.")] = False,
    as_json: JsonFlag = False,
    as_jsonl: JsonlFlag = False,
) -> None:
    """Query the tables `boards` and `words` with DuckDB.

    \b
    For example:
      bogglelab sql outputs/dice "SELECT board, score FROM boards ORDER BY score DESC LIMIT 5"
    """
    from bogglelab.analysis import querying
    from bogglelab.cli import result_sets

    one_format(csv=as_csv, json=as_json, jsonl=as_jsonl)
    with querying.query(run, query) as result:
        if as_json or as_jsonl:
            result_sets.print_objects(result, lines=as_jsonl)
        elif as_csv:
            result_sets.print_csv(result)
        else:
            result_sets.print_table(result)


def register(app: typer.Typer) -> None:
    for command in (summary, compare, report, sql):
        app.command()(command)
