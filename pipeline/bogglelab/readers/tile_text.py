"""How the text of a row or a die divides into tiles. Failures are ValueErrors with no place."""

import math
import re
import unicodedata
from collections.abc import Sequence

from bogglelab.game.alphabet import continues_tile
from bogglelab.readers import tables

Reading = list[str]

HOLES = frozenset("_-.█")  # other ways to write #

_EITHER_OR = r"\([\w ·]+\|[\w ·|]+\)"
_PIECE = re.compile(rf'(?:{_EITHER_OR}|[^\s,;|"│┃║])+')
_SIGN = re.compile(rf"{_EITHER_OR}|·?.", re.DOTALL)
_SIGN_OR_QU = re.compile(rf"(?i:qu)|{_SIGN.pattern}", re.DOTALL)
_EMPTY_CELL = re.compile(r'[^\s,;"][ "]*+([,;\t])[ "]*+\1[\s,;"]*+.')
_CASES = {code: "a" for code in range(0x530) if continues_tile(chr(code)) and chr(code).isalpha()}
_CASES |= {code: "A" for code in range(0x530) if chr(code).isupper()} | dict(enumerate("qQuU", 1))


def pieces(text: str) -> list[str]:
    """Split text at its separators, into tiles, rows or dice. Refuse an empty cell."""
    if _EMPTY_CELL.search(text):
        raise ValueError('a cell is empty; write "#" for a blocked one')
    return loose_pieces(text)


def loose_pieces(text: str) -> list[str]:
    """Split text at its separators, ignoring empty cells."""
    return _PIECE.findall(unicodedata.normalize("NFC", text))


def signs(run: str) -> list[str]:
    """The characters, except that `(I|S)` and Catalan's `·l` each count as one."""
    return _SIGN.findall(run)


def pattern_of(text: str) -> str:
    """Reduce text to what decides how it divides into tiles: `Cats/quit` gives `Aaaa/quaa`."""
    for pair, kept in {"qu": "\1\3", "Qu": "\2\3", "QU": "\2\4", "qU": "\1\4"}.items():
        text = text.replace(pair, kept)
    return text.translate(_CASES)


def are_tiles(parts: Sequence[str]) -> bool:
    """Whether separated pieces are single tiles, rather than whole rows or dice."""
    short = sum(bool(_SIGN_OR_QU.fullmatch(p)) or (len(p) == 2 and p.istitle()) for p in parts)
    return len(parts) > 1 and 2 * short >= len(parts)


def by_capitals(run: str) -> Reading:
    """Read a run of letters as if each capital starts a tile."""
    tiles: Reading = []
    for sign in signs(run):
        if tiles and tiles[-1][-1].isalpha() and continues_tile(sign[-1]):
            tiles[-1] += sign
        else:
            tiles.append(sign)
    return tiles


def readings(runs: Sequence[str]) -> list[list[list[Reading]]]:
    """The ways to read runs of letters that were written together, likeliest first.

    Each way gives every run its own choices: a letter a tile, and then `qu` as one tile.
    """
    by_letters = [[signs(run), _SIGN_OR_QU.findall(run)] for run in runs]
    stored = [[by_capitals(run)] for run in runs]
    tiles = [tile for [reading] in stored for tile in reading if tile[0] != "("]
    if any(map(continues_tile, tiles)) or not any(continues_tile(tile[-1]) for tile in tiles):
        return [by_letters]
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


def with_holes(rows: list[str]) -> list[str]:
    """Write `_` for empty cells or for spaces, where only that makes the rows equally long."""
    is_even = set.intersection(*(set(widths(row)) for row in rows))
    if is_even and not any(map(_EMPTY_CELL.search, rows)):
        return rows
    for delimiter in tables.DELIMITERS:
        grid = [tables.cells(row, delimiter) for row in rows]
        width, texts = len(grid[0]), [text for row in grid for text in row if text]
        is_grid = texts and width > 1 and all(len(row) == width for row in grid)
        if is_grid and all(len(signs(text)) < 3 or tables.has_digit(text) for text in texts):
            used = [n for n in range(width) if any(row[n] for row in grid)]
            is_whole_board = width > 9 and math.isqrt(width) ** 2 == width
            inside = slice(None) if is_whole_board else slice(used[0], used[-1] + 1)
            return [",".join(text or "_" for text in row[inside]) for row in grid]
    text = "".join(rows)
    if len(set(map(len, rows))) > 1 or not (text.islower() or text.isupper()):
        return rows
    step = 1 if any(row[1::2].strip() for row in rows) else 2  # as in "w i   t s"
    return [row[::step].replace(" ", "_") for row in rows]
