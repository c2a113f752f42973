"""`dice`: the faces of a set of dice, and the boards and words that it can show."""

import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass

from bogglelab.boards.typed_boards import read_tiles
from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.config.settings import Settings
from bogglelab.config.source_keys import DICE, given_dice, layout_for_dice
from bogglelab.errors import InputError
from bogglelab.game.alphabet import BLOCKED
from bogglelab.game.board import Board, Shape
from bogglelab.game.editions import EDITIONS, Edition
from bogglelab.store.open_settings import open_settings

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class DiceSet:
    """A set of dice, each as the text of its faces. Only a preset has an edition."""

    name: str
    dice: list[str]
    edition: Edition | None

    @property
    def shape(self) -> Shape:
        """The square that a preset's dice fill."""
        side = math.isqrt(len(self.dice))
        return Shape(side, side)

    def to_json(self) -> dict[str, object]:
        if self.edition is None:
            return {"name": self.name, "dice": self.dice}
        return {
            "name": self.name,
            "edition": self.edition.title,
            **self.shape._asdict(),
            "min_length": self.edition.min_length,
            "scoring": self.edition.scoring,
            "dice": self.dice,
        }

    def rows(self) -> list[dict[str, object]]:
        return [{"die": die} for die in self.dice]


@dataclass(frozen=True)
class DicePresets:
    """Every preset."""

    sets: list[DiceSet]

    def to_json(self) -> list[dict[str, object]]:
        return [each.to_json() for each in self.sets]

    def rows(self) -> list[dict[str, object]]:
        return [each.to_json() | {"dice": " ".join(each.dice)} for each in self.sets]


@dataclass(frozen=True)
class Rollability:
    """Whether some dice can show a board. They can unless there is a `reason`."""

    board: Board
    dice_name: str
    reason: str | None

    def to_json(self) -> dict[str, object]:
        verdict = {"can_roll": self.reason is None, "reason": self.reason}
        return {"board": str(self.board), "dice": self.dice_name, **verdict}

    def rows(self) -> list[dict[str, object]]:
        return [self.to_json()]


@dataclass(frozen=True)
class SpellableWords:
    """The words that some roll of the dice can spell, if its tiles touch."""

    words: list[str]

    def to_json(self) -> Iterator[str]:
        return iter(self.words)

    def rows(self) -> Iterator[dict[str, object]]:
        return ({"word": word} for word in self.words)


def examine_dice(
    settings: Settings, name: object = None, *, can_roll: object = None, words: bool = False
) -> DicePresets | DiceSet | Rollability | SpellableWords:
    """Answer one question about some dice. With nothing given at all, list the presets."""
    if name is not None and DICE.name in settings.overrides:
        raise InputError("The dice are named twice. Give them once.")
    if can_roll is not None and words:
        raise InputError("can_roll and words do not go together. Choose one.")
    settings = settings.with_values({DICE.name: name})
    config = open_settings(settings, "dice")
    if can_roll is not None:
        board = read_tiles(config, can_roll)
        return Rollability(board, config.dice[0], _why_not_rollable(config, board))
    if words:
        return SpellableWords(_spellable_words(config))
    if settings.overrides or settings.config is not None:
        return _dice_set(config)
    presets = (Settings(overrides={DICE.name: preset}) for preset in EDITIONS)
    return DicePresets([_dice_set(open_settings(preset, "dice")) for preset in presets])


def _dice_set(config: ResolvedConfig) -> DiceSet:
    name, dice = config.dice
    edition = EDITIONS[name] if given_dice(config.draft) == name else None
    return DiceSet(name, ["".join(die) for die in dice], edition)


def _why_not_rollable(config: ResolvedConfig, board: Board) -> str | None:
    """Say why the dice cannot show the board, or return None. A layout's cells use no die."""
    from bogglelab.game.rollable import bottleneck

    faces = config.dice[1]
    layout = layout_for_dice(config.draft, len(faces))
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


def _spellable_words(config: ResolvedConfig) -> list[str]:
    """List the words whose tiles some roll shows, with a layout's, wherever they then lie."""
    from bogglelab.game.rollable import Speller

    (name, faces), rules = config.dice, config.rules
    rules.require_supported(Speller.SUPPORTED_RULES, "`dice --words`")
    layout = layout_for_dice(config.draft, len(faces))
    fixed = [(tile,) for _, tile in layout.fixed if tile != BLOCKED]
    speller = Speller([*faces, *fixed], rules.alphabet, layout.open_count + len(fixed))
    words = list(filter(speller, rules.words.words))
    share = f"{len(words):,} of {len(rules.words):,}"
    log.info("The %s dice can spell %s words (%s).", name, share, rules)
    return words
