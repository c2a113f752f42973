"""The commands that answer questions about a run: summary, compare, report and sql."""

import re
from typing import Annotated, Any

import typer

from bogglelab.cli.output import (
    CsvFlag,
    JsonFlag,
    JsonlFlag,
    escape_control_characters,
    one_format,
    print_csv,
    print_json,
)
from bogglelab.errors import InputError

RunArgument = Annotated[str, typer.Argument(metavar="RUN", help="A run folder, or s3://…")]
MetricOption = Annotated[
    list[str] | None,
    typer.Option(
        "--metric",
        metavar="NAME=EXPRESSION",
        help='Add a share or a mean, such as dud="word_count < 30". Repeatable.',
    ),
]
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
    metric: MetricOption = None,
    as_csv: CsvFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Show exact statistics of every finished board."""
    from bogglelab.analysis.run_variants import open_run, variants_of
    from bogglelab.analysis.summary import measured, summary_json, summary_row
    from bogglelab.errors import error_context
    from bogglelab.render.statistics import summary_text
    from bogglelab.values import MAX_INT64, whole_number

    one_format(csv=as_csv, json=as_json)
    with error_context("--at-least"):
        score = None if at_least is None else whole_number(at_least, 0, MAX_INT64)
    outcomes = variants_of(open_run(run))
    metrics = measured(outcomes, _metrics(metric))
    if as_json:
        print_json([summary_json(outcome, score, metrics) for outcome in outcomes])
    elif as_csv:
        _print_rows([summary_row(outcome, score, metrics) for outcome in outcomes])
    else:
        print(summary_text(outcomes, score, metrics))


def compare(
    runs: Annotated[
        list[str], typer.Argument(metavar="RUN [RUN]...", help="An experiment, or several runs.")
    ],
    baseline: BaselineOption = None,
    metric: MetricOption = None,
    as_csv: CsvFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Compare each variant or run with a baseline.

    Variants that share a seed are compared in pairs, board by board.
    """
    from bogglelab.analysis.compare import compare_runs, comparison_rows
    from bogglelab.render.statistics import comparison_text

    one_format(csv=as_csv, json=as_json)
    comparisons = compare_runs(runs, baseline, _metrics(metric))
    if as_json:
        print_json([record for comparison in comparisons for record in comparison.records()])
    elif as_csv:
        _print_rows(comparison_rows(comparisons))
    else:
        print(comparison_text(comparisons))


def report(
    run: RunArgument,
    out: Annotated[
        str | None, typer.Option(metavar="FILE", help="Where to write it; else RUN/report.html.")
    ] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The page's title.")] = None,
    baseline: BaselineOption = None,
    metric: MetricOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Write one HTML page that works offline."""
    from bogglelab.html_report.page import write_report

    written = write_report(run, out, title, baseline, _metrics(metric))
    if as_json:
        print_json({"report": written})
    else:
        print(escape_control_characters(written))


def sql(
    run: RunArgument,
    query: Annotated[str, typer.Argument(metavar="QUERY", help="In DuckDB's dialect.")],
    as_csv: CsvFlag = False,
    as_json: JsonFlag = False,
    as_jsonl: JsonlFlag = False,
) -> None:
    """Query the tables `boards` and `words` with DuckDB.

    \b
    For example:
      bogglelab sql outputs/dice "SELECT board, score FROM boards ORDER BY score DESC LIMIT 5"
    """
    from bogglelab.analysis import sql
    from bogglelab.cli import result_sets

    one_format(csv=as_csv, json=as_json, jsonl=as_jsonl)
    with sql.result_of(run, query) as result:
        if as_json or as_jsonl:
            result_sets.print_objects(result, lines=as_jsonl)
        elif as_csv:
            result_sets.print_as_csv(result)
        else:
            result_sets.print_table(result)


def register(app: typer.Typer) -> None:
    for command in (summary, compare, report, sql):
        app.command()(command)


def _metrics(options: list[str] | None) -> dict[str, str]:
    metrics = {}
    for option in options or []:
        if not (found := re.fullmatch(r"\s*([^=<>!]+?)\s*=(?!=)(.*)", option, re.DOTALL)):
            raise InputError(
                f'--metric {option}: give it a name, as in --metric dud="word_count < 30".'
            )
        if found[1] in metrics:
            raise InputError(f"--metric {found[1]} is given twice. Rename one.")
        metrics[found[1]] = found[2]
    return metrics


def _print_rows(rows: list[dict[str, Any]]) -> None:
    from bogglelab.cli.result_sets import csv_cell

    print_csv(rows[0], (map(csv_cell, row.values()) for row in rows))
