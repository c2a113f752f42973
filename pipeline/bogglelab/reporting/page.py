"""Gathering a run's answers, and writing them out as one page."""

import os
from collections.abc import Sequence
from pathlib import Path

import jinja2
from markupsafe import Markup

from bogglelab.analysis import figures
from bogglelab.analysis.comparing import Comparison, compare_with
from bogglelab.analysis.letters import FEWEST_BOARDS
from bogglelab.analysis.outcome import (
    LENGTHS,
    METRICS,
    Outcome,
    Run,
    joint_description,
    kept_note,
    name_of,
    named,
    open_run,
    outcomes_of,
    with_boards,
)
from bogglelab.errors import InputError, RunError
from bogglelab.plot import intervals, overlays, style
from bogglelab.reporting.details import details_of, settings_of
from bogglelab.reporting.images import image
from bogglelab.store.folder import RunFolder
from bogglelab.store.locations import storage_at
from bogglelab.version import __version__

REPORT = "report.html"


def write_report(
    run: Run, out: str | os.PathLike[str] | None = None, *, baseline: str | None = None
) -> str:
    """Write the page to `out`, or into the run folder, and return where it went."""
    folder = open_run(run)
    target = None if out is None else _checked(os.fspath(out), folder)
    page = render(folder, baseline).encode(errors="replace")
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


def render(folder: RunFolder, baseline: str | None = None) -> str:
    outcomes = outcomes_of(folder)
    started = with_boards(outcomes)
    (reference,) = with_boards([started[0] if baseline is None else named(outcomes, baseline)])
    comparisons = [compare_with(reference, other) for other in started if other is not reference]
    # Tables list every variant, but plots run out of colours.
    by_colour: dict[str, Outcome] = {}
    for outcome in (reference, *started):
        by_colour.setdefault(style.colour_of(outcome), outcome)
    drawn = list(by_colour.values())
    return _template().render(
        title=name_of(folder),
        description=joint_description(outcomes),
        folder=folder,
        kept=kept_note(folder),
        outcomes=outcomes,
        started=started,
        drawn=drawn,
        ranked=sorted(started, key=lambda outcome: -outcome.mean("score").value),
        comparisons=comparisons,
        lengths=[n for n in LENGTHS if any(outcome.by_length[n].value for outcome in started)],
        plots=_plots(drawn, [each for each in comparisons if each.variant in drawn]),
        details=[details_of(outcome) for outcome in drawn],
        settings=settings_of(outcomes),
    )


def _plots(drawn: Sequence[Outcome], comparisons: Sequence[Comparison]) -> dict[str, str]:
    plots = {"lengths": image(overlays.draw_lengths, drawn)}
    for metric in METRICS:
        plots[f"{metric} distribution"] = image(overlays.draw_distribution, drawn, metric)
        plots[f"{metric} tail"] = image(overlays.draw_tail, drawn, metric)
        if comparisons:
            height = intervals.differences_height(comparisons)
            plots[f"{metric} differences"] = image(
                intervals.draw_differences, comparisons, metric, height=height
            )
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


def _breakable(name: str) -> Markup:
    """Let a name wrap after any comma, since a swept variant's has no spaces."""
    return Markup(",<wbr>").join(name.split(","))


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("bogglelab", "data/report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"breakable": _breakable, "number": figures.number}
    environment.globals |= {
        "figures": figures,
        "colour_of": style.colour_of,
        "METRICS": METRICS,
        "FEWEST_BOARDS": FEWEST_BOARDS,
        "VERSION": __version__,
    }
    return environment.get_template("page.html")
