"""Many boards at once, decoded with array operations. What fails here goes to the parser."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bogglelab.game.alphabet import continues_tile
from bogglelab.game.arrays import encoding_of, ranges, to_code_points
from bogglelab.game.board import BONUS_SIGNS, Shape
from bogglelab.readers.board_parser import BoardParser, Group
from bogglelab.readers.tile_text import HOLES, pattern_of

Array = NDArray[Any]
# For a text's pattern: the board's shape, and the start and the length of each tile.
TileLocator = Callable[[str], tuple[Shape, Array] | None]

_MOST_SIGNS = 1 << 23  # at once, which bounds the arrays


def as_arrow(values: Any) -> pa.Array:
    """Values as one Arrow array: of their own type if they share one, and otherwise as text."""
    try:
        if not isinstance(values, pa.Array | pa.ChunkedArray):
            values = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        values = pa.array([None if value is None else str(value) for value in values])
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values


def decode(
    items: Sequence[object] | pa.Array, parser: BoardParser, plan: TileLocator
) -> list[Group]:
    if len(items) > 1 and len(items) * len(str(items[0])) > _MOST_SIGNS:
        half = len(items) // 2
        later = [(where + half, boards) for where, boards in decode(items[half:], parser, plan)]
        return decode(items[:half], parser, plan) + later
    with suppress(ValueError, TypeError, pa.ArrowException):
        text, offsets = _joined(items)
        first = plan(pattern_of(text[: offsets[1]]))
        # In one column, only the parser can tell long tiles from Capitalised rows.
        if first and (first[0].cols > 1 or parser.stored) and not any(h in text for h in HOLES):
            with suppress(ValueError):
                return [_in_stored_form(text, offsets, first[0], parser)]
        return _by_pattern(text, offsets, parser, plan)
    return []


def decode_bonuses(texts: pa.Array, which: Array, shape: Shape) -> tuple[Array, Array]:
    """Bonus codes for some texts, and whether each is sound. An empty one has no bonus."""
    if pa.types.is_nested(texts.type):
        texts = pa.array(list(map(str, texts.to_pylist())))
    texts = pc.utf8_trim_whitespace(texts.take(which).cast(pa.large_string()).fill_null(""))
    row = f"[{BONUS_SIGNS}]" * shape.cols
    is_sound = pc.match_substring_regex(texts, f"^({'[/ ]?'.join([row] * shape.rows)}/?)?$")
    signs = pc.replace_substring(pc.replace_substring(texts, "/", ""), " ", "")
    text, _ = _joined(pc.utf8_rpad(pc.if_else(is_sound, signs, ""), shape.cells, "."))
    codes = text.encode().translate(bytes.maketrans(BONUS_SIGNS.encode(), bytes(range(5))))
    return np.frombuffer(codes, np.uint8).reshape(-1, shape.cells), np.asarray(is_sound)


def _joined(items: Any) -> tuple[str, Array]:
    """The items as one text, and where each starts."""
    items = pa.array(items) if isinstance(items[0], list) else items
    if not isinstance(items, pa.Array):
        texts = [item if isinstance(item, str) else "" for item in items]
        return "".join(texts), np.cumsum([0, *map(len, texts)])
    items = _as_text(items).cast(pa.large_string())
    items = items.fill_null("") if items.null_count else items
    offsets = np.frombuffer(items.buffers()[1], np.int64, len(items) + 1, 8 * items.offset)
    text = str(items.buffers()[2][offsets[0] : offsets[-1]], "utf-8")
    if not text.isascii():
        return text, np.append(0, np.cumsum(pc.utf8_length(items)))
    return text, offsets - offsets[0]


def _as_text(items: pa.Array) -> pa.Array:
    """Lists of tiles or of rows, written with commas and slashes."""
    if not hasattr(items, "offsets"):
        return items
    inner = _as_text(items.values).cast(pa.string())
    if pc.min(items.value_lengths()).as_py() < 2 or pc.any(pc.match_substring(inner, "/")).as_py():
        raise ValueError("as text, the lists would divide in another way")
    lists = type(items).from_arrays(items.offsets, pc.if_else(pc.equal(inner, ""), "_", inner))
    return pc.binary_join(lists, "/" if hasattr(items.values, "offsets") else ",")


def _in_stored_form(text: str, offsets: Array, shape: Shape, parser: BoardParser) -> Group:
    """Every text is in stored form, or all are so without slashes. Otherwise a ValueError."""
    signs = to_code_points(text)
    continues = np.array([continues_tile(chr(code)) for code in range(int(signs.max()) + 1)])
    is_inner = continues.take(signs)
    if "(" in text:
        is_inner[1:] |= np.cumsum((signs == ord("(")).view(np.int8) - (signs == ord(")")))[:-1] > 0
    line = shape.written("." * shape.cells) if "/" in text[: offsets[1]] else "." * shape.cells
    inner, is_cell = np.flatnonzero(is_inner), to_code_points(line) == ord(".")
    lengths = np.diff(offsets - np.searchsorted(inner, offsets))
    if (lengths != len(line)).any() or is_inner[offsets[:-1]].any():
        raise ValueError("the texts are not alike")
    firsts = np.flatnonzero(np.diff(inner, prepend=-2) > 1)  # of each long tile, in `inner`
    cells, starts = signs[~is_inner].astype(np.uint32), inner[firsts] - 1
    sizes = np.diff(firsts, append=len(inner)) + 1
    cells[starts - firsts], names = _long_tiles(signs, starts, sizes)
    cells = cells.reshape(-1, len(line))
    if (cells[:, ~is_cell] != ord("/")).any():
        raise ValueError("the texts are not alike")
    return np.arange(len(cells)), parser.boards(shape, names, cells.compress(is_cell, 1))


def _by_pattern(text: str, offsets: Array, parser: BoardParser, plan: TileLocator) -> list[Group]:
    """Texts with one pattern have their tiles in the same places, so one of each is parsed."""
    kind, patterns = _distinct(to_code_points(pattern_of(text)), offsets)
    signs, plans, groups = to_code_points(text), list(map(plan, patterns)), []
    for shape in {found[0] for found in plans if found}:
        fits = np.array([found is not None and found[0] == shape for found in plans])
        spans = np.array([found[1] for found in plans if found and found[0] == shape])
        where = np.flatnonzero(fits[kind])
        chosen = (np.cumsum(fits) - 1)[kind[where]]
        starts, lengths = spans[:, 0][chosen] + offsets[where, None], spans[:, 1][chosen]
        cells, is_long = signs.take(starts).astype(np.uint32), lengths > 1
        cells[is_long], names = _long_tiles(signs, starts[is_long], lengths[is_long])
        groups.append((where, parser.boards(shape, names, cells)))
    return groups


def _long_tiles(signs: Array, starts: Array, lengths: Array) -> tuple[Array, list[str]]:
    """Codes for tiles of several signs, above those of single signs, and every code's text."""
    singles, offsets = list(map(chr, range(int(signs.max()) + 1))), np.append(0, np.cumsum(lengths))
    codes, texts = _distinct(signs[ranges(starts, lengths)], offsets)
    return len(singles) + codes, singles + texts


def _distinct(signs: Array, offsets: Array) -> tuple[Array, list[str]]:
    """Cut the signs into texts at the offsets. Returns each one's code, and each code's text."""
    buffers = [None, pa.py_buffer(offsets * signs.itemsize), pa.py_buffer(signs)]
    coded = pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers).dictionary_encode()
    texts = [text.decode(encoding_of(signs)) for text in coded.dictionary.to_pylist()]
    return np.frombuffer(coded.indices.buffers()[1], np.int32, len(coded)), texts
