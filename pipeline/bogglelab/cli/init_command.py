"""`init`."""

from typing import Annotated

import typer

from bogglelab.cli.options import with_formats
from bogglelab.cli.output import Format, note, show


@with_formats("csv")
def init(
    form: Format,
    example: Annotated[
        str | None, typer.Argument(metavar="[EXAMPLE]", help="The one to print.")
    ] = None,
) -> None:
    """List the example configs, or print one.

    Save one with `bogglelab init dice > dice.toml`.
    """
    from bogglelab.config.examples import Examples
    from bogglelab.render.terminal import text_table

    listing = Examples.read()
    if example is not None:
        chosen = listing.named(example)
        show(chosen, form, lambda: chosen.config.removesuffix("\n"))
        return
    rows = [(each.name, each.description) for each in listing.examples]
    show(listing, form, lambda: text_table(["example", "what it asks"], rows))
    if form == "text":
        note("\nSave one with: bogglelab init dice > dice.toml")
