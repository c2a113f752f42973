"""Making a run, and looking after it."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Unpack

from bogglelab.config.keywords import ConfigSource, Duration, FilePath, RunKeywords
from bogglelab.config.settings import Settings
from bogglelab.config.source_keys import InMemory
from bogglelab.errors import InputError, error_context
from bogglelab.readers.dataframes import ArrowData
from bogglelab.render.notebook import RunPath, RunUrl
from bogglelab.render.run_reports import race_text
from bogglelab.runner.job import run_boards
from bogglelab.runner.run_options import RunOptions
from bogglelab.runner.verify import Verification, verify_run
from bogglelab.store.status import Status, run_status

log = logging.getLogger(__name__)


def run(
    config: ConfigSource,
    *,
    boards: Iterable[object] | ArrowData | None = None,
    out: FilePath | None = None,
    workers: int | None = None,
    time_limit: Duration | None = None,
    until_best: str | None = None,
    until_precise: str | Mapping[str, float | str] | None = None,
    overwrite: bool = False,
    progress: bool = True,
    **settings: Unpack[RunKeywords],
) -> Path | str:
    """Solve the boards of a config into a run folder, or those that the folder still lacks.

    Args:
        config: A TOML file, a dict of the same form, or a run folder to finish or extend from its
            own stored settings.
        boards: Your own boards, in place of the config's source: a DataFrame, a Series, an Arrow
            table or any iterable.
        out: The run folder, local or `s3://`. A dict needs it; a file has a default.
        workers: How many processes to use. By default, there is one for each core.
        time_limit: When to stop, in seconds or as text such as "8h". A warning says if work is
            left, and the same call resumes it.
        until_best: A metric that has `better`. Variants that are clearly worse on it stop, and the
            run ends when one is left. `status(run).until` has the answer.
        until_precise: A metric and a share, as in "dud=1%". Each variant stops once the metric's
            mean is known to within that share of itself. With either of these two, the count is the
            most that a variant may get, and a warning says if it runs out first.
        overwrite: Whether to delete the run that is in the folder, and start over.
        progress: Whether to show progress on standard error.
        settings: Keys of the config to override, such as `count=` or `dice=`.

    Returns:
        The run folder: a `Path`, or a `str` for one in S3. A notebook shows it as a table.

    Example:
        >>> folder = bogglelab.run({}, out="outputs/small", count=500, seed=1, progress=False)
        >>> len(bogglelab.load(bogglelab.run(folder, count=800, progress=False)))
        800
    """
    options = RunOptions.parse(
        workers=workers, overwrite=overwrite, progress=progress, time_limit=time_limit
    )
    if boards is not None and "file" in settings:
        raise InputError("boards= and file= both give the boards. Choose one.")
    with error_context("boards"):
        given = {"output.dir": out, "boards.file": None if boards is None else InMemory(boards)}
    asked = Settings.from_keywords(config, None, settings).with_values(given)
    result = run_boards(asked.until_answered(until_best, until_precise), options)
    if result.is_out_of_time:
        log.warning(
            "Stopped at the time limit. To resume, call bogglelab.run(%r).", str(result.folder)
        )
    if result.is_undecided:
        log.warning("%s", race_text(result.folder))
    location = result.folder.storage.location
    return RunUrl(location) if "://" in location else RunPath(location)


def status(run: FilePath) -> Status:
    """Find out how far a run has got, without reading its rows.

    Args:
        run: A run folder, local or `s3://`.

    Returns:
        An object with `state` ("complete", "running" or "stopped"), `boards_done`, `boards_total`
        and the names of any `damaged` files. `boards_per_second` and `seconds_left` are None unless
        it is running. For a run with a stopping rule, `until` has `decided`, the `best` variant and
        the `contenders`.

    Example:
        >>> found = bogglelab.status("outputs/pilot")
        >>> found.state, found.boards_done
        ('complete', 20000)
    """
    return run_status(run)


def verify(run: FilePath, *, repair: bool = False) -> Verification:
    """Check a run's checksums and gaps, and solve a sample of its boards again.

    Args:
        run: A run folder, local or `s3://`.
        repair: Whether to move damaged files to `_damaged/`, for the next `run` to refill.

    Returns:
        An object with `sound`, `faults` (each with a `file` and a `problem`), `repaired`,
        `shards_checked`, `boards_solved_again`, `boards_done` and `boards_total`.

    Example:
        >>> bogglelab.verify("outputs/pilot").sound
        True
    """
    return verify_run(run, repair=repair)
