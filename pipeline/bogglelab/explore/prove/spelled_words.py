"""The words that fit on a board, as the tiles that spell them, and grouped by their patterns.

An *atom* is a set of tiles that are allowed in just the same cells of a class. A word's *pattern*
is the atom of each of its tiles. Words with one pattern have the same paths on the class, so those
are traced only once.
"""

from array import array
from collections.abc import Sequence
from itertools import chain, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.errors import InputError
from bogglelab.explore.prove.arena import MAX_SLOTS
from bogglelab.game.arrays import Integers, look_up
from bogglelab.game.board import MAX_TILES, TileSet
from bogglelab.game.rules import Rules
from bogglelab.game.tiling import Tiling

MAX_SPELLINGS = 5_000_000
NO_TILE = MAX_TILES  # which pads a spelling to `MAX_SLOTS`


class SpelledWords(NamedTuple):
    """A row for each way to spell a word with tiles."""

    tiles: NDArray[np.uint8]  # [spelling, place]
    values: NDArray[np.int32]  # [spelling, place]: of those tiles; no places without letter values
    lengths: Integers  # [spelling]: the word's letters


class Patterns(NamedTuple):
    """The spellings that a class's tiles allow, in the order of their patterns."""

    atoms: NDArray[np.uint8]  # [pattern, place], padded with NO_TILE
    sizes: Integers  # [pattern]: its places
    shared: Integers  # [pattern]: how many first places it has in common with the one before
    starts: Integers  # [pattern]: where its spellings begin, and then where all end
    rows: Integers  # [spelling]: its row in `SpelledWords`
    digits: Integers  # [spelling]: for each place, from the lowest digit, the tile within its atom
    repeats: NDArray[np.bool_]  # [spelling]: whether it has some tile twice


def spell_words(rules: Rules, tiles: TileSet, cells: int) -> SpelledWords:
    """Find every way to spell the rules' words in at most so many of these tiles."""
    options: dict[str, list[tuple[int, int]]] = {}  # by piece: each tile and its value
    for code, tile in enumerate(tiles):
        for piece in dict.fromkeys(rules.alphabet.spellings(tile)):
            options.setdefault(piece, []).append((code, rules.tile_value(tile, piece)))
    words, tiling = rules.words, Tiling(options)

    # Most words have one tile for each letter and no other spelling, and arrays do those at once.
    is_plain = np.ones(len(words), np.bool_)
    for piece, each in options.items():
        if len(piece) > 1 or len(each) > 1:
            is_plain &= np.array([piece not in word for word in words.words], np.bool_)
    letters = words.code_points()
    table = np.zeros((int(letters.max(initial=0)) + 1, 2), np.int32) - 1
    for piece, each in options.items():
        if len(piece) == 1 and ord(piece) < len(table):
            table[ord(piece)] = each[0]
    ids = np.flatnonzero(is_plain & (words.lengths <= cells))
    places = np.arange(MAX_SLOTS)
    rows = table[letters.take(words.starts[ids, None] + places, mode="clip")]
    rows[places >= words.lengths[ids, None]] = NO_TILE, 0
    can_spell = (rows[:, :, 0] >= 0).all(axis=1)

    other_ids, other_rows = _spell_each(
        words.words, np.flatnonzero(~is_plain), tiling, options, cells
    )
    rows = np.concatenate([rows[can_spell], other_rows])
    values = rows[:, : MAX_SLOTS if rules.letter_values else 0, 1].copy()
    lengths = words.lengths[np.concatenate([ids[can_spell], other_ids])]
    return SpelledWords(rows[:, :, 0].astype(np.uint8), values, lengths)


def _spell_each(
    words: Sequence[str],
    ids: Integers,
    tiling: Tiling,
    options: dict[str, list[tuple[int, int]]],
    cells: int,
) -> tuple[Integers, NDArray[np.int32]]:
    """Spell some words in every way. Return each row's word, and [row, place, tile or value]."""
    owners, numbers = array("q"), array("i")
    for word_id in ids.tolist():
        for cut in tiling.cuts(words[word_id], cells):
            padding = [(NO_TILE, 0)] * (MAX_SLOTS - len(cut))
            for spelling in product(*(options[piece] for piece in cut)):
                owners.append(word_id)
                numbers.extend(chain(*spelling, *padding))
                if len(owners) > MAX_SPELLINGS:
                    raise InputError(
                        f"The long and either/or tiles spell the words in over {MAX_SPELLINGS:,} "
                        "ways, which is the limit for `prove`. Use fewer such tiles."
                    )
    return np.array(owners, np.int64), np.array(numbers, np.int32).reshape(-1, MAX_SLOTS, 2)


def group_by_pattern(words: SpelledWords, atoms: Sequence[Sequence[int]]) -> Patterns:
    """Sort the spellings by their patterns, leaving out those with a tile that is in no atom."""
    atom_of = np.full(MAX_TILES + 1, NO_TILE, np.uint8)
    digit_of = np.zeros(MAX_TILES + 1, np.uint8)
    for number, atom in enumerate(atoms):
        atom_of[list(atom)], digit_of[list(atom)] = number, range(len(atom))
    patterns = look_up(atom_of, words.tiles)
    rows = np.flatnonzero(_are_equal(patterns == NO_TILE, words.tiles == NO_TILE))
    halves = patterns[rows].view(">u8").astype(np.uint64)
    rows = rows[np.lexsort((halves[:, 1], halves[:, 0]))]
    patterns, tiles = patterns[rows], words.tiles[rows]

    is_first = np.ones(len(rows), np.bool_)
    is_first[1:] = ~_are_equal(patterns[1:], patterns[:-1])
    distinct = patterns[is_first]
    shared = np.zeros(len(distinct), np.int64)
    shared[1:] = (distinct[1:] != distinct[:-1]).argmax(axis=1)
    digits = look_up(digit_of, tiles)
    ordered = np.sort(tiles, axis=1)
    return Patterns(
        atoms=distinct,
        sizes=(distinct != NO_TILE).sum(axis=1),
        shared=shared,
        starts=np.append(np.flatnonzero(is_first), len(rows)),
        rows=rows,
        digits=(digits[:, ::2] | digits[:, 1::2] << 4).view("<i8").ravel(),
        repeats=((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] != NO_TILE)).any(axis=1),
    )


def _are_equal(a: NDArray[Any], b: NDArray[Any]) -> NDArray[np.bool_]:
    """Compare rows of 16 bytes, as two numbers each."""
    is_equal = a.view(np.uint64) == b.view(np.uint64)
    return np.asarray(is_equal[:, 0] & is_equal[:, 1])
