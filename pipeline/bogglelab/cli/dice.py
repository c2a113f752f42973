"""`dice`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from bogglelab.cli import output
from bogglelab.cli.options import ConfigOption, Overrides, VariantOption, with_overrides_hiding
from bogglelab.cli.output import JsonFlag, JsonlFlag
from bogglelab.errors import InputError

if TYPE_CHECKING:
    from bogglelab.config.resolved_config import ResolvedConfig


def register(app: typer.Typer) -> None:
    app.command()(dice)


@with_overrides_hiding("adjacency", "scoring", "letters", "bonuses", "seed")
def dice(
    overrides: Overrides,
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="A preset or a file of dice.")
    ] = None,
    can_roll: Annotated[
        str | None, typer.Option(metavar="BOARD", help="Exit with 1 if the dice cannot show it.")
    ] = None,
    words: Annotated[
        bool, typer.Option("--words", help="List the words that the dice can spell.")
    ] = False,
    as_json: JsonFlag = False,
    jsonl: JsonlFlag = False,
    config: ConfigOption = None,
    variant: VariantOption = None,
) -> None:
    """List the dice presets, or examine one set."""
    from bogglelab.boards import dice_sets
    from bogglelab.config.resolved_config import ResolvedConfig

    output.one_format(json=as_json, jsonl=jsonl)
    output.one_format(**{"can-roll": can_roll is not None, "words": words})
    if name is not None and "boards.dice" in overrides:
        raise InputError("The dice are named twice. Give either NAME or --dice.")
    overrides |= {} if name is None else {"boards.dice": name}
    setup = ResolvedConfig.of(config, overrides, variant)
    is_json = as_json or jsonl
    if can_roll is not None:
        _can_roll(setup, can_roll, is_json)
    elif words:
        spelled = dice_sets.spellable_words(setup)
        output.print_records(spelled, lines=jsonl) if is_json else output.print_lines(spelled)
    elif overrides or config is not None:
        record = dice_sets.described(setup)
        output.print_json(record, one_line=jsonl) if is_json else _print_set(record)
    else:
        records = dice_sets.presets()
        output.print_records(records, lines=jsonl) if is_json else _print_presets(records)


def _print_presets(records: list[dict[str, Any]]) -> None:
    rows = [
        (r["name"], r["edition"], f"{r['rows']}×{r['cols']}", r["min_length"], r["scoring"])
        for r in records
    ]
    print(output.text_table(["preset", "edition", "shape", "shortest word", "scoring"], rows))


def _print_set(record: dict[str, Any]) -> None:
    """Print one die a line, so that the output is a file of dice to edit."""
    output.note(f"{record.get('edition', record['name'])}: {len(record['dice']):,} dice")
    output.print_lines(record["dice"])


def _can_roll(setup: "ResolvedConfig", text: str, is_json: bool) -> None:
    from bogglelab.boards.dice_sets import why_not_rollable

    name, board = setup.dice[0], setup.bare_board(text)
    reason = why_not_rollable(setup, board)
    if is_json:
        verdict = {"can_roll": reason is None, "reason": reason}
        output.print_json({"board": str(board), "dice": name, **verdict})
    elif reason:
        print(
            output.escape_control_characters(f"No, the {name} dice cannot roll {board}: {reason}.")
        )
    else:
        print(output.escape_control_characters(f"Yes, the {name} dice can roll {board}."))
    if reason:
        raise typer.Exit(1)
