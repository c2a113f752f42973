"""The keys that say where boards come from, and the sources that they make."""

import logging
import math
import re
import string
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bogglelab import values
from bogglelab.config.draft import Draft, InputFile, Key, Table, TableReader
from bogglelab.config.layout_keys import (
    COLS,
    DEFAULT_SIDE,
    LAYOUT,
    ROWS,
    Layout,
    add_bonuses,
    layout_of,
    sets_bonuses,
)
from bogglelab.config.tag_keys import TAGS
from bogglelab.config.word_keys import ENCODING, alphabet_of, column_choice, reading_alphabet
from bogglelab.errors import InputError, error_context
from bogglelab.game.alphabet import BLANK, Alphabet
from bogglelab.game.board import tile_set
from bogglelab.game.editions import EDITIONS
from bogglelab.game.rules import Rules
from bogglelab.game.sources import MAX_BAG_TILES, Bag, BoardFile, Dice, Die, Letters, Source
from bogglelab.game.words import WordList
from bogglelab.messages import quote_value
from bogglelab.readers.board_files import in_file
from bogglelab.readers.board_items import in_memory
from bogglelab.readers.board_parser import BoardParser
from bogglelab.readers.dataframes import is_from_bogglelab, is_table, named_columns, with_index
from bogglelab.readers.dice_files import parse_dice, read_dice
from bogglelab.readers.tables import ColumnChoice
from bogglelab.results.columns import every_column
from bogglelab.values import MAX_BOARDS, MAX_INT64, whole_number

log = logging.getLogger(__name__)


# A preset's name, a file, or each die as text or as its faces.
GivenDice = str | InputFile | tuple[str | tuple[str, ...], ...]


def _die(value: object) -> str | tuple[str, ...]:
    return (
        tuple(map(values.plain_text, value))
        if isinstance(value, list | tuple)
        else values.plain_text(value)
    )


def _dice(value: object, folder: Path) -> GivenDice:
    if isinstance(value, list | tuple) and value:
        return tuple(map(_die, value))
    if not isinstance(value, str | Path):
        raise InputError(
            f'{quote_value(value)} is not a preset such as "new", a file, '
            'or a list such as ["AAEEGN", "HIMNQuU"].'
        )
    return values.preset(value, EDITIONS) or InputFile.at(value, folder)


class InMemory:
    """A value for `boards.file` that holds the boards: a table, a Series or any iterable."""

    def __init__(self, boards: object) -> None:
        is_listing = isinstance(boards, Iterable) and not isinstance(boards, str | bytes | Mapping)
        if not (is_table(boards) or is_listing):
            raise InputError(
                f"{quote_value(boards)} is not a DataFrame, a Series or a list of boards."
            )
        self._boards = boards

    def take(self) -> object:
        """Hand the boards over, which an iterator allows only once."""
        if (boards := self._boards) is None:
            raise InputError("the variants read the boards in different ways. Give them as a list.")
        if isinstance(boards, Iterator):
            self._boards = None
        return boards


def _file(value: object, folder: Path) -> InputFile | InMemory | BoardFile:
    return value if isinstance(value, InMemory | BoardFile) else InputFile.at(value, folder)


def _carry(value: object) -> bool | tuple[str, ...]:
    if isinstance(value, bool) or values.preset(value, ["true", "false"]):
        return values.flag(value) or ()
    return tuple(map(values.plain_text, value if isinstance(value, list | tuple) else [value]))


_DICE = TableReader(values.plain_text, _die, '"AAEEGS"')
_WEIGHTS = TableReader(values.plain_text, values.weight, "{E = 12, Qu = 0.5}")
_COUNTS = TableReader(
    values.plain_text, partial(whole_number, low=0, high=MAX_BAG_TILES), "{E = 12, Z = 1}"
)

COUNT = Key("boards.count", partial(whole_number, low=1, high=MAX_BOARDS))
SEED = Key("boards.seed", partial(whole_number, low=0, high=MAX_INT64))

DICE = Key("boards.dice", _dice, "new", _DICE, names_files=True, is_source=True)
LETTERS = Key(
    "boards.letters", _WEIGHTS.or_preset("uniform", "dictionary"), None, _WEIGHTS, is_source=True
)
BAG = Key("boards.bag", _COUNTS.table, None, _COUNTS, is_source=True)
FILE = Key("boards.file", _file, names_files=True, is_source=True)


COLUMN = Key("boards.column", column_choice)
CARRY = Key("boards.carry", _carry, ())
ON_BAD = Key("boards.on_bad", partial(values.choice, choices=["error", "skip"]))


def given_dice(draft: Draft) -> GivenDice | None:
    """The value of `boards.dice`, or None if the boards come from elsewhere."""
    return draft[DICE] if draft.source_key in (None, DICE) else None


class SourceResolver:
    """Reads each file of dice or boards once, however many drafts name it."""

    def __init__(self, dictionary: Callable[[Draft], WordList], capacity: int | None = None):
        self._dictionary = dictionary
        self._read_dice = lru_cache(capacity)(_read_dice)
        self._scan = lru_cache(capacity)(_scan)
        self._note_fit = lru_cache(capacity)(_note_fit)
        self._frequencies = lru_cache(capacity)(_letter_frequencies)

    def source(self, draft: Draft) -> Source:
        makers = {DICE: self._rolled, LETTERS: self._letters, BAG: _bag, FILE: self._board_file}
        return add_bonuses(makers[draft.source_key or DICE](draft), draft)

    def note_fit(self, source: Source, rules: Rules) -> None:
        """Warn, once, of letters that only the words have, or only the tiles."""
        letters = {spelled for t in source.tiles for spelled in rules.alphabet.spellings(t)}
        if BLANK not in source.tiles:
            is_edition = getattr(source, "name", None) in EDITIONS
            self._note_fit("".join(sorted(letters)), rules.dictionary, source.key, is_edition)

    def dice(self, draft: Draft) -> tuple[str, tuple[Die, ...]]:
        """The name and the faces of a set of dice, whether or not it fills a board."""
        alphabet, given = reading_alphabet(draft), given_dice(draft)
        with error_context(DICE.name):
            if given is None:
                raise InputError("these settings have no dice. Name a preset or a file.")
            if isinstance(given, InputFile):
                name, dice = given.name, self._read_dice(given, alphabet, draft[ENCODING])
            elif isinstance(given, tuple):
                name, dice = draft.value_name(DICE) or "custom", parse_dice(given, alphabet)
            else:
                name = given
                dice = tuple(tuple(map(alphabet.tile, die)) for die in EDITIONS[given].dice)
            for old, new in draft.edits_of(DICE):
                dice = _replace_die(
                    dice, *parse_dice([old], alphabet), *parse_dice([new], alphabet)
                )
            tile_set(face for die in dice for face in die)
        return f"altered {name}" if draft.edits_of(DICE) else name, dice

    def _rolled(self, draft: Draft) -> Source:
        name, dice = self.dice(draft)
        layout = layout_for_dice(draft, len(dice))
        if len(dice) < layout.open_count:
            raise InputError(
                f"boards.dice: a {layout.shape} board needs {layout.open_count:,} dice, but there "
                f"{'is only 1' if len(dice) == 1 else f'are only {len(dice):,}'}. "
                f"Add dice, or {_smaller(layout)}."
            )
        return Dice(layout.shape, dice, name, fixed=layout.fixed)

    def _letters(self, draft: Draft) -> Source:
        alphabet, given, layout = alphabet_of(draft), draft[LETTERS], layout_of(draft)
        name = given if isinstance(given, str) else draft.value_name(LETTERS) or "weighted"
        if given == "uniform":
            table: Table = tuple((letter, 1.0) for letter in alphabet.letters)
        elif isinstance(given, str):
            table = self._frequencies(self._dictionary(draft))

        else:
            table = given or ()
        if draft.edits_of(LETTERS):
            name = "weighted"
        return Letters(layout.shape, _amounts(table, draft, LETTERS), name, fixed=layout.fixed)

    def _board_file(self, draft: Draft) -> Source:
        if draft[LAYOUT] != "none":
            raise InputError("boards.layout: a file's boards bring their own. Remove the key.")
        if isinstance(file := draft[FILE], BoardFile):
            return file
        column, bonuses, carry = board_columns(draft)
        shape, skips = (draft[ROWS], draft[COLS]), draft[ON_BAD] == "skip"
        parser = BoardParser(reading_alphabet(draft), *shape, column, bonuses, carry, skips)
        tags = {entry.partition(".")[0] for entry, _ in draft.edits_of(TAGS)}
        taken = frozenset(map(str.lower, [*every_column(tags), *draft.swept, "variant"]))

        with error_context(FILE.name):
            source = self._scan(file, parser, draft[ENCODING], taken)
        if source.own_bonuses and sets_bonuses(draft):
            raise InputError(f"boards.bonuses: {source.name} has its own. Remove the key.")
        return source


class BoardColumns(NamedTuple):
    """What to read from a table of boards: which column, and which others beside it."""

    column: ColumnChoice | None
    bonuses: bool
    carry: bool | tuple[str, ...]


def board_columns(draft: Draft) -> BoardColumns:
    """The columns to read from a table of boards. Its bonuses count where letters have values."""
    valued = (s.value for s in draft.settings if s.key.name == "rules.letter_values")
    return BoardColumns(
        draft[COLUMN], any(v not in (None, "none") for v in valued), draft[CARRY] or ()
    )


def _read_dice(file: InputFile, alphabet: Alphabet, encoding: str | None) -> tuple[Die, ...]:
    return read_dice(file.existing(EDITIONS), alphabet, encoding=encoding)


def _scan(
    file: InputFile | InMemory,
    parser: BoardParser,
    encoding: str | None,
    taken: frozenset[str],
) -> BoardFile:
    from bogglelab.readers.board_scan import scan_boards  # pyarrow is slow to import

    if isinstance(file, InputFile):
        path = file.existing().absolute()
        name, batches = path.name, in_file(path, parser, encoding)
    else:
        boards, name, path = file.take(), "memory", None
        if is_table(boards):
            batches = in_memory(named_columns(with_index(boards)), parser)
        else:
            parser = replace(parser, column=1)
            batches = in_memory([("board", boards)], parser, is_stored=is_from_bogglelab(boards))
    return scan_boards(batches, parser, name, path, taken)


def _note_fit(on_tiles: str, dictionary: WordList, kind: str, is_edition: bool) -> None:
    """Warn of letters that only the tiles have, or only the words.

    Missing letters from A to Z pass as deliberate, unless the dice are those of an edition.
    """
    text, tile = dictionary.text, "die" if kind == "dice" else "tile"
    if unused := sorted({sign for sign in on_tiles if not sign.isascii() and sign not in text}):
        log.warning("No word has the letters %s. Check rules.dictionary.", ", ".join(unused))
    letters = string.ascii_uppercase if text.isascii() else set(text[:: len(text) // 10**6 + 1])
    lacking = sorted({s for s in letters if (is_edition or not s.isascii())} - {*on_tiles, "\n"})
    if lacking and kind != "file":
        share = len(re.findall(f"[{''.join(lacking)}].*", text)) / len(dictionary)
        if share >= 0.005:
            *others, last = lacking
            log.warning(
                "No %s has %s, so %.0f%% of the words can never appear. Use other %s, or spell "
                'such letters another way, as with rules.spell = {"Ä" = "AE"}.',
                tile,
                f"{', '.join(others)} or {last}" if others else last,
                100 * share,
                "dice" if kind == "dice" else "tiles",
            )


def _letter_frequencies(dictionary: WordList) -> Table:
    """Each letter's share of a hundred, so that `boards.letters.E = 14` has a scale."""
    counts = np.bincount(dictionary.code_points())
    counts[ord("\n")] = 0
    total = int(counts.sum())
    return tuple((chr(code), 100 * int(counts[code]) / total) for code in np.flatnonzero(counts))


def _replace_die(dice: tuple[Die, ...], old: Die, new: Die) -> tuple[Die, ...]:
    """Put the new die in the old one's place, so that one seed rolls nearly the same boards."""
    for position, die in enumerate(dice):
        if sorted(die) == sorted(old):
            return (*dice[:position], new, *dice[position + 1 :])
    raise InputError(f"there is no die {''.join(old)} to replace. `bogglelab dice` shows a set.")


def _bag(draft: Draft) -> Source:
    given, layout = draft[BAG], layout_of(draft)
    counts = _amounts(given or (), draft, BAG)
    total = sum(count for _, count in counts)
    if total > MAX_BAG_TILES:
        raise InputError(f"boards.bag holds {total:,} tiles; the limit is {MAX_BAG_TILES:,}.")
    if total < layout.open_count:
        raise InputError(
            f"boards.bag: a {layout.shape} board needs {layout.open_count:,} tiles, but the bag "
            f"holds {total:,}. Add tiles, or {_smaller(layout)}."
        )
    return Bag(layout.shape, counts, fixed=layout.fixed)


def _smaller(layout: Layout) -> str:
    return "change boards.layout" if layout.fixed else "set boards.rows and boards.cols"


def _amounts(table: Table, draft: Draft, key: Key[Any]) -> Table:
    """The weights or counts that are above zero, in tile order, after the edits to `key`."""
    alphabet, edits = reading_alphabet(draft), draft.edits_of(key)
    with error_context(key.name):
        if not table and len(edits) == 1:
            raise InputError(f"there is no table in which to change {edits[0][0]}. Set {key} too.")
        amounts = dict(by_tile(table, alphabet))
        for edit in edits:
            amounts |= by_tile((edit,), alphabet)
        tiles = tile_set(tile for tile, amount in amounts.items() if amount > 0)
        if not tiles:
            raise InputError("no tile is above 0. Give at least one, as in {E = 12}.")
    return tuple((tile, amounts[tile]) for tile in tiles)


def by_tile(table: Table, alphabet: Alphabet) -> Mapping[str, Any]:
    """Return a table whose keys name tiles, with each key in its stored form."""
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


def layout_for_dice(draft: Draft, count: int) -> Layout:
    """Return the layout for `count` dice. With no shape set, it is the square that they fill."""
    side = math.isqrt(count)
    return layout_of(draft, side if side * side == count else DEFAULT_SIDE)
