"""Questions that go beyond a run. Each function imports its own method, since some are slow to."""

import logging
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal, Unpack

from bogglelab.config.keywords import (
    Amount,
    ConfigSource,
    Duration,
    FilePath,
    GameKeywords,
    GivenCondition,
    MetricKeywords,
    SearchKeywords,
    WordListSource,
)
from bogglelab.config.settings import Settings
from bogglelab.readers.dataframes import ArrowData
from bogglelab.values import flattened

if TYPE_CHECKING:
    import pandas as pd

    from bogglelab.explore.design.design import Design

# A mean's range, such as "150..220", "..5%" or (150, None).
MeanRange = str | tuple[float | None, float | None]


log = logging.getLogger(__name__)


def search(
    *,
    config: ConfigSource | None = None,
    objective: str = "score",
    top: int = 10,
    time_limit: Duration | None = None,
    steps: int | None = None,
    rollable: bool = False,
    require: str | Iterable[str] = (),
    forbid: WordListSource | None = None,
    keep: GivenCondition = (),
    no_repeat: int | None = None,
    avoid: FilePath | Iterable[object] | ArrowData | None = None,
    workers: int | None = None,
    out: FilePath | None = None,
    overwrite: bool = False,
    words: bool = False,
    variant: str | None = None,
    **settings: Unpack[SearchKeywords],
) -> "pd.DataFrame":
    """Look for the best boards, or for boards made to order. Ctrl-C returns those found so far.

    Args:
        config: A config file, a dict of the same form, or a run folder, to take settings from.
        objective: The metric to raise: a column, an expression, `NAME=EXPRESSION`, or the name of
            one of the config's.
        top: How many boards to return, up to 10,000.
        time_limit: When to stop, in seconds or as text such as "10m". With neither this nor
            `steps`, it stops after 10 s, or after 60 s with `keep`.
        steps: How many steps to take. With a `seed`, the result then repeats.
        rollable: Whether to allow only boards that the dice can show, or that the bag can fill.
        require: Words that every board must hold. They need not be in the word list.
        forbid: Word lists, or a set of words, of which no board may hold any.
        keep: A condition. The search then returns varied boards that meet it, rather than the best
            ones, and stops once it has `top` of them. A config's `output.keep` holds either way.
        no_repeat: With `keep`, no word of this many letters or more is on two of the boards.
        avoid: With `keep`, boards that count as chosen, such as last year's: a file, a table
            or any iterable.
        workers: How many threads to use. By default, there is one for each core.
        out: A folder in which to write the boards too, for `load` and `sql`.
        overwrite: Whether to replace an earlier search in `out`.
        words: Whether to add a column with each board's words.
        variant: Which variant of an experiment to take. By default, it is the first.
        settings: Keys of a config, such as `rows=3` or `seed=1`. They override `config`.

    Returns:
        The boards, best first, with a run's columns. It is empty if none meets the request.

    Example:
        >>> found = bogglelab.search(rows=3, cols=3, keep="word_count == 50", top=2, seed=1)
        >>> found["word_count"].tolist()
        [50, 50]
    """
    from bogglelab.explore.search.search import search_boards

    result = search_boards(
        Settings.from_keywords(config, variant, settings),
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
        words=words,
    )
    result.ending.raise_write_error()
    return result.to_frame()


def prove(
    *,
    config: ConfigSource | None = None,
    top: int | None = None,
    at_least: int | None = None,
    objective: Literal["score", "word_count"] = "score",
    cells: str | None = None,
    rollable: bool = False,
    dry_run: bool = False,
    out: FilePath | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    time_limit: Duration | None = None,
    part: str | None = None,
    scheduler: str | None = None,
    progress: bool = True,
    words: bool = False,
    variant: str | None = None,
    **settings: Unpack[SearchKeywords],
) -> "pd.DataFrame":
    """List every board that reaches a score, and prove that there are no others.

    Args:
        config: A config file, a dict of the same form, or a run folder, to take settings from.
        top: How many of the best boards to list, with any that tie. The default is 10.
        at_least: A score. Every board that reaches it is then listed, in place of the best few.
        objective: What a board is ranked by.
        cells: The tiles allowed in each cell, such as "pb aei/lr .". It sets the shape.
        rollable: Whether to allow only boards that the dice can show, or that the bag can fill.
        dry_run: Whether only to forecast the cost. The result is then one row, with the ends of the
            ranges of `cpu_seconds` and `bytes_per_worker`.
        out: A folder in which to keep the work, local or `s3://`. The same call then resumes, and
            `load` and `sql` open the boards.
        overwrite: Whether to delete the proof that is in `out`, and start over.
        workers: How many processes to use. By default, there is one for each core.
        time_limit: When to stop, in seconds or as text such as "8h".
        part: One share of a job array, such as "0/16". It needs `out`.
        scheduler: The address of a Dask cluster to use. It needs `out`.
        progress: Whether to show progress on standard error.
        words: Whether to add a column with each board's words.
        variant: Which variant of an experiment to take. By default, it is the first.
        settings: Keys of a config, such as `rows=3`. They override `config`.

    Returns:
        The boards, best first, with a run's columns. `attrs["proved"]` says whether they are all
        that reach `attrs["at_least"]`. If not, a warning says so too.

    Example:
        >>> best = bogglelab.prove(cells="aeo rst/aeo rst", top=1, workers=1, progress=False)
        >>> best["board"].tolist(), best.attrs["proved"]
        (['AS/ET', 'AT/ES'], True)
    """
    import pandas as pd

    from bogglelab.explore.prove.proof_forecast import ProofForecast
    from bogglelab.explore.prove.prove import prove_boards
    from bogglelab.runner.run_options import RunOptions

    options = RunOptions.parse(
        workers=workers,
        overwrite=overwrite,
        progress=progress,
        time_limit=time_limit,
        part=part,
        scheduler=scheduler,
    )
    result = prove_boards(
        Settings.from_keywords(config, variant, settings),
        options,
        top=top,
        at_least=at_least,
        objective=objective,
        cells=cells,
        rollable=rollable,
        out=out,
        words=words,
        dry_run=dry_run,
    )
    if isinstance(result, ProofForecast):
        return pd.DataFrame([result.to_json()])
    if not result.proved:
        log.warning("Nothing is proved yet: %d%% is searched.", 100 * result.share_done)
    return result.to_frame()


def odds(
    *words: str | Iterable[str],
    all: bool = False,
    precision: float | str = "2%",
    out: FilePath | None = None,
    workers: int | None = None,
    config: ConfigSource | None = None,
    variant: str | None = None,
    **settings: Unpack[GameKeywords],
) -> "pd.DataFrame":
    """Estimate how likely a board is to hold each word, however rare. Ctrl-C returns those done.

    Args:
        words: The words, one by one or as any iterable. They need not be in the word list.
        all: Whether to take every word that the rules allow, instead of `words`.
        precision: The half-width of each interval, as a share of its estimate.
        out: A `.parquet` or `.csv` file in which to write the table too.
        workers: How many threads to use. By default, there is one for each core.
        config: A config file, a dict of the same form, or a run folder, to take settings from.
        variant: Which variant of an experiment to take. By default, it is the first.
        settings: Keys of a config, such as `dice="big"` or `seed=1`. They override `config`.

    Returns:
        A row for each word, with `probability`, `probability_low` and `probability_high`. `settled`
        says whether the precision was met. An impossible word has exactly 0, and a `reason`.

    Example:
        >>> table = bogglelab.odds("quartz", "kayak", seed=1)
        >>> table["probability"].round(4).tolist(), table["reason"][1]
        ([0.0003, 0.0], 'no roll shows K + K')
    """
    from bogglelab.explore.odds.odds import find_odds

    result = find_odds(
        Settings.from_keywords(config, variant, settings),
        flattened(words) if words else None,
        every_word=all,
        precision=precision,
        out=out,
        workers=workers,
    )
    result.ending.raise_write_error()
    return result.to_frame()


def rarity(
    condition: GivenCondition,
    *,
    precision: float | str = "20%",
    time_limit: Duration | None = None,
    workers: int | None = None,
    config: ConfigSource | None = None,
    variant: str | None = None,
    **settings: Unpack[MetricKeywords],
) -> "pd.DataFrame":
    """Estimate how likely a board is to meet a condition. Ctrl-C returns the estimate so far.

    Args:
        condition: A condition as `keep` takes it, such as "score >= 2500".
        precision: The half-width of the interval, as a share of the estimate.
        time_limit: When to stop, in seconds or as text such as "10m". By default it goes on until
            the estimate is settled or hopeless.
        workers: How many threads to use. By default, there is one for each core.
        config: A config file, a dict of the same form, or a run folder, to take settings from.
        variant: Which variant of an experiment to take. By default, it is the first.
        settings: Keys of a config, such as `dice="big"` or `seed=1`. They override `config`.

    Returns:
        Rows of `value`, `probability`, `probability_low` and `probability_high`, of which the last
        is the answer. A single `>=`, `>`, `<=` or `<` gives the whole curve on the way; any other
        condition gives one row, with no `value`. `attrs["settled"]` says if the precision was met.
        Where no such board was found, `probability` is NaN, and `probability_high` is a bound.

    Example:
        >>> curve = bogglelab.rarity("score >= 1000", seed=1)
        >>> int(curve["value"].iloc[-1]), round(float(curve["probability"].iloc[-1]), 4)
        (1000, 0.0003)
    """
    from bogglelab.explore.rarity.rarity import find_rarity

    chosen = Settings.from_keywords(config, variant, settings)
    return find_rarity(
        chosen, condition, precision=precision, time_limit=time_limit, workers=workers
    ).to_frame()


def faces(
    metric: str = "score",
    *,
    boards: Amount = "2M",
    workers: int | None = None,
    config: ConfigSource | None = None,
    variant: str | None = None,
    **settings: Unpack[MetricKeywords],
) -> "pd.DataFrame":
    """Measure what each face of each die is worth to a metric. Ctrl-C returns the figures so far.

    Args:
        metric: A column, an expression, `NAME=EXPRESSION`, or the name of one of the config's.
        boards: How many boards to solve.
        workers: How many threads to use. By default, there is one for each core.
        config: A config file, a dict of the same form, or a run folder, to take settings from.
        variant: Which variant of an experiment to take. By default, it is the first.
        settings: Keys of a config, such as `dice="big"` or `seed=1`. They override `config`.

    Returns:
        A row for each `die` and `face`, highest first. `difference` is the metric's mean over the
        `boards` where the face shows, less its mean overall, with its 95% interval in
        `difference_low` and `difference_high`. For weights or a bag there is a row for each tile,
        with no `die`, and `difference` is the effect of putting that tile in one cell of a board.

    Example:
        >>> table = bogglelab.faces("word_count", boards=50_000, seed=1)
        >>> table[table["die"] == "AFFKPS"].nlargest(1, "difference")["face"].item()
        'S'
    """
    from bogglelab.explore.faces.face_values import measure_faces

    chosen = Settings.from_keywords(config, variant, settings)
    return measure_faces(chosen, metric, boards=boards, workers=workers).to_frame()


def design(
    *,
    minimize: str | None = None,
    maximize: str | None = None,
    changes: int | Literal["all"] = 4,
    hold: str | Iterable[str] | Mapping[str, MeanRange] = (),
    every_letter: bool = False,
    time_limit: Duration | None = None,
    out: FilePath | None = None,
    workers: int | None = None,
    config: ConfigSource | None = None,
    variant: str | None = None,
    **settings: Unpack[MetricKeywords],
) -> "Design":
    """Change the dice, weights or bag to improve a metric's mean. Ctrl-C returns the best so far.

    Args:
        minimize: The metric whose mean to lower, in any form that `faces` takes.
        maximize: The metric whose mean to raise, instead.
        changes: The most faces, tiles of a bag, or hundredths of the weight to change, or "all"
            for no limit.
        hold: Other metrics whose means must stay in range, such as "score: 150..220".
        every_letter: Whether every letter of the source must stay.
        time_limit: When to stop, in seconds or as text such as "10m". By default it goes on until
            no change clearly helps.
        out: A file to write: a whole config if its name ends in `.toml`, and otherwise the dice.
        workers: How many threads to use. By default, there is one for each core.
        config: A config file, a dict of the same form, or a run folder, to take settings from.
        variant: Which variant of an experiment to take. By default, it is the first.
        settings: Keys of a config, such as `dice="big"` or `seed=1`. They override `config`.

    Returns:
        An object with the new `dice`, `letters` or `bag`, the `changes`, and the `holds`. Its
        `before` and `after` each have the `mean` and `ci95` of a million fresh boards. `score` and
        `left_out`, the share of boards where the metric has no value, each have a `before` and an
        `after` too. `vanished` lists the tiles that are gone, and `timed_out` says if time ran out.

    Example:
        >>> dice = ["AE", "TX", "ES", "RZ"]
        >>> found = bogglelab.design(maximize="score", changes=1, dice=dice, seed=1)
        >>> len(found.changes), found.after.mean > found.before.mean
        (1, True)
    """
    from bogglelab.explore.design.design import design_source

    result = design_source(
        Settings.from_keywords(config, variant, settings),
        minimize=minimize,
        maximize=maximize,
        changes=changes,
        hold=hold,
        every_letter=every_letter,
        time_limit=time_limit,
        out=out,
        workers=workers,
    )
    result.ending.raise_write_error()
    return result
