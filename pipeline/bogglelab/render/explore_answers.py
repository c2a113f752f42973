"""What `odds`, `rarity`, `faces`, `design`, `search` and `prove` say to people."""

import math
from typing import TYPE_CHECKING

from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.messages import counted, duration, escape_control_characters, mean_text, size
from bogglelab.render import figures
from bogglelab.render.grids import text_grid
from bogglelab.render.terminal import bold, records_table, text_table, wrap_words
from bogglelab.results.columns import optional_columns
from bogglelab.results.estimates import Estimate

if TYPE_CHECKING:  # each imports more than the others' commands need
    from bogglelab.explore.design.design import Design, HeldMean
    from bogglelab.explore.faces.face_values import FacesResult
    from bogglelab.explore.odds.odds import OddsResult
    from bogglelab.explore.prove.proof_forecast import ProofForecast
    from bogglelab.explore.prove.prove import ProofResult
    from bogglelab.explore.rarity.rarity import RarityResult
    from bogglelab.explore.search.search import FoundBoards

_POINTS_SHOWN = 12
_PROBABILITY_HEADERS = ["probability", "95% interval", "odds"]
_USUAL_COLUMNS = ("board", "bonuses", "score", "word_count", "longest_word")


def odds_text(result: "OddsResult") -> list[str]:
    """Give a line for each word."""
    rows = []
    for word, probability, reason, _ in result.words:
        cells = ["0%", "", f"impossible: {reason}"] if reason else _probability_cells(probability)
        rows.append([word, *cells])
    return [text_table(["word", *_PROBABILITY_HEADERS], rows), _settings(result.config)]


def rarity_text(result: "RarityResult") -> list[str]:
    """Give the answer, and a dozen points of the curve on the way to it."""
    target, (probability, interval, one_in) = result.target, _probability_cells(result.probability)
    answer = f"{target}: {probability}, or {one_in} (95% interval {interval}%)"
    if math.isnan(result.probability.value):
        answer = f"{target}: none found (95% upper bound {100 * result.probability.high:.2g}%)"
    blocks = [bold(answer if result.settled else f"{answer}, not settled")]
    reached = [point for point in result.curve if point.probability.value > 0]
    if reached and target.threshold:
        shown = reached[:: -(len(reached) // _POINTS_SHOWN + 1)][::-1]
        rows = ([f"{value:,.6g}", *_probability_cells(each)] for value, each in shown)
        heading = f"{target.threshold.expression} {'≥' if target.sign > 0 else '≤'}"
        blocks.append(text_table([heading, *_PROBABILITY_HEADERS], rows))
    return [*blocks, f"From {counted(result.boards_solved, 'board')}.", _settings(result.config)]


def faces_text(result: "FacesResult") -> list[str]:
    """Give a line for each face, the highest first."""
    is_share, has_dice = result.metric.is_share, bool(result.faces[0].die)
    where = "where a face shows" if has_dice else "with a tile put in one cell"
    title = (
        f"The mean of `{result.metric.expression}` {where}, less its mean of "
        f"{mean_text(result.mean, is_share=is_share)} over all {counted(result.boards, 'board')}:"
    )
    rows = []
    for die, face, difference, _ in result.faces:
        cells = figures.value_and_margin(difference, is_share=is_share, signed=True)
        rows.append([die, face, *cells] if has_dice else [face, *cells])
    names = ["die", "face"] if has_dice else ["tile"]
    table = text_table([*names, "difference", "95%"], rows)
    return [wrap_words(title.split()), table, _settings(result.config)]


def design_text(design: "Design") -> list[str]:
    """Give the means before and after, the changes and what they cost, and the whole new source."""
    measured: list[Design | HeldMean] = [design, *design.holds]
    means = {each.metric: ((each.before, each.after), each.is_share) for each in measured}
    means.setdefault("score", (design.score, False))
    rows = [
        [name, *(figures.plus_minus(mean, is_share=is_share) for mean in pair)]
        for name, (pair, is_share) in means.items()
    ]
    before, after = (mean_text(share.value, is_share=True) for share in design.left_out)
    left_out = f"{before} before, and {after} after"
    if not any(share.value for share in design.left_out):
        left_out = "none"
    facts = [
        f"Letters that vanish: {' '.join(design.vanished) or 'none'}.",
        f"Boards that the metric leaves out: {left_out}.",
        "Time ran out, so a longer search may do better."
        if design.timed_out
        else "Time did not run out.",
    ]
    amounts = design.letters or design.bag or {}
    return [
        text_table(["mean on fresh boards", "before", "after"], rows),
        records_table(design.rows()) if design.changes else "No changes.",
        "\n".join(facts),
        wrap_words(design.dice or [f"{tile}={amount:g}" for tile, amount in amounts.items()]),
        escape_control_characters(design.settings),
    ]


def search_text(result: "FoundBoards") -> list[str]:
    """Give the best board as a grid, and a table with the usual columns and any that were used."""
    if not result.boards:
        return []
    goal = result.goal
    added = [n for n in result.columns if n in (*goal.columns, *optional_columns(), "words")]
    names = [name for name in dict.fromkeys([*_USUAL_COLUMNS, *added]) if name in result.columns]
    table = text_table(names, ([row[name] for name in names] for row in result.rows()))
    grids = []
    if not goal.wants_variety:
        grids.append(text_grid(next(iter(result.boards)), is_hex=goal.topology.is_hex))
    return [*grids, table, escape_control_characters(str(goal))]


def proof_text(result: "ProofResult") -> list[str]:
    """Give the boards as a search does, and then say whether there can be any others."""
    count, reach = len(result.boards), f"a {result.goal.objective} of {result.at_least:,} or more"
    if not result.proved:
        percent = math.floor(100 * result.share_done)
        verdict = f"Not proved: {percent}% is searched, and other boards may have {reach}."
    elif count:
        these = "this board has" if count == 1 else f"these {count:,} boards have"
        verdict = f"Proved: only {these} {reach}, counting symmetric boards once."
    else:
        verdict = f"Proved: no board has {reach}."
    return [*(search_text(result) or [escape_control_characters(str(result.goal))]), verdict]


def proof_forecast_text(forecast: "ProofForecast") -> str:
    """Say what a dry run of a proof expects in time and memory."""
    (low, high), workers = forecast.cpu_seconds, forecast.workers
    lines = [
        escape_control_characters(str(forecast.goal)),
        "",
        f"To search: {counted(forecast.classes, 'class', 'classes')}, for a "
        f"{forecast.goal.objective} of {forecast.threshold:,} or more; {forecast.sampled:,} timed",
        f"CPU time: {duration(low)} to {duration(high)}",
        f"Time: {duration(low / workers)} to {duration(high / workers)} "
        f"on {counted(workers, 'worker')}",
        f"Memory: {' to '.join(map(size, forecast.bytes_per_worker))} a worker",
    ]
    return "\n".join(lines)


def _probability_cells(probability: Estimate) -> list[str]:
    """Format a percentage, its interval and its odds, with no needless digits."""
    value, low, high = probability.scaled(100)
    digits = 2 + sum(1 for share in (0.2, 0.02, 0.002) if high - low < value * share)
    middle, least, most = (f"{float(f'{part:.{digits}g}'):g}" for part in (value, low, high))
    if math.isnan(value):
        return ["unknown", f"{least} to {most}", ""]
    return [f"{middle}%", f"{least} to {most}", figures.odds(probability.value) if value else ""]


def _settings(config: ResolvedConfig) -> str:
    return escape_control_characters(f"{config.source}; {config.rules}")
