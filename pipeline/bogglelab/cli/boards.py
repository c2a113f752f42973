"""`roll` and `arrangements`."""

from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Annotated

import typer

from bogglelab.cli import output
from bogglelab.cli.options import (
    BoardArgument,
    ConfigOption,
    Overrides,
    VariantOption,
    with_overrides,
    with_overrides_hiding,
)
from bogglelab.cli.output import JsonFlag, JsonlFlag
from bogglelab.errors import InputError

if TYPE_CHECKING:
    from bogglelab.config.resolved_config import ResolvedConfig


def register(app: typer.Typer) -> None:
    app.command()(roll)
    app.command()(arrangements)


@with_overrides
def roll(
    overrides: Overrides,
    count: Annotated[str | None, typer.Option(metavar="N", help="How many. Default: 1.")] = None,
    start: Annotated[str, typer.Option(metavar="N", help="The first board_id.")] = "0",
    plain: Annotated[bool, typer.Option("--plain", help="Print one board a line.")] = False,
    as_json: JsonFlag = False,
    jsonl: JsonlFlag = False,
    config: ConfigOption = None,
    variant: VariantOption = None,
) -> None:
    """Show random boards.

    Board n is board n of a run with the same dice and seed.
    """
    from bogglelab.config.resolved_config import ResolvedConfig
    from bogglelab.config.source_keys import COUNT
    from bogglelab.errors import error_context
    from bogglelab.values import MAX_BOARDS, whole_number

    output.one_format(json=as_json, jsonl=jsonl, plain=plain)
    setup = ResolvedConfig.of(config, overrides, variant)
    with error_context("--start"):
        first = whole_number(start, 0, MAX_BOARDS - 1)
    with error_context("--count"):
        wanted = (setup.given[COUNT] or 1) if count is None else count
        ids = range(first, first + whole_number(wanted, 1, MAX_BOARDS - first))
    boards = chain.from_iterable(setup.rolled(ids))
    if as_json or jsonl:
        records = ({"board_id": n, **output.board_record(b)} for n, b in enumerate(boards, first))
        output.print_records(records, lines=jsonl)
    elif plain:
        if setup.source.has_bonuses:
            output.note("These are only the tiles. --json and --jsonl add the bonuses.")
        output.print_lines(map(str, boards))
    else:
        output.print_blocks(map(partial(output.grid, is_hex=setup.is_hex), boards))


@with_overrides_hiding("dictionary", "adjacency", "scoring", "dice", "letters", "bonuses", "seed")
def arrangements(
    overrides: Overrides,
    board: BoardArgument,
    min_length: Annotated[
        str | None, typer.Option(metavar="N", help="The fewest tiles. Default: 3.")
    ] = None,
    max_length: Annotated[
        str | None, typer.Option(metavar="N", help="The most tiles. Required.")
    ] = None,
    distinct: Annotated[bool, typer.Option("--distinct", help="Drop repeats.")] = False,
    totals: Annotated[bool, typer.Option("--totals", help="Only count, by formula.")] = False,
    as_json: JsonFlag = False,
    jsonl: JsonlFlag = False,
    config: ConfigOption = None,
    variant: VariantOption = None,
) -> None:
    """List or count the orderings of a board's tiles."""
    from bogglelab.config.resolved_config import ResolvedConfig
    from bogglelab.config.rule_keys import MAX_LENGTH, MIN_LENGTH
    from bogglelab.game import arrangements as orderings
    from bogglelab.game.alphabet import BLOCKED

    output.one_format(json=as_json, jsonl=jsonl)
    given = {"rules.min_length": min_length, "rules.max_length": max_length}
    setup = ResolvedConfig.of(
        config, overrides | {k: v for k, v in given.items() if v is not None}, variant
    )
    lengths = _lengths(setup.draft[MIN_LENGTH], setup.draft[MAX_LENGTH])
    tiles = [tile for tile in _tiles(setup, board) if tile != BLOCKED]
    if totals:
        counts = orderings.count_arrangements(tiles, lengths, distinct=distinct)
        rows = {str(length): n for length, n in counts.items()} | {"total": sum(counts.values())}
        if as_json or jsonl:
            output.print_json(rows, one_line=jsonl)
        else:
            print(output.text_table(["tiles", "arrangements"], rows.items()))
        return
    each = chain.from_iterable(orderings.arrangements(tiles, n, distinct=distinct) for n in lengths)
    if as_json or jsonl:
        output.print_records(each, lines=jsonl)
    else:
        output.print_lines(each)


def _tiles(setup: "ResolvedConfig", text: str) -> tuple[str, ...]:
    """Read a board's tiles. Its shape does not matter, so they need not fill a square."""
    try:
        return setup.bare_board(text).tiles
    except InputError:
        if "/" in text:
            raise
        return setup.bare_board(f"{''.join(text.split())}/").tiles


def _lengths(shortest: int | None, longest: int | None) -> range:
    if longest is None:
        raise InputError("Give --max-length: sixteen tiles have over 50 trillion arrangements.")
    if shortest and shortest > longest:
        raise InputError(f"--min-length {shortest} is more than --max-length {longest}.")
    return range(shortest or min(3, longest), longest + 1)
