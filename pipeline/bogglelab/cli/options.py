"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable, Collection
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bogglelab.cli.output import Format
from bogglelab.errors import InputError

if TYPE_CHECKING:
    from bogglelab.config.settings import Settings

Command = Callable[..., None]


def option(metavar: str, help_text: str, *names: str) -> object:
    """Declare an option that takes a value. The command's function checks that value."""
    return typer.Option(*names, metavar=metavar, help=help_text)


def switch(name: str, help_text: str) -> object:
    """Declare an option that takes no value."""
    return typer.Option(name, help=help_text)


BoardArgument = Annotated[
    str, typer.Argument(metavar="BOARD", help="Such as CATS/QuIEN/ROLP/MUGE.")
]
RunArgument = Annotated[str, typer.Argument(metavar="RUN", help="A run folder, or s3://…")]
WorkersOption = Annotated[str | None, option("N", "How many cores to use. Default: all.")]

JobTimeLimitOption = Annotated[str | None, option("TIME", "Stop after, say, 8h, with exit code 3.")]
PartOption = Annotated[str | None, option("I/N", "Do share I, from 0, of a job array of N.")]
SchedulerOption = Annotated[str | None, option("ADDRESS", "Use a Dask cluster: tcp://HOST:8786.")]

# Each stands for `--set SECTION.NAME=VALUE`.
_SHORT_FORMS = {
    "dictionary": ("rules", "LIST", "yawl, us, uk or a file. Repeat it for their union."),
    "adjacency": ("rules", "NAME", "standard, orthogonal, hex or none (tiles in any order)."),
    "min_length": ("rules", "N", "The fewest letters in a word."),
    "max_length": ("rules", "N", "The most letters in a word."),
    "scoring": ("rules", "NAME", "standard, length, word-hunt…, or a table: '{3=1, 5=2}'."),
    "dice": ("boards", "NAME", "A preset (see `bogglelab dice`), a file or a list."),
    "letters": ("boards", "NAME", "uniform, dictionary, or weights: '{E=12, Qu=0.5}'."),
    "bonuses": ("boards", "ROWS", "Such as ..d./T.../...D/.t.., or counts: '{DL=2, TW=1}'."),
    "rows": ("boards", "N", "Rows on a board."),
    "cols": ("boards", "N", "Columns on a board."),
    "seed": ("boards", "N", "The same seed gives the same boards."),
}
_FORMAT_HELP = {
    "json": "Print one JSON document.",
    "jsonl": "Print one JSON value a line.",
    "csv": "Print CSV, with a header.",
    "plain": "Print only the bare list, one item a line.",
}


def with_settings(
    short_forms: Collection[str] = tuple(_SHORT_FORMS), *, takes_config: bool = True
) -> Callable[[Command], Command]:
    """Give a command --config, --variant, --set and short forms, as its parameter `settings`."""
    added = []
    if takes_config:
        added.append(
            _parameter(
                "config",
                str,
                option("FILE", "Take settings from a config or a run folder.", "--config"),
            )
        )
        added.append(
            _parameter(
                "variant",
                str,
                option("NAME", "Which variant of an experiment to use.", "--variant"),
            )
        )
    for name in short_forms:
        _, metavar, help_text = _SHORT_FORMS[name]
        kind = list[str] if name == "dictionary" else str
        added.append(
            _parameter(name, kind, option(metavar, help_text, "--" + name.replace("_", "-")))
        )
    help_text = "Set any key of a config, such as rules.language=fr. Repeatable."
    added.append(_parameter("assignments", list[str], option("KEY=VALUE", help_text, "--set")))
    return partial(_gathering, "settings", added, _settings)


def with_formats(*names: Format) -> Callable[[Command], Command]:
    """Give a command --json and these other formats, as its parameter `form`."""
    added = [
        _parameter(name, bool, switch(f"--{name}", _FORMAT_HELP[name])) for name in ("json", *names)
    ]
    return partial(_gathering, "form", added, _format)


def refuse_together(**flags: bool) -> None:
    """Refuse more than one of these flags."""
    chosen = [f"--{name}" for name, is_set in flags.items() if is_set]
    if len(chosen) > 1:
        raise InputError(f"{' and '.join(chosen)} do not go together. Choose one.")


def _gathering(
    name: str, added: list[inspect.Parameter], gather: Callable[..., object], command: Command
) -> Command:
    """Show Typer several options in place of one parameter, which `gather` then makes from them."""

    @functools.wraps(command)
    def wrapper(**arguments: object) -> None:
        gathered = gather(**{each.name: arguments.pop(each.name) for each in added})
        command(**arguments, **{name: gathered})

    own = inspect.signature(command).parameters.values()
    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in own if each.name != name] + added
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {each.name: each.annotation for each in parameters}
    return wrapper


def _parameter(name: str, kind: Any, declaration: object) -> inspect.Parameter:
    default, annotation = (False, bool) if kind is bool else (None, kind | None)
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=default,
        annotation=Annotated[annotation, declaration],
    )


def _format(**flags: bool) -> str:
    refuse_together(**flags)
    return next((name for name, is_set in flags.items() if is_set), "text")


def _settings(
    assignments: list[str] | None,
    config: str | None = None,
    variant: str | None = None,
    **short_forms: str | list[str] | None,
) -> "Settings":
    from bogglelab.config.document import parse_value
    from bogglelab.config.settings import Settings

    overrides: dict[str, object] = {}
    for assignment in assignments or []:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {assignment}: write KEY=VALUE, as in --set boards.count=5e6.")
        overrides[key.strip()] = parse_value(text)
    for name, given in short_forms.items():
        key = f"{_SHORT_FORMS[name][0]}.{name}"
        if isinstance(given, str) and given.lstrip().startswith(("[", "{")):
            overrides[key] = parse_value(given)
        elif given is not None and given != []:
            overrides[key] = given
    return Settings(config, overrides, variant)
