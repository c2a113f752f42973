"""The tables of points that have names.

Those of phone games come from players' solvers, not from the publishers: see docs/games.md.
"""

from collections.abc import Mapping
from typing import TypeVar

from bogglelab.game.words import MAX_WORD_LETTERS

# Keeps the score of a board that holds every word of the largest list far inside 64 bits.
MAX_POINTS = 1_000_000_000

T = TypeVar("T")

_LENGTHS = range(1, MAX_WORD_LETTERS + 1)
_STANDARD = {1: 1, 5: 2, 6: 3, 7: 5, 8: 11}

# Points by length. Each entry holds until the next.
SCORINGS = {
    "standard": _STANDARD,
    "length": {length: length for length in _LENGTHS},
    "super-big": _STANDARD | {length: 2 * length for length in _LENGTHS[8:]},
    "word-hunt": {3: 100, 4: 400, 5: 800} | {n: 400 * n - 1000 for n in _LENGTHS[5:]},
    "ruzzle": {5: 5, 6: 10, 7: 15, 8: 20, 9: 25},
    "scramble": {5: 3, 6: 6, 7: 10, 8: 15, 9: 20, 10: 25},
    "none": {1: 0},
}


def _by_letter(*groups: str) -> dict[str, int]:
    """The first group's letters are worth 1, the second's 2, and so on."""
    return {letter: value for value, group in enumerate(groups, 1) for letter in group}


LETTER_VALUES = {
    "ruzzle": _by_letter("AEILNORST", "DU", "GM", "BCFHPVWY", "K", "", "", "X", "", "JQZ"),
    "ruzzle-fr": _by_letter("AEILNORSTU", "DGM", "BCP", "FHV", "", "", "", "JQ", "", "KWXYZ"),
    "scramble": _by_letter("AEIORST", "DLNU", "GHY", "BCFMPW", "KV", "", "", "X", "", "JZ")
    | {"Qu": 10},
    "wordament": _by_letter("E", "AINORST", "CDL", "GHMPU", "BFY", "KVW", "", "QZ", "X", "J"),
}


def by_length(entries: Mapping[int, T], before: T) -> tuple[T, ...]:
    """A value for every length from 0: each entry holds until the next."""
    values = [before]
    for length in _LENGTHS:
        values.append(entries.get(length, values[-1]))
    return tuple(values)
