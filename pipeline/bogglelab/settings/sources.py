"""From a draft to its source of boards."""

import math
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.board import MAX_CELLS, Shape, tile_set
from bogglelab.game.editions import EDITIONS
from bogglelab.game.sources import MAX_BAG_TILES, Bag, BoardFile, Dice, Die, Letters, Source
from bogglelab.game.words import WordList
from bogglelab.reading.dice import parse_dice, read_dice
from bogglelab.settings.draft import Draft, InputFile, Table
from bogglelab.settings.rules import alphabet_of
from bogglelab.settings.values import about

DEFAULT_SIDE = 4


class SourceResolver:
    """Reads each file of dice or boards once, however many drafts name it."""

    def __init__(self, dictionary: Callable[[Draft], WordList], capacity: int | None = None):
        self._dictionary = dictionary
        self._read_dice = lru_cache(capacity)(_read_dice)
        self._scan = lru_cache(capacity)(_scan)
        self._frequencies = lru_cache(capacity)(_letter_frequencies)

    def source(self, draft: Draft) -> Source:
        if draft.file is not None:
            return self._board_file(draft, draft.file)
        if draft.letters is not None or draft.edits_of("boards.letters"):
            return self._letters(draft)
        if draft.bag is not None or draft.edits_of("boards.bag"):
            return _bag(draft)
        name, dice = self.dice(draft)
        shape = shape_for_dice(draft, len(dice))
        if len(dice) < shape.cells:
            raise InputError(
                f"boards.dice: a {shape} board needs {shape.cells:,} dice, but there "
                f"{'is only 1' if len(dice) == 1 else f'are only {len(dice):,}'}. "
                "Add dice, or set boards.rows and boards.cols."
            )
        return Dice(shape, dice, name)

    def dice(self, draft: Draft) -> tuple[str, tuple[Die, ...]]:
        """The name and the faces of a set of dice, whether or not it fills a board."""
        alphabet, given = alphabet_of(draft), draft.dice
        with about("boards.dice"):
            if given is None:
                raise InputError("these settings have no dice. Name a preset or a file.")
            if isinstance(given, InputFile):
                name, dice = given.name, self._read_dice(given, alphabet)
            elif isinstance(given, tuple):
                name, dice = "custom", parse_dice(given, alphabet)
            else:
                known = EDITIONS[given] if isinstance(given, str) else given
                name = given if isinstance(given, str) else given.name
                dice = tuple(tuple(map(alphabet.tile, die)) for die in known.dice)
            for old, new in draft.edits_of("boards.dice"):
                dice = _replace_die(
                    dice, *parse_dice([old], alphabet), *parse_dice([new], alphabet)
                )
            tile_set(face for die in dice for face in die)
        return f"altered {name}" if draft.edits_of("boards.dice") else name, dice

    def _letters(self, draft: Draft) -> Letters:
        alphabet, given = alphabet_of(draft), draft.letters
        name = given if isinstance(given, str) else "weighted"
        if given == "uniform":
            table: Table = tuple((letter, 1.0) for letter in alphabet.letters)
        elif isinstance(given, str):
            table = self._frequencies(self._dictionary(draft))
        elif isinstance(given, Letters):
            name, table = given.name, given.weights
        else:
            table = given or ()
        if draft.edits_of("boards.letters"):
            name = "weighted"
        return Letters(_shape(draft), _amounts(table, draft, "boards.letters"), name)

    def _board_file(self, draft: Draft, file: InputFile | BoardFile) -> BoardFile:
        if isinstance(file, BoardFile):
            return file
        with about("boards.file"):
            return self._scan(file, alphabet_of(draft), draft.rows, draft.cols)


def _read_dice(file: InputFile, alphabet: Alphabet) -> tuple[Die, ...]:
    return read_dice(file.existing(EDITIONS), alphabet)


def _scan(file: InputFile, alphabet: Alphabet, rows: int | None, cols: int | None) -> BoardFile:
    from bogglelab.reading.board_files import scan_boards

    return scan_boards(file.existing().absolute(), alphabet, rows=rows, cols=cols)


def _letter_frequencies(dictionary: WordList) -> Table:
    """Per hundred letters, so that `boards.letters.E = 14` has a scale."""
    counts = np.bincount(dictionary.code_points())
    counts[ord("\n")] = 0
    total = int(counts.sum())
    return tuple((chr(code), 100 * int(counts[code]) / total) for code in np.flatnonzero(counts))


def _replace_die(dice: tuple[Die, ...], old: Die, new: Die) -> tuple[Die, ...]:
    """The new die takes the old one's place, so that one seed rolls nearly the same boards."""
    for position, die in enumerate(dice):
        if sorted(die) == sorted(old):
            return (*dice[:position], new, *dice[position + 1 :])
    raise InputError(f"there is no die {''.join(old)} to replace. `bogglelab dice` shows a set.")


def _bag(draft: Draft) -> Bag:
    bag = Bag(_shape(draft), _amounts(draft.bag or (), draft, "boards.bag"))
    total = sum(count for _, count in bag.counts)
    if total > MAX_BAG_TILES:
        raise InputError(f"boards.bag holds {total:,} tiles; the limit is {MAX_BAG_TILES:,}.")
    if total < bag.shape.cells:
        raise InputError(
            f"boards.bag: a {bag.shape} board needs {bag.shape.cells:,} tiles, but the bag "
            f"holds {total:,}. Add tiles, or set boards.rows and boards.cols."
        )
    return bag


def _amounts(table: Table, draft: Draft, key: str) -> Table:
    """The weights or counts that are above zero, in tile order, after the edits to `key`."""
    alphabet, edits = alphabet_of(draft), draft.edits_of(key)
    with about(key):
        if not table and len(edits) == 1:
            raise InputError(f"there is no table in which to change {edits[0][0]}. Set {key} too.")
        amounts = dict(_by_tile(table, alphabet))
        for edit in edits:
            amounts |= _by_tile((edit,), alphabet)
        tiles = tile_set(tile for tile, amount in amounts.items() if amount > 0)
        if not tiles:
            raise InputError("no tile is above 0. Give at least one, as in {E = 12}.")
    return tuple((tile, amounts[tile]) for tile in tiles)


def _by_tile(table: Table, alphabet: Alphabet) -> Mapping[str, Any]:
    amounts = {}
    for written, amount in table:
        try:
            tile = alphabet.tile(written)
        except ValueError as error:
            raise InputError(f'"{written[:20]}" is not a tile: {error}.') from None
        if tile in amounts:
            raise InputError(f'"{written}" is the tile {tile}, which is given twice. Remove one.')
        amounts[tile] = amount
    return amounts


def shape_for_dice(draft: Draft, count: int) -> Shape:
    side = math.isqrt(count)
    return _shape(draft, side if side * side == count else DEFAULT_SIDE)


def _shape(draft: Draft, side: int = DEFAULT_SIDE) -> Shape:
    shape = Shape(draft.rows or side, draft.cols or side)
    if shape.cells > MAX_CELLS:
        raise InputError(
            f"boards.rows and boards.cols: a {shape} board has {shape.cells:,} cells; "
            f"the limit is {MAX_CELLS:,}."
        )
    return shape
