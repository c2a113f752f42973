"""What `run`, `status` and `verify` say to people."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from bogglelab.messages import command_line, counted, duration, rate, size
from bogglelab.progress import Progress, board_progress
from bogglelab.store.claim import SET_ASIDE
from bogglelab.store.folder import RunFolder
from bogglelab.store.manifest import ManifestEntry
from bogglelab.store.proof_folder import ProofStatus
from bogglelab.store.status import Status

if TYPE_CHECKING:
    from bogglelab.runner.forecast import Forecast
    from bogglelab.runner.job import RunResult
    from bogglelab.runner.verify import Verification

_MOST_VARIANTS = 12
_MOST_FAULTS = 40
_LONGEST_BOARD = 80
_NOTABLE_START_SECONDS = 2


def closing_text(result: "RunResult") -> str:
    """Say what a start of `run` solved, and give each variant's first figures."""
    folder, lines = result.folder, []
    if result.boards:
        pace = duration(result.seconds)
        if result.seconds:  # a small run can end within one tick of Windows's clock
            pace += f", {rate(result.boards / result.seconds)}"
        lines.append(f"Solved {counted(result.boards, 'board')} in {pace}.")
        if result.seconds_starting >= _NOTABLE_START_SECONDS:
            lines[0] += f" Starting took {duration(result.seconds_starting)} before that."
    else:
        lines.append("Solved no boards." if result.is_out_of_time else "Nothing was left to solve.")
    if not folder.has_every_shard:
        so_far = board_progress(folder.boards_done, folder.manifest.boards)
        lines.append(f"{folder} has {so_far}.")
    started = [entry for entry in folder.entries if folder.finished(entry)]
    for entry in started[:_MOST_VARIANTS]:
        lines += ["", str(entry), *_headline(folder, entry)]
    if started:
        lines += [*_and_more(started, _MOST_VARIANTS, "variant"), "", *_how_to_load(folder)]
    if result.has_stopping_rule:  # last, where a terminal leaves it in view
        lines += ["", race_text(folder)]
    return "\n".join(lines)


def _headline(folder: RunFolder, entry: ManifestEntry) -> list[str]:
    from bogglelab.analysis.run_variants import variants_of
    from bogglelab.render.figures import brief, plus_minus
    from bogglelab.render.names import coverage

    data = variants_of(folder)[entry.index]
    score, words = (plus_minus(data.mean(column)) for column in ("score", "word_count"))
    best = data.tally.best[0]
    shown = best.board + (f" with bonuses {best.bonuses}" if best.bonuses else "")
    if len(best.board) > _LONGEST_BOARD:
        shown = f"board {best.board_id:,}"
    metrics = folder.manifest.metrics.values()
    tallied = [m for m in metrics if (sums := data.tallied_moments(m)) and sums.count]
    return [
        f"  mean of {coverage(data)}: {score} points, {words} words",
        *(f"  {m.name}: {brief(data.mean(m), is_share=m.is_share)}" for m in tallied),
        f"  best: {shown}, {counted(best.score, 'point')}, {counted(best.word_count, 'word')}",
    ]


def _how_to_load(folder: RunFolder) -> list[str]:
    output = folder.manifest.output
    rows = json.dumps(folder.storage.shown(output.folder), ensure_ascii=False)
    return [
        f"See more with: {command_line('bogglelab', 'summary', str(folder))}",
        f"Load the {_rows_of(folder)} with: pandas.read_parquet({rows})",
    ]


def _rows_of(folder: RunFolder) -> str:
    if not folder.manifest.output.keep:
        return "rows"
    shards = folder.finished_shards
    return counted(sum(r.rows for r in folder.storage.map(folder.receipt, shards)), "kept row")


def race_text(folder: RunFolder) -> str:
    """Say what a run with a stopping rule has found: its answer, or what is still open."""
    from bogglelab.analysis.looks import shortfall
    from bogglelab.analysis.run_variants import variants_of
    from bogglelab.render.figures import value_and_interval

    race = folder.manifest.race
    assert race is not None
    metric, variants = race.rule.metric, variants_of(folder)

    def with_figure(index: int) -> str:
        data = variants[index]
        sums = data.tallied_moments(metric)  # saying this must not set off a pass over the rows
        name = data.name or metric.name
        if sums is None or not data.boards:
            return name
        if lack := shortfall(race.rule, sums):
            return f"{name}, which {lack}"
        value, interval = value_and_interval(data.mean(metric), is_share=metric.is_share)
        return f"{name} at {value} ({interval})" if interval else f"{name} at {value}"

    def listed(indexes: Sequence[int]) -> str:
        shown = [with_figure(index) for index in indexes[:_MOST_VARIANTS]]
        return "\n  ".join(["", *shown, *_and_more(indexes, _MOST_VARIANTS, "variant")])

    if race.rule.precision is None:
        if race.is_decided:
            return f"Decided: the best on {metric.name} is {with_figure(race.contenders[0])}."
        still_open = f"these cannot yet be told apart as the best on {metric.name}"
    else:
        within = f"within {100 * race.rule.precision:g}% of its mean"
        if race.is_decided:
            return f"Decided: {metric.name} is known to {within}.{listed(range(len(variants)))}"
        still_open = f"{metric.name} is not yet known to {within}"
    if race.is_over:
        advice = "To go on, raise the count and run the same command."
        return f"Undecided when the count ran out: {still_open}.{listed(race.contenders)}\n{advice}"
    return f"Undecided so far: {still_open}.{listed(race.contenders)}"


def forecast_text(forecast: "Forecast") -> str:
    """Say what a dry run expects in time and disk."""
    (manifest, shards, _), seconds = forecast.work, forecast.seconds
    boards = sum(shard.boards for shard in shards)
    lines = [f"{e}: {counted(e.count, 'board')}" for e in manifest.entries]
    if not shards:
        return "\n".join([*lines, f"{forecast.folder} has these boards already."])
    to_solve = "To solve, at most" if forecast.is_ceiling else "To solve"
    free = "" if forecast.free is None else f", of {size(forecast.free)} free"
    return "\n".join(
        [
            *lines,
            "",
            f"{to_solve}: {counted(boards, 'board')} into {forecast.folder}, "
            f"in {counted(len(shards), 'file')}",
            f"Time: about {duration(seconds)} on "
            f"{counted(forecast.workers, 'worker')}, at "
            f"{rate(boards / seconds)}",
            f"Disk: about {size(forecast.bytes)}{free}",
        ]
    )


def status_text(status: Status | ProofStatus) -> str:
    """Say how far a run has got, what is damaged, and who is at work on it."""
    if isinstance(status, ProofStatus):
        return _proof_status_text(status)
    folder = status.folder
    so_far = board_progress(status.boards_done, status.boards_total, status.boards_per_second or 0)
    lines = [f"{folder} is {status.state}: {so_far}"]
    for entry in folder.entries[:_MOST_VARIANTS]:
        line = f"  {entry}"
        if folder.manifest.is_experiment:
            line += f": {board_progress(folder.boards_of(entry), entry.count)}"
        if folder.manifest.is_stopped_early(entry):
            line += ", stopped early"
        lines.append(line)
    lines += _and_more(folder.entries, _MOST_VARIANTS, "variant")
    shown = status.damage[:_MOST_FAULTS]
    lines += [f"{folder.storage.shown(error.name)} {error.fault}." for error in shown]
    lines += _and_more(status.damage, _MOST_FAULTS, "damaged file")
    if folder.manifest.race:
        lines.append(race_text(folder))
    lines += [f"At work: {process}" for process in status.processes]
    if status.state == "stopped":
        lines.append(f"To finish it: {_finishing_command(folder)}")
    return "\n".join(lines)


def _proof_status_text(status: ProofStatus) -> str:
    so_far = Progress("", status.done, status.total, per_second=status.per_second)
    cpu = duration(status.cpu_seconds)
    lines = [
        f"{status.folder} is a proof, and is {status.state}: {so_far}, after {cpu} of CPU time"
    ]
    lines += [f"{name} is damaged." for name in status.damaged[:_MOST_FAULTS]]
    lines += _and_more(status.damaged, _MOST_FAULTS, "damaged file")
    if status.state == "stopped":
        lines.append("To finish it, run the same `bogglelab prove` command again.")
    return "\n".join(lines)


def verification_text(result: "Verification") -> str:
    """List the faults that `verify` found, and say what to do next."""
    folder, faults = result.folder, result.faults
    lines = [f"{folder.storage.shown(f.file)} {f.problem}" for f in faults[:_MOST_FAULTS]]
    lines += _and_more(faults, _MOST_FAULTS, "fault")
    lines.append(
        f"Checked {counted(result.shards_checked, 'shard')}, and solved "
        f"{counted(result.boards_solved_again, 'board')} again: "
        f"{counted(len(faults), 'fault') if faults else 'all is sound'}."
    )
    if result.repaired:
        aside = folder.storage.shown(SET_ASIDE)
        lines.append(f"Any damaged file is now in {aside}. Run the config again to refill the run.")
    elif faults:
        lines.append("Verify with --repair, and then run the config again.")
    elif not folder.is_finished:
        so_far = board_progress(folder.boards_done, folder.manifest.boards)
        lines.append(f"The run is unfinished: it has {so_far}.")
    return "\n".join(lines)


def _finishing_command(folder: RunFolder) -> str:
    return command_line("bogglelab", "run", str(folder))


def _and_more(items: Sequence[object], shown: int, noun: str) -> list[str]:
    return [f"… and {counted(len(items) - shown, f'more {noun}')}"] if len(items) > shown else []
