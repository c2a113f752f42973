"""The commands that answer questions about a run: summary, compare, report and sql."""

from typing import Annotated

import typer

from bogglelab.cli.options import RunArgument, option, switch, with_formats
from bogglelab.cli.output import NO, Format, note, print_csv, print_json, show
from bogglelab.messages import escape_control_characters

MetricOption = Annotated[
    list[str] | None,
    option(
        "METRIC",
        'Add a share or a mean: "word_count < 30", or dud="word_count < 30". Repeatable.',
        "--metric",
    ),
]
BaselineOption = Annotated[
    str | None, option("NAME", "The variant or run to compare with. Default: the first.")
]


@with_formats("csv")
def summary(
    form: Format,
    run: RunArgument,
    at_least: Annotated[
        str | None, option("N", "Add the share of boards that score N or more.")
    ] = None,
    metric: MetricOption = None,
    by: Annotated[
        str | None, option("COLUMN", "Give each value of a column its own figures.")
    ] = None,
    percentiles: Annotated[
        bool,
        switch("--percentiles", "Read the rows for the percentiles of metrics and weighted tags."),
    ] = False,
) -> None:
    """Show exact statistics of every finished board."""
    from bogglelab.analysis.summary import summarise
    from bogglelab.render.statistics import summary_text

    result = summarise(run, at_least, metric, by=by, percentiles=percentiles)
    show(result, form, lambda: summary_text(result))


@with_formats("csv")
def compare(
    form: Format,
    runs: Annotated[
        list[str], typer.Argument(metavar="RUN [RUN]...", help="An experiment, or several runs.")
    ],
    baseline: BaselineOption = None,
    metric: MetricOption = None,
    fail_if_worse: Annotated[
        bool,
        switch("--fail-if-worse", "Exit with 1 if a metric that has `better` is clearly worse."),
    ] = False,
) -> None:
    """Compare each variant or run with a baseline.

    Variants that share a seed are compared in pairs, board by board.
    """
    from bogglelab.analysis.compare import compare_runs
    from bogglelab.render.statistics import comparison_text, gate_text

    result = compare_runs(runs, baseline, metric, is_gate=fail_if_worse)
    show(result, form, lambda: comparison_text(result))
    if fail_if_worse:
        note(gate_text(result))
        if result.regressions:
            raise typer.Exit(NO)


@with_formats()
def report(
    form: Format,
    run: RunArgument,
    out: Annotated[
        str | None, option("FILE", "Where to write it. Default: RUN/report.html.")
    ] = None,
    title: Annotated[str | None, option("TEXT", "The page's title.")] = None,
    baseline: BaselineOption = None,
    metric: MetricOption = None,
) -> None:
    """Write one HTML page that works offline."""
    from bogglelab.html_report.page import write_report

    written = write_report(run, out, title, baseline, metric)
    if form == "json":
        print_json({"report": written})
    else:
        print(escape_control_characters(written))


@with_formats("jsonl", "csv")
def sql(
    form: Format,
    run: RunArgument,
    query: Annotated[str, typer.Argument(metavar="QUERY", help="In DuckDB's dialect.")],
) -> None:
    """Query the tables `boards` and `words` with DuckDB.

    A run with `keep` has `kept` in place of `boards`.

    \b
    For example:
      bogglelab sql outputs/dice "SELECT board, score FROM boards ORDER BY score DESC LIMIT 5"
    """
    from bogglelab.analysis.sql import open_query
    from bogglelab.cli import result_sets

    with open_query(run, query) as result:
        if form == "csv":
            print_csv(result.names, result.rows)
        elif form == "text":
            result_sets.print_table(result)
        else:
            result_sets.print_objects(result, lines=form == "jsonl")
