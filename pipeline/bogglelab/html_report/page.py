"""`report`: gathers a run's answers, and writes them as one page."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import jinja2

from bogglelab.analysis.compare import compare_with
from bogglelab.analysis.letter_values import CASES, FEWEST_BOARDS
from bogglelab.analysis.measured_boards import LENGTHS
from bogglelab.analysis.metric_choice import own_metrics, standard_metrics
from bogglelab.analysis.run_variants import RunVariant, kept_note, open_run, run_name, variants_of
from bogglelab.analysis.stored_rows import RunLocation
from bogglelab.analysis.variant_data import VariantData, variant_named, varied_keys, with_boards
from bogglelab.html_report.details import details_of, settings_of
from bogglelab.html_report.images import image
from bogglelab.html_report.rankings import Ranking, extremes
from bogglelab.plot import overlays, style, sweeps
from bogglelab.progress import with_progress
from bogglelab.render import figures
from bogglelab.render.names import (
    and_joined,
    comparison_method,
    coverage,
    joint_description,
    key_name,
    metric_noun,
    metric_title,
    readable_condition,
    sample_coverage,
    variant_title,
)
from bogglelab.results.metrics import STANDARD, GivenMetrics, Metric
from bogglelab.store.folder import REPORT, RunFolder
from bogglelab.store.out_files import FileKind, OutFile
from bogglelab.store.race_state import RaceState
from bogglelab.version import __version__

_PAGE_FILE = FileKind((".html", ".htm"), takes_any_new_name=True, goes_anywhere=True)

_MOST_HEADLINES = 6  # metrics on the first page
_MOST_SENTENCES = 3  # metrics that the answer draws a conclusion from
_MOST_PICKED = 6  # variants that get a colour and details, where there are too many for all to
_FULL_SAMPLES = 2  # more variants than this share the rows that are sampled for their letters


def write_report(
    run: RunLocation, out: object, title: str | None, baseline: str | None, given: GivenMetrics
) -> str:
    """Write the page to `out`, or into the run folder, and return where it went."""
    folder = open_run(run)
    file = OutFile(folder.storage.shown(REPORT) if out is None else out, _PAGE_FILE)
    file.write(
        _template().render(_contents(folder, title, baseline, given)).encode(errors="replace")
    )
    return str(file)


def _contents(
    folder: RunFolder, title: str | None, baseline: str | None, given: GivenMetrics
) -> dict[str, Any]:
    variants = variants_of(folder)
    started = with_boards(variants)
    (reference,) = with_boards(
        [started[0] if baseline is None else variant_named(variants, baseline)]
    )
    own = _leading_first(own_metrics(started, given), folder.manifest.race)
    metrics = [*own, *standard_metrics(started)]
    comparisons = compare_with(reference, [o for o in started if o is not reference], metrics)
    sentences = min(len(own) or len(metrics), _MOST_SENTENCES)
    rankings = [
        Ranking(metric, started, comparisons, sentences, _survivors(folder, metric, started))
        for metric in metrics
    ]
    headlines = rankings[: min(len(own), _MOST_HEADLINES)] or rankings
    colours = _colours(started, [*extremes(headlines), reference])
    picked = [data for data in started if data in colours]
    # The slow steps, in one list so that progress can be shown.
    steps = _plots(started, colours, [each.metric for each in headlines])
    part = min(_FULL_SAMPLES / len(picked), 1)
    steps |= {data: partial(details_of, data, part) for data in picked}
    made = {key: steps[key]() for key in with_progress(list(steps), "Writing the report")}
    return {
        "title": title or _title(variants),
        "run_name": run_name(folder),
        "description": joint_description(variants),
        "folder": folder,
        "kept": kept_note(folder),
        "variants": variants,
        "started": started,
        "colours": colours,
        "comparisons": comparisons,
        "rankings": rankings,
        "headlines": headlines,
        "concluded": headlines[:sentences],
        "repeats": list(dict.fromkeys(filter(None, (data.repeats_note for data in started)))),
        "varied": _varied(started),
        "lengths": [n for n in LENGTHS if any(data.by_length[n].value for data in started)],
        "plots": made,
        "details": [made[data] for data in picked],
        "settings": settings_of(variants),
    }


def _leading_first(metrics: list[Metric], race: RaceState | None) -> list[Metric]:
    """Put first the metric that the run stopped by, and then those that have `better`."""
    raced = race.rule.metric.expression if race else None
    return sorted(metrics, key=lambda metric: (metric.expression != raced, not metric.better))


def _survivors(
    folder: RunFolder, metric: Metric, variants: Sequence[VariantData]
) -> list[VariantData] | None:
    """List the variants that a race on this metric has not ruled out, if there was one."""
    survivors = folder.manifest.survivors_on(metric)
    if survivors is None:
        return None
    return [data for data in variants if data.index in survivors]


def _title(variants: Sequence[RunVariant]) -> str:
    """Say what the run is about, such as "The effect of the dice and minimum length"."""
    if len(variants) == 1:
        settings = variants[0].entry.settings
        supply = replace(settings.source, fixed=(), fixed_bonuses=None, random_bonuses=None)
        return f"{supply}, with {settings.rules.dictionary.name} words"
    keys = varied_keys(variants)
    if keys and "variant" not in keys:
        return f"The effect of {_varied(variants)}"
    names = and_joined(map(variant_title, variants))
    return f"A comparison of {names if len(names) <= 50 else f'{len(variants):,} variants'}"


def _varied(variants: Sequence[VariantData]) -> str:
    return "the " + and_joined(map(key_name, varied_keys(variants) or ["variant"]))


def _colours(
    variants: Sequence[VariantData], notable: Sequence[VariantData]
) -> dict[VariantData, str]:
    """A colour for each variant or, if there are too many to tell apart, for the notable ones."""
    if max(data.index for data in variants) < len(style.PALETTE):
        return {data: style.colour_of(data) for data in variants}
    picked = dict.fromkeys([notable[-1], *notable])
    return dict(zip(picked, style.PALETTE[:_MOST_PICKED], strict=False))


def _plots(
    variants: Sequence[VariantData], colours: Mapping[VariantData, str], headlines: Sequence[Metric]
) -> dict[object, partial[Any]]:
    """How to draw each image, under the key by which the page asks for it."""
    drawn = {data: style.BACKDROP for data in variants if data not in colours}
    drawn.update(colours)
    plots: dict[object, partial[Any]] = {"lengths": partial(image, overlays.draw_lengths, drawn)}
    for column in STANDARD:
        measured = Metric.of_column(column)
        plots["distribution", column] = partial(image, overlays.draw_distribution, drawn, measured)
        plots["tail", column] = partial(image, overlays.draw_tail, drawn, measured)
    if sweeps.kind_of(variants) != "dots":
        height = sweeps.height_of(variants)
        for metric in headlines:
            plots[metric] = partial(image, sweeps.draw_metric, variants, metric, height=height)
    return plots


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("bogglelab", "data/report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": figures.number,
        "variant_title": variant_title,
        "coverage": coverage,
        "sample_coverage": sample_coverage,
        "comparison_method": comparison_method,
        "metric_noun": metric_noun,
        "metric_title": metric_title,
        "readable_condition": readable_condition,
    }
    environment.globals |= {
        "figures": figures,
        "CASES": CASES,
        "LENGTHS": LENGTHS,
        "STANDARD": STANDARD,
        "FEWEST_BOARDS": FEWEST_BOARDS,
        "VERSION": __version__,
    }
    return environment.get_template("page.html")
