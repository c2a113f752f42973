"""How the text of a row or a die divides into tiles. Failures are ValueErrors with no place."""

import re
import unicodedata
from collections.abc import Sequence

from bogglelab.game.alphabet import BLOCKED, continues_tile

Reading = list[str]

_PIECE = re.compile(r'[^\s,;|"│┃║]+')
_EMPTY_CELL = re.compile(r'[^\s,;"][ "]*+([,;\t])[ "]*+\1[\s,;"]*+.')
_QU = re.compile("qu|.", re.IGNORECASE | re.DOTALL)


def pieces(text: str) -> list[str]:
    """What stands between separators: tiles, rows or dice."""
    if _EMPTY_CELL.search(text):
        raise ValueError(f'a cell is empty; write "{BLOCKED}" for a blocked one')
    return loose_pieces(text)


def loose_pieces(text: str) -> list[str]:
    return _PIECE.findall(unicodedata.normalize("NFC", text))


def are_tiles(parts: Sequence[str]) -> bool:
    """Whether separated pieces are single tiles, rather than whole rows or dice."""
    short = sum(len(p) == 1 or p.lower() == "qu" or (len(p) == 2 and p.istitle()) for p in parts)
    return len(parts) > 1 and 2 * short >= len(parts)


def by_capitals(run: str) -> Reading:
    """The stored form, in which a capital starts a tile."""
    tiles: Reading = []
    for sign in run:
        if tiles and tiles[-1] != BLOCKED and continues_tile(sign):
            tiles[-1] += sign
        else:
            tiles.append(sign)
    return tiles


def readings(runs: Sequence[str]) -> list[list[list[Reading]]]:
    """The ways to read runs of letters that were written together, likeliest first.

    Each way gives every run its own choices: a letter a tile, and then `qu` as one tile.
    """
    by_letters = [[list(run), _QU.findall(run)] for run in runs]
    starts = [run[:1] for run in runs] + [after[:1] for r in runs for after in r.split(BLOCKED)[1:]]
    if any(map(continues_tile, starts)) or not any(map(continues_tile, "".join(runs))):
        return [by_letters]
    stored = [[by_capitals(run)] for run in runs]
    if any(sign.isupper() for run in runs for sign in run[1:]):
        return [stored]
    # Merely Capitalised: "Cats" is four tiles, but "Th" is one.
    if all(len(run) > 2 and run.isalpha() for run in runs):
        return [by_letters, stored]
    return [stored, by_letters]


def widths(text: str) -> list[int]:
    """How many tiles a row or a die may have, likeliest first."""
    parts = loose_pieces(text.replace("/", " "))
    if are_tiles(parts) or not parts:
        return [len(parts)]
    way = readings(parts)[0]
    return [sum(len(choices[end]) for choices in way) for end in (0, -1)]
