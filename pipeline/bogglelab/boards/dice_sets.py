"""Questions about a set of dice: its faces, and the boards and words that it can show."""

import logging
import math
from typing import Any

from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.config.source_keys import given_dice, layout_for_dice
from bogglelab.errors import InputError
from bogglelab.game.alphabet import BLOCKED
from bogglelab.game.board import Board
from bogglelab.game.editions import EDITIONS

log = logging.getLogger(__name__)


def dice(
    name: Any = None,
    *,
    can_roll: Any = None,
    words: bool = False,
    config: Any = None,
    variant: str | None = None,
    **settings: Any,
) -> Any:
    """The dice of a preset, a file or a config, as a list of strings that `dice=` takes.

    `can_roll=BOARD` gives instead whether they can show that board, and `words=True` the words
    that they can spell. With no arguments, it gives a DataFrame of the presets.
    """
    if name is not None and "dice" in settings:
        raise InputError("The dice are named twice. Give them once.")
    if can_roll is not None and words:
        raise InputError("can_roll and words do not go together. Choose one.")
    setup = ResolvedConfig.from_keywords(config, {"dice": name} | settings, variant)
    if can_roll is not None:
        if reason := why_not_rollable(setup, board := setup.bare_board(can_roll)):
            log.info("The %s dice cannot roll %s: %s.", setup.dice[0], board, reason)
        return reason is None
    if words:
        return spellable_words(setup)
    if name is None and config is None and not settings:
        import pandas as pd

        return pd.DataFrame(presets())
    return described(setup)["dice"]


def presets() -> list[dict[str, Any]]:
    return [described(ResolvedConfig.of(None, {"boards.dice": preset})) for preset in EDITIONS]


def described(setup: ResolvedConfig) -> dict[str, Any]:
    name, faces = setup.dice
    record: dict[str, Any] = {"name": name}
    if given_dice(setup.draft) == name:
        edition, side = EDITIONS[name], math.isqrt(len(faces))
        record |= {"edition": edition.title, "rows": side, "cols": side}
        record |= {"min_length": edition.min_length, "scoring": edition.scoring}
    return record | {"dice": ["".join(die) for die in faces]}


def why_not_rollable(setup: ResolvedConfig, board: Board) -> str | None:
    """None if the dice can show the board. The holes and tiles of a layout use no die."""
    from bogglelab.game.rollable import bottleneck

    faces = setup.dice[1]
    layout = layout_for_dice(setup.draft, len(faces))
    fixed = dict(layout.fixed)
    if fixed and (board.shape != layout.shape or any(board.tiles[c] != fixed[c] for c in fixed)):
        return f"it does not have the layout {layout}"
    tiles = [tile for cell, tile in enumerate(board.tiles) if cell not in fixed]
    if len(tiles) > len(faces):
        return f"it has {len(tiles):,} cells, and the number of dice is {len(faces):,}"
    if not (scarce := bottleneck(faces, tiles)):
        return None
    needed, names = sum(tile in scarce for tile in tiles), " or ".join(sorted(scarce))
    carriers = sum(not scarce.isdisjoint(die) for die in faces)
    have = "only 1 die has one" if carriers == 1 else f"only {carriers:,} dice have one"
    return f"{needed:,} cells need {names}, and {have}" if carriers else f"no die has {names}"


def spellable_words(setup: ResolvedConfig) -> list[str]:
    """The words whose tiles some roll shows, with a layout's, wherever they then lie."""
    from bogglelab.game.rollable import Speller

    (name, faces), rules = setup.dice, setup.rules
    layout = layout_for_dice(setup.draft, len(faces))
    fixed = [(tile,) for _, tile in layout.fixed if tile != BLOCKED]
    speller = Speller([*faces, *fixed], rules.alphabet, layout.open_count + len(fixed))
    words = list(filter(speller, rules.words.words))
    share = f"{len(words):,} of {len(rules.words):,}"
    log.info("The %s dice can spell %s words (%s).", name, share, rules)
    return words
