"""Many boards that are written alike, decoded with array operations."""

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.alphabet import MAX_TILE_LETTERS, Alphabet, continues_tile
from bogglelab.game.board import MAX_TILES, Boards, Shape

_SIGNS = 1 << 16  # ids below this are UTF-16 code units; the rest are tiles of several letters


def decode_alike(texts: list[str], shape: Shape, alphabet: Alphabet) -> Boards | None:
    """None unless every text has this shape, in stored form or as one run of letters."""
    text = "\n".join(texts) + "\n"
    if text.isascii() and alphabet.language != "tr" and text.islower():
        text = text.upper()
    if continues_tile(text[0]):
        return None
    joined = _join_tiles(np.frombuffer(text.encode("utf-16-le", "surrogatepass"), np.uint16))
    if joined is None:
        return None
    ids, long_tiles = joined
    template = _template(shape, slashes="/" in texts[0])
    if len(ids) != len(texts) * len(template):
        return None
    ids = ids.reshape(len(texts), -1)
    if (ids[:, template != 0] != template[template != 0]).any():
        return None
    return _encoded(ids[:, template == 0], long_tiles, shape, alphabet)


def _template(shape: Shape, *, slashes: bool) -> NDArray[np.uint8]:
    """A board's line, with a zero for each cell."""
    line = (b"/" if slashes else b"").join([bytes(shape.cols)] * shape.rows)
    return np.frombuffer(line + (b"/\n" if slashes and shape.rows == 1 else b"\n"), np.uint8)


def _join_tiles(signs: NDArray[np.uint16]) -> tuple[NDArray[np.uint32], list[str]] | None:
    """One id for each tile or separator, and the tiles that the ids from `_SIGNS` up stand for."""
    is_small = np.zeros(_SIGNS, np.bool_)
    is_small[signs] = True
    for sign in np.flatnonzero(is_small).tolist():
        is_small[sign] = continues_tile(chr(sign))
    small = is_small[signs]
    ids = signs[~small].astype(np.uint32)
    positions = np.flatnonzero(small)
    owners = positions - np.arange(len(positions)) - 1  # the tile that each small letter continues
    long_ids, firsts, which = np.unique(owners, return_index=True, return_inverse=True)
    depths = np.arange(len(positions)) - firsts[which] + 1
    if (depths >= MAX_TILE_LETTERS).any():
        return None
    spellings = np.zeros((len(long_ids), MAX_TILE_LETTERS), np.uint16)
    spellings[:, 0] = ids[long_ids]
    spellings[which, depths] = signs[positions]
    distinct, numbers = np.unique(spellings.view(np.uint64).ravel(), return_inverse=True)
    ids[long_ids] = _SIGNS + numbers
    rows = distinct.view(np.uint16).reshape(-1, MAX_TILE_LETTERS).tolist()
    return ids, ["".join(map(chr, row)).rstrip("\0") for row in rows]


def _encoded(
    ids: NDArray[np.uint32], long_tiles: list[str], shape: Shape, alphabet: Alphabet
) -> Boards | None:
    present = np.zeros(_SIGNS + len(long_tiles), np.bool_)
    present[ids] = True
    used = np.flatnonzero(present).tolist()
    try:
        names = [alphabet.tile(chr(i) if i < _SIGNS else long_tiles[i - _SIGNS]) for i in used]
    except ValueError:
        return None
    tiles = tuple(sorted(set(names)))
    if len(tiles) > MAX_TILES:
        return None
    codes = np.zeros(len(present), np.uint8)
    codes[used] = [tiles.index(name) for name in names]
    return Boards(shape, tiles, np.ascontiguousarray(codes[ids]))
