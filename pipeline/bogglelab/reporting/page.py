"""Gathering a run's answers, and writing them out as one page."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import jinja2

from bogglelab.analysis import figures
from bogglelab.analysis.comparing import compare_with
from bogglelab.analysis.letters import CASES, FEWEST_BOARDS
from bogglelab.analysis.metrics import STANDARD, Given, Metric, own_metrics, standard_metrics
from bogglelab.analysis.naming import and_joined, joint_description, key_name
from bogglelab.analysis.outcome import LENGTHS, Outcome, named, varied_keys, with_boards
from bogglelab.analysis.passes import with_progress
from bogglelab.analysis.rows import Run
from bogglelab.analysis.runs import StoredOutcome, kept_note, name_of, open_run, outcomes_of
from bogglelab.errors import InputError, RunError
from bogglelab.plot import overlays, style, sweeps
from bogglelab.reporting.details import details_of, settings_of
from bogglelab.reporting.images import image
from bogglelab.reporting.rankings import Ranking, extremes
from bogglelab.store.folder import REPORT, RunFolder
from bogglelab.store.locations import storage_at
from bogglelab.version import __version__

_MOST_HEADLINES = 6  # metrics on the first page
_MOST_PICKED = 6  # variants that get a colour and details, where there are too many for all to
_FULL_SAMPLES = 2  # more variants than this share the rows that are sampled for their letters


def write_report(
    run: Run,
    out: str | os.PathLike[str] | None,
    title: str | None,
    baseline: str | None,
    given: Given,
) -> str:
    """Write the page to `out`, or into the run folder, and return where it went."""
    folder = open_run(run)
    target = None if out is None else _checked(os.fspath(out), folder)
    page = _template().render(_contents(folder, title, baseline, given)).encode(errors="replace")
    shown = target or folder.storage.shown(REPORT)
    try:
        if target is None:
            folder.storage.write(REPORT, page)
        elif "://" in target:
            parent, _, name = target.rpartition("/")
            storage_at(parent).write(name, page)
        else:
            Path(target).expanduser().parent.mkdir(parents=True, exist_ok=True)
            Path(target).expanduser().write_bytes(page)
    except OSError as error:
        reason = error.strerror or error
        raise RunError(f"Cannot write {shown}: {reason}. Give another --out.") from error
    return shown


def report(
    run: Run,
    out: str | os.PathLike[str] | None = None,
    *,
    title: str | None = None,
    baseline: str | None = None,
    metrics: Given = None,
) -> Path | str:
    """Write one HTML page about a run, to `out` or to RUN/report.html, and return where it went.

    It leads with the config's metrics and any in `metrics`, such as `{"dud": "word_count < 30"}`.
    """
    written = write_report(run, out, title, baseline, metrics)
    return written if "://" in written else Path(written).expanduser()


def _contents(
    folder: RunFolder, title: str | None, baseline: str | None, given: Given
) -> dict[str, Any]:
    outcomes = outcomes_of(folder)
    started = with_boards(outcomes)
    (reference,) = with_boards([started[0] if baseline is None else named(outcomes, baseline)])
    own = own_metrics(started, given)
    metrics = [*own, *standard_metrics(started)]
    comparisons = compare_with(reference, [o for o in started if o is not reference], metrics)
    rankings = [Ranking(metric, started, comparisons) for metric in metrics]
    headlines = rankings[: min(len(own), _MOST_HEADLINES)] or rankings
    colours = _colours(started, [*extremes(headlines), reference])
    picked = [outcome for outcome in started if outcome in colours]
    # The slow steps, in one list so that progress can be shown.
    steps = _plots(started, colours, [each.metric for each in headlines])
    part = min(_FULL_SAMPLES / len(picked), 1)
    steps |= {outcome: partial(details_of, outcome, part) for outcome in picked}
    made = {key: steps[key]() for key in with_progress(list(steps), "Writing the report")}
    return {
        "title": title or _title(outcomes),
        "run_name": name_of(folder),
        "description": joint_description(outcome.description for outcome in outcomes),
        "folder": folder,
        "kept": kept_note(folder),
        "outcomes": outcomes,
        "started": started,
        "colours": colours,
        "comparisons": comparisons,
        "rankings": rankings,
        "headlines": headlines,
        "varied": _varied(started),
        "lengths": [n for n in LENGTHS if any(outcome.by_length[n].value for outcome in started)],
        "plots": made,
        "details": [made[outcome] for outcome in picked],
        "settings": settings_of(outcomes),
    }


def _title(outcomes: Sequence[StoredOutcome]) -> str:
    """Say what the run is about, such as "The effect of the dice and minimum length"."""
    if len(outcomes) == 1:
        settings = outcomes[0].entry.settings
        supply = replace(settings.source, fixed=(), fixed_bonuses=None, random_bonuses=None)
        return f"{supply}, with {settings.rules.dictionary.name} words"
    keys = varied_keys(outcomes)
    if keys and "variant" not in keys:
        return f"The effect of {_varied(outcomes)}"
    names = and_joined(outcome.title for outcome in outcomes)
    return f"A comparison of {names if len(names) <= 50 else f'{len(outcomes):,} variants'}"


def _varied(outcomes: Sequence[Outcome]) -> str:
    return "the " + and_joined(map(key_name, varied_keys(outcomes) or ["variant"]))


def _colours(outcomes: Sequence[Outcome], notable: Sequence[Outcome]) -> dict[Outcome, str]:
    """A colour for each variant or, if there are too many to tell apart, for the notable ones."""
    if max(outcome.index for outcome in outcomes) < len(style.PALETTE):
        return {outcome: style.colour_of(outcome) for outcome in outcomes}
    picked = dict.fromkeys([notable[-1], *notable])
    return dict(zip(picked, style.PALETTE[:_MOST_PICKED], strict=False))


def _plots(
    outcomes: Sequence[Outcome], colours: Mapping[Outcome, str], headlines: Sequence[Metric]
) -> dict[object, partial[Any]]:
    """How to draw each image, under the key by which the page asks for it."""
    drawn = {outcome: style.BACKDROP for outcome in outcomes if outcome not in colours} | {
        **colours
    }
    plots: dict[object, partial[Any]] = {"lengths": partial(image, overlays.draw_lengths, drawn)}
    for column in STANDARD:
        plots["distribution", column] = partial(image, overlays.draw_distribution, drawn, column)
        plots["tail", column] = partial(image, overlays.draw_tail, drawn, column)
    if sweeps.kind_of(outcomes) != "dots":
        height = sweeps.height_of(outcomes)
        for metric in headlines:
            plots[metric] = partial(image, sweeps.draw_metric, outcomes, metric, height=height)
    return plots


def _checked(out: str, folder: RunFolder) -> str:
    """Refuse, before any work, a target that cannot be written or would harm the run."""
    if "://" in out:
        storage_at(out)
        target, root = out, folder.storage.location
    else:
        target = Path(out).expanduser().resolve().as_posix()
        root = Path(folder.storage.location).resolve().as_posix()
    if out.endswith("/") or Path(target).is_dir():
        raise InputError(f'--out "{out}" is a folder. Name a file, such as {REPORT}.')
    inside = target.removeprefix(f"{root}/")
    if inside != target and ("/" in inside or not inside.endswith((".html", ".htm"))):
        raise InputError(
            f"--out {out} is among the run's own files. "
            "Name an .html file at the top of the run folder, or any file outside it."
        )
    return out


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("bogglelab", "data/report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": figures.number}
    environment.globals |= {
        "figures": figures,
        "CASES": CASES,
        "LENGTHS": LENGTHS,
        "STANDARD": STANDARD,
        "FEWEST_BOARDS": FEWEST_BOARDS,
        "VERSION": __version__,
    }
    return environment.get_template("page.html")
