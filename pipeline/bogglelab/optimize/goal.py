"""What a search looks for, resolved from what the user asked."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from bogglelab.adhoc.setup import Setup
from bogglelab.errors import InputError
from bogglelab.game.board import Shape, TileSet, tile_set
from bogglelab.game.rules import Rules
from bogglelab.game.sources import Dice
from bogglelab.game.words import WordList
from bogglelab.reading.wordlists import read_word_list
from bogglelab.results.columns import numeric_columns
from bogglelab.results.expressions import Range
from bogglelab.settings.draft import InputFile
from bogglelab.settings.output import parse_keep
from bogglelab.settings.sources import FILE, given_dice, shape_for_dice
from bogglelab.settings.values import about, choice, shown

OBJECTIVES = ("score", "word_count")
MAX_REQUIRED_LETTERS = 255


@dataclass(frozen=True)
class Goal:
    rules: Rules
    shape: Shape
    tiles: TileSet
    objective: str
    dice: Dice | None  # that must be able to show the board
    required: tuple[str, ...]
    forbidden: WordList
    keep: tuple[Range, ...]  # if there are any, the highest board is no better than another

    @classmethod
    def of(
        cls,
        setup: Setup,
        *,
        objective: object = "score",
        rollable: bool = False,
        require: object = (),
        forbid: object = None,
        keep: object = (),
    ) -> "Goal":
        with about("objective"):
            objective = choice(objective, OBJECTIVES)
        with about("keep"):
            ranges = _ranges(keep)
        with about("require"):
            required = _required(require, setup.rules)
        with about("forbid"):
            forbidden = _forbidden(forbid, setup.rules)
        shape, tiles, dice = _material(setup, rollable)
        return cls(setup.rules, shape, tiles, objective, dice, required, forbidden, ranges)

    def __str__(self) -> str:
        parts = [f"{self.shape} boards"]
        if self.dice:
            parts.append(f"rollable with the {self.dice.name} dice")
        if self.required:
            parts.append(f"holding {' and '.join(self.required)}")
        if self.forbidden:
            parts.append(f"free of {len(self.forbidden):,} forbidden words")
        return ", ".join([*parts, *map(str, self.keep)]) + f"; {self.rules}"


def _material(setup: Setup, rollable: bool) -> tuple[Shape, TileSet, Dice | None]:
    draft = setup.draft
    letters = map(setup.alphabet.tile, setup.alphabet.letters)
    if draft[FILE] is not None and not rollable:
        file = setup.any_source
        return file.shape, tile_set([*letters, *file.tiles]), None
    if given_dice(draft) is not None and not rollable:
        # Free of the dice, a board needs neither enough of them nor only their letters.
        dice = setup.dice[1]
        tiles = tile_set([*letters, *(face for die in dice for face in die)])
        return shape_for_dice(draft, len(dice)), tiles, None
    source = setup.source
    return source.shape, source.tiles, source.as_dice() if rollable else None


def _several(value: object) -> list[object]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _ranges(keep: object) -> tuple[Range, ...]:
    return (
        parse_keep(keep if isinstance(keep, Mapping) else _several(keep))
        .over(numeric_columns())
        .ranges
    )


def _required(require: object, rules: Rules) -> tuple[str, ...]:
    words = set()
    for given in _several(require):
        word = rules.alphabet.fold(given.strip()) if isinstance(given, str) else ""
        if not word.isalpha():
            raise InputError(f"{shown(given)} is not one word of letters. Give each on its own.")
        words.add(word)
    if sum(map(len, words)) > MAX_REQUIRED_LETTERS:
        raise InputError(f"the words together have over {MAX_REQUIRED_LETTERS} letters, the limit.")
    return tuple(sorted(words, key=lambda word: (-len(word), word)))


def _forbidden(forbid: object, rules: Rules) -> WordList:
    paths = [InputFile.at(file, Path()).existing() for file in _several(forbid)]
    return WordList.of(word for p in paths for word in read_word_list(p, rules.alphabet).words)
