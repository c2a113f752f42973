"""`odds`, `rarity`, `faces` and `design`."""

from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from bogglelab.cli import output
from bogglelab.cli.options import ConfigOption, Overrides, VariantOption, with_overrides
from bogglelab.cli.output import JsonFlag
from bogglelab.errors import InputError
from bogglelab.messages import counted

if TYPE_CHECKING:
    from bogglelab.chance.work import Work
    from bogglelab.config.resolved_config import ResolvedConfig
    from bogglelab.explore.design.design import Design, Mean
    from bogglelab.explore.faces.face_values import FaceValues
    from bogglelab.explore.odds.odds import Odds
    from bogglelab.explore.rarity.rarity import Rarity

_POINTS_SHOWN = 12


def register(app: typer.Typer) -> None:
    for command in (odds, rarity, faces, design):
        app.command()(command)


def _text(metavar: str, help_text: str) -> object:
    return typer.Option(metavar=metavar, help=help_text)


Precision = Annotated[str, _text("SHARE", "The half-width to aim for, as a share of the estimate.")]
Workers = Annotated[str | None, _text("N", "Default: every core that may be used.")]
TimeLimit = Annotated[str | None, _text("TIME", "Such as 30s or 10m. Default: until it is done.")]


@with_overrides
def odds(
    overrides: Overrides,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="WORD...", help="Listed or not.")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Every word that the rules allow.")] = False,
    precision: Precision = "2%",
    out: Annotated[str | None, _text("FILE", "Write them as .parquet or .csv.")] = None,
    workers: Workers = None,
    as_json: JsonFlag = False,
    config: ConfigOption = None,
    variant: VariantOption = None,
) -> None:
    """Work out how likely a board is to hold a word, however rare."""
    from bogglelab.chance.work import Work
    from bogglelab.config.resolved_config import ResolvedConfig
    from bogglelab.explore.design.design_files import destination, save_frame
    from bogglelab.explore.odds.odds import as_frame, odds_of

    if bool(words) == every:
        raise InputError("Give some words, as in `bogglelab odds quartz`, or else --all.")
    setup, work = ResolvedConfig.of(config, overrides, variant), Work(workers)
    path = None if out is None else destination(out, ".parquet", ".csv")
    found = odds_of(setup, words or None, precision, work)
    if path:
        save_frame(as_frame(found, setup), path)
        output.note(f"Wrote the odds of {counted(len(found), 'word')} to {path}.")
    if as_json:
        output.print_records(map(_odds_record, found), lines=False)
    elif not (path and every):
        rows = (
            [
                each.word,
                *(["0", "", f"impossible: {each.reason}"] if each.reason else _chance(*each[1:4])),
            ]
            for each in found
        )
        _print(setup, output.text_table(["word", *_CHANCE], rows))
    _pass_on_interrupt(work)


def _odds_record(odds: "Odds") -> dict[str, object]:
    record = {"word": odds.word, "probability": odds.probability, "ci95": [odds.low, odds.high]}
    return record | ({"reason": odds.reason} if odds.reason else {}) | {"settled": odds.settled}


@with_overrides
def rarity(
    overrides: Overrides,
    condition: Annotated[
        str,
        typer.Argument(metavar="CONDITION", help='Such as "score >= 2500" or "word_count <= 0".'),
    ],
    precision: Precision = "20%",
    time_limit: TimeLimit = None,
    workers: Workers = None,
    as_json: JsonFlag = False,
    config: ConfigOption = None,
    variant: VariantOption = None,
) -> None:
    """Work out how rare a score or any other value is, far beyond what a run can see."""
    from bogglelab.chance.work import Work
    from bogglelab.config.resolved_config import ResolvedConfig
    from bogglelab.explore.rarity.rarity import rarity_of

    setup, work = ResolvedConfig.of(config, overrides, variant), Work(workers, time_limit)
    found = rarity_of(setup, condition, precision, work)
    if as_json:
        curve = [{"value": v, "probability": c.value, "ci95": c.ci95} for v, c in found.curve]
        answer = {"probability": found.chance.value, "ci95": found.chance.ci95}
        effort = {"settled": found.settled, "boards_solved": found.boards_solved}
        output.print_json(answer | effort | {"curve": curve})
    else:
        _print(setup, *_rarity_text(found))
    _pass_on_interrupt(work)


def _rarity_text(found: "Rarity") -> list[str]:
    goal, (probability, interval, one_in) = found.goal, _chance(*found.chance)
    answer = f"{goal}: {probability}, or {one_in} (95% interval {interval})"
    if not found.chance.value:
        answer = f"{goal}: none found (95% interval {interval})"
    answer += ", not settled" * (not found.settled)
    reached = [point for point in found.curve if point.chance.value]
    shown = reached[:: -(len(reached) // _POINTS_SHOWN + 1)][::-1]
    rows = ([f"{value:,.6g}", *_chance(*chance)] for value, chance in shown)
    curve = output.text_table([f"{goal.metric} {'≥' if goal.upwards else '≤'}", *_CHANCE], rows)
    effort = f"From {counted(found.boards_solved, 'board')}."
    return [output.styled(answer, bold=True), *([curve] if shown else []), effort]


@with_overrides
def faces(
    overrides: Overrides,
    metric: Annotated[str, _text("EXPRESSION", 'Such as "word_count < 30".')] = "score",
    boards: Annotated[str, _text("N", "How many boards to roll.")] = "2M",
    plot: Annotated[str | None, _text("FILE", "Also draw them, as .png, .svg or .pdf.")] = None,
    workers: Workers = None,
    as_json: JsonFlag = False,
    config: ConfigOption = None,
    variant: VariantOption = None,
) -> None:
    """Measure what each face of each die is worth to a metric."""
    from bogglelab.chance.work import Work
    from bogglelab.config.resolved_config import ResolvedConfig
    from bogglelab.explore.design.design_files import destination
    from bogglelab.explore.faces.face_values import face_values

    setup, work = ResolvedConfig.of(config, overrides, variant), Work(workers)
    path = None if plot is None else destination(plot, ".png", ".svg", ".pdf")
    found = face_values(setup, metric, boards, work)
    if as_json:
        records = (
            {"die": die, "face": face, "difference": difference.value, "ci95": difference.ci95}
            for die, face, difference, _ in found.faces
        )
        output.print_records(records, lines=False)
    else:
        _print(setup, *_faces_text(found))
    if path:
        from bogglelab.plot.dice_faces import save_faces

        save_faces(found.frame(setup), path)
    _pass_on_interrupt(work)


def _faces_text(found: "FaceValues") -> list[str]:
    from bogglelab.render import figures

    title = (
        f"The mean of `{found.metric}` where a face shows, less its mean of {found.mean:.4g} "
        f"over all {counted(found.boards, 'board')}:"
    )
    rows = [
        [die, face, figures.value_of(difference, signed=True), figures.margin_of(difference)]
        for _, own in groupby(found.faces, lambda face: face.die)
        for die, face, difference, _ in sorted(own, key=lambda face: -face.difference.value)
    ]
    first = 0 if found.faces[0].die else 1
    headers = ["die", "face" if found.faces[0].die else "tile", "difference", "95%"]
    return [
        output.wrap_words(title.split()),
        output.text_table(headers[first:], (r[first:] for r in rows)),
    ]


@with_overrides
def design(
    overrides: Overrides,
    minimize: Annotated[str | None, _text("EXPRESSION", 'Such as "word_count < 30".')] = None,
    maximize: Annotated[str | None, _text("EXPRESSION", "Such as score.")] = None,
    changes: Annotated[
        str | None, _text("N", "At most so many faces, tiles of a bag, or hundredths of weight.")
    ] = None,
    hold: Annotated[
        list[str] | None,
        _text("METRIC:RANGE", 'Keep a mean in range: "score: 150..220". Repeatable.'),
    ] = None,
    every_letter: Annotated[
        bool, typer.Option("--every-letter", help="No letter may vanish.")
    ] = False,
    time_limit: TimeLimit = None,
    out: Annotated[
        str | None, _text("FILE", "Write a config (.toml), or else a file of dice.")
    ] = None,
    workers: Workers = None,
    as_json: JsonFlag = False,
    config: ConfigOption = None,
    variant: VariantOption = None,
) -> None:
    """Change the dice, weights or bag to make a metric's mean best."""
    from bogglelab.chance.work import Work
    from bogglelab.config.resolved_config import ResolvedConfig
    from bogglelab.explore.design.design import Request, design_of

    setup, work = ResolvedConfig.of(config, overrides, variant), Work(workers, time_limit)
    request = Request.of(
        setup, minimize=minimize, maximize=maximize, changes=changes, hold=hold,
        every_letter=every_letter, out=out,
    )  # fmt: skip
    found, supply = design_of(setup, request, work)
    if as_json:
        output.print_json(_design_record(found))
    else:
        _print(setup, *_design_text(found))
    request.save(supply, setup)
    if out:
        output.note(f"Wrote {out}.")
    _pass_on_interrupt(work)
    if not all(held.met for held in found.holds):
        raise typer.Exit(1)


def _design_record(found: "Design") -> dict[str, object]:
    def means(before: "Mean", after: "Mean") -> dict[str, object]:
        return {"before": before._asdict(), "after": after._asdict()}

    supply = {key: value for key in ("dice", "letters", "bag") if (value := getattr(found, key))}
    holds = [h._asdict() | means(h.before, h.after) | {"met": h.met} for h in found.holds]
    return supply | {"changes": found.changes} | means(found.before, found.after) | {"holds": holds}


def _design_text(found: "Design") -> list[str]:
    from bogglelab.render.figures import plus_minus
    from bogglelab.results.estimates import Estimate

    rows = [(found.metric, found.before, found.after), *((h.metric, *h[3:]) for h in found.holds)]
    means = ([name, *(plus_minus(Estimate(m.mean, *m.ci95)) for m in both)] for name, *both in rows)
    amounts = found.letters or found.bag or {}
    supply = found.dice or [f"{tile}={amount:g}" for tile, amount in amounts.items()]
    names = ["die", "from", "to"] if found.dice else ["from", "to", "amount"]
    changes = output.text_table(
        names, ([change[name] for name in names] for change in found.changes)
    )
    return [
        output.text_table(["mean on fresh boards", "before", "after"], means),
        changes if found.changes else "No changes.",
        output.wrap_words(supply),
    ]


_CHANCE = ["probability", "95% interval", "odds"]


def _chance(value: float, low: float, high: float) -> list[str]:
    """A probability, its interval and its odds, with the digits that the interval can bear."""
    from bogglelab.render.figures import odds

    digits = 2 + sum(high - low < value * share for share in (0.2, 0.02, 0.002))
    return [
        f"{value:.{digits}g}",
        f"{low:.{digits}g} to {high:.{digits}g}",
        odds(value) if value else "",
    ]


def _print(setup: "ResolvedConfig", *blocks: str) -> None:
    output.print_blocks([*blocks, f"{setup.source}; {setup.rules}"])


def _pass_on_interrupt(work: "Work") -> None:
    """The answer so far has been given, but the exit code must say that it was cut short."""
    if work.interrupt:
        raise work.interrupt
