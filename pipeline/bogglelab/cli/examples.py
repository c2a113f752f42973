"""`init`."""

from pathlib import Path
from typing import Annotated

import typer

from bogglelab.cli import output
from bogglelab.cli.output import JsonFlag

EXAMPLES = Path(__file__).parents[1] / "data" / "examples"


def register(app: typer.Typer) -> None:
    app.command()(init)


def init(
    example: Annotated[
        str | None, typer.Argument(metavar="[EXAMPLE]", help="The one to print.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the example configs, or print one.

    Save one with `bogglelab init dice > dice.toml`.
    """
    paths = sorted(EXAMPLES.glob("*.toml"), key=lambda path: (path.stem != "dice", path.stem))
    texts = {path.stem: path.read_text(encoding="utf-8") for path in paths}
    if example is None and as_json:
        output.print_json([_record(name, text) for name, text in texts.items()])
    elif example is None:
        rows = [(name, _description(text)) for name, text in texts.items()]
        print(output.text_table(["example", "what it asks"], rows), flush=True)
        output.note("\nSave one with: bogglelab init dice > dice.toml")
    else:
        from bogglelab.values import choice

        name = choice(example.removesuffix(".toml"), texts)
        output.print_json(_record(name, texts[name])) if as_json else print(texts[name], end="")


def _description(text: str) -> str:
    return text.partition("\n")[0].removeprefix("# ")


def _record(name: str, text: str) -> dict[str, str]:
    return {"name": name, "description": _description(text), "config": text}
