"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Annotated, Any

import typer

from bogglelab.errors import InputError

Overrides = dict[str, object]
Command = Callable[..., None]

BoardArgument = Annotated[
    str, typer.Argument(metavar="BOARD", help="Such as CATS/QuIEN/ROLP/MUGE.")
]
ConfigOption = Annotated[
    str | None,
    typer.Option("--config", metavar="FILE", help="Take settings from a config or a run folder."),
]
VariantOption = Annotated[
    str | None,
    typer.Option("--variant", metavar="NAME", help="Which variant of an experiment to use."),
]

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
_SET_HELP = "Set any key of a config, such as rules.language=fr. Repeatable."


def with_overrides(command: Command, hidden: Collection[str] = ()) -> Command:
    """Give a command --set and the short forms, gathered into its parameter `overrides`.

    A short form is left out if the command has a parameter of that name itself.
    """
    own = inspect.signature(command).parameters
    forms = {name: form for name, form in _SHORT_FORMS.items() if name not in own}
    added = [_option(name, name, *form[1:], hidden=name in hidden) for name, form in forms.items()]
    added.append(_option("assignments", "set", "KEY=VALUE", _SET_HELP))

    @functools.wraps(command)
    def gathering(assignments: list[str] | None, **arguments: Any) -> None:
        short = {name: arguments.pop(name) for name in forms}
        command(overrides=_overrides(assignments or [], short), **arguments)

    kept = [p.replace(kind=p.KEYWORD_ONLY) for name, p in own.items() if name != "overrides"]
    gathering.__signature__ = inspect.Signature([*kept, *added])  # type: ignore[attr-defined]
    gathering.__annotations__ = {p.name: p.annotation for p in [*kept, *added]}
    return gathering


def with_overrides_hiding(*unused: str) -> Callable[[Command], Command]:
    """For a command on which some short forms have no effect: it takes them, but not its help."""
    return functools.partial(with_overrides, hidden=unused)


def _option(
    name: str, flag: str, metavar: str, text: str, hidden: bool = False
) -> inspect.Parameter:
    kind = list[str] if flag in ("set", "dictionary") else str
    option = typer.Option("--" + flag.replace("_", "-"), metavar=metavar, help=text, hidden=hidden)
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[kind | None, option],
    )


def _overrides(assignments: list[str], short: dict[str, Any]) -> Overrides:
    from bogglelab.config.document import parse_value

    overrides: Overrides = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {assignment}: write KEY=VALUE, as in --set boards.count=5e6.")
        overrides[key.strip()] = parse_value(text)
    for name, given in short.items():
        if given is not None and given != []:
            is_text = name == "dictionary" or not given.lstrip().startswith(("[", "{"))
            overrides[f"{_SHORT_FORMS[name][0]}.{name}"] = given if is_text else parse_value(given)
    return overrides


def parse_duration(text: str) -> float:
    from bogglelab.errors import error_context
    from bogglelab.values import duration_seconds

    with error_context("--time-limit"):
        return duration_seconds(text)
