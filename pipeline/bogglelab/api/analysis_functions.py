"""Questions about a run."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from bogglelab.analysis.compare import compare_runs
from bogglelab.analysis.histograms import make_histogram
from bogglelab.analysis.load import Filters, load_rows
from bogglelab.analysis.run_variants import RunOrFrame
from bogglelab.analysis.summary import summarise
from bogglelab.analysis.word_probabilities import word_probabilities
from bogglelab.config.keywords import FilePath
from bogglelab.errors import RunError
from bogglelab.render.statistics import gate_text
from bogglelab.results.metrics import GivenMetrics


def load(
    run: FilePath,
    *,
    columns: Sequence[str] | None = None,
    filters: Filters | None = None,
    limit: int | None = None,
) -> pd.DataFrame:
    """Load the rows of a run, or of a search's folder.

    It warns if the run is unfinished or kept only some rows, and refuses rows that would not fit
    in memory.

    Args:
        run: A run folder, local or `s3://`.
        columns: The columns to load, and any of the config's metrics. By default, it is every
            stored column.
        filters: Which rows to load, as `pandas.read_parquet` takes it. It may name metrics too.
        limit: The most rows to take from each variant, after filtering.

    Returns:
        The rows, by variant and then by `board_id`. The settings are in `attrs`.

    Example:
        >>> rows = bogglelab.load("outputs/pilot", filters=[("score", ">=", 500)], limit=3)
        >>> len(rows), bool(rows["score"].min() >= 500)
        (6, True)
    """
    return load_rows(run, columns=columns, filters=filters, limit=limit)


def load_words(run: FilePath, *, variant: str | None = None) -> pd.DataFrame:
    """List every word that the rules allow, with how often it turned up.

    Args:
        run: A run folder, local or `s3://`.
        variant: The name of one variant. By default, all are listed.

    Returns:
        A row for each word and variant. `boards` of the `boards_total` finished boards hold the
        word, and its `probability` has a 95% interval in `probability_low` and `probability_high`.

    Example:
        >>> words = bogglelab.load_words("outputs/pilot", variant="dice=new").set_index("word")
        >>> bool(words.loc["TEA", "probability"] > words.loc["QUARTZ", "probability"])
        True
    """
    return word_probabilities(run, variant=variant)


def summary(
    run: RunOrFrame,
    *,
    at_least: int | None = None,
    metrics: GivenMetrics = None,
    by: str | None = None,
    percentiles: bool = False,
) -> pd.DataFrame:
    """Compute exact statistics of every finished board.

    Args:
        run: A run folder, or a pandas, Polars or Arrow table with a run's columns.
        at_least: A score. It adds `at_least_share`, the share of boards that reach it.
        metrics: Metrics to add to the config's: a dict like `[metrics]`, or one or more texts that
            are each an expression, `NAME=EXPRESSION` or the name of one of the config's.
        by: A column, such as a log's `day`. Each of its values then gets a row in each variant.
        percentiles: Whether to read the rows for the percentiles of metrics and weighted tags.

    Returns:
        A row for each variant. Each estimate `X` has its 95% interval in `X_low` and `X_high`.

    Example:
        >>> table = bogglelab.summary("outputs/pilot", metrics={"dud": "word_count < 30"})
        >>> table["dice"].tolist(), table["boards"].tolist()
        (['classic', 'new'], [10000, 10000])
        >>> bool((table["dud_low"] < table["dud"]).all())
        True
    """
    rows = summarise(run, at_least, metrics, by=by, percentiles=percentiles).rows()
    frame = pd.DataFrame(rows)
    if by and rows and frame[by].dtype == float:  # as an empty cell makes even long integers
        values = [row.get(by) for row in rows]
        if any(isinstance(value, int) for value in values):
            frame[by] = pd.array(values)
    return frame


def histogram(run: RunOrFrame, column: str = "score", *, bins: int | None = None) -> pd.DataFrame:
    """Count the boards that have each value of a column or a metric, over every finished board.

    Args:
        run: A run folder, or a pandas, Polars or Arrow table with a run's columns.
        column: Any numeric column, a metric's name, or an expression.
        bins: How many equal bins to count in. By default, whole numbers are counted one by one, and
            other numbers in 50 bins.

    Returns:
        A row for each variant and value that some board has, with the count in `boards`. For a bin,
        the value is its middle, and it runs from `bin_start` up to `bin_end`.

    Example:
        >>> int(bogglelab.histogram("outputs/pilot", "word_count")["boards"].sum())
        20000
        >>> len(bogglelab.histogram("outputs/pilot", "score / word_count", bins=10))
        20
    """
    return make_histogram(run, column, bins)


def compare(
    *runs: RunOrFrame,
    baseline: str | None = None,
    metrics: GivenMetrics = None,
    fail_if_worse: bool = False,
) -> pd.DataFrame:
    """Compare each variant or run with a baseline, on the score, the word count and any metrics.

    Args:
        runs: One experiment, or several run folders or tables of rows.
        baseline: The name of the variant or run to compare with. By default, it is the first.
        metrics: Metrics to add to the configs', as `summary` takes them.
        fail_if_worse: Whether to raise a `RuntimeError`, which names what got worse, if a variant
            is clearly worse than the baseline on any metric that has `better`.

    Returns:
        A row for each variant and metric. `difference` is the variant's mean less the baseline's,
        with its 95% interval in `difference_low` and `difference_high`. `paired` says whether the
        boards were matched one by one, as they are where the seed or the boards are the same. If
        any metric has `better`, `worse` says whether the variant is clearly worse on it.

    Example:
        >>> table = bogglelab.compare("outputs/pilot", metrics="dud=word_count < 30")
        >>> table["metric"].tolist(), bool(table["paired"].all())
        (['score', 'word_count', 'dud'], True)
    """
    result = compare_runs(runs, baseline, metrics, is_gate=fail_if_worse)
    if fail_if_worse and result.regressions:
        raise RunError(gate_text(result))
    return pd.DataFrame(result.rows())


def sql(run: FilePath, query: str) -> pd.DataFrame:
    """Query the tables `boards` and `words` of a run. This needs the extra `sql`.

    A run with `keep` has the table `kept` in place of `boards`.

    Args:
        run: A run folder, local or `s3://`, or a search's folder.
        query: SQL in DuckDB's dialect. It streams over the rows, so only its result has to fit in
            memory.

    Returns:
        The result of the query.

    Example:
        >>> bogglelab.sql("outputs/pilot", "SELECT count(*) AS n FROM boards")["n"].tolist()
        [20000]
    """
    from bogglelab.analysis.sql import query_frame  # which imports fsspec

    return query_frame(run, query)


def report(
    run: FilePath,
    out: FilePath | None = None,
    *,
    title: str | None = None,
    baseline: str | None = None,
    metrics: GivenMetrics = None,
) -> Path | str:
    """Write one HTML page about a run. The page has no scripts, and works offline.

    Args:
        run: A run folder, local or `s3://`.
        out: The file to write. By default, it is `report.html` in the run folder.
        title: The page's title. By default, it says what the run varies.
        baseline: The name of the variant to compare with. By default, it is the first.
        metrics: Metrics to add to the config's, as `summary` takes them. The page leads with them.

    Returns:
        Where the page went: a `Path`, or a `str` for one in S3.

    Example:
        >>> bogglelab.report("outputs/pilot", "pilot.html", title="Old or new dice?").name
        'pilot.html'
    """
    from bogglelab.html_report.page import write_report  # which imports Matplotlib

    written = write_report(run, out, title, baseline, metrics)
    return written if "://" in written else Path(written).expanduser()
