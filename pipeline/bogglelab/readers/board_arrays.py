"""Many boards at once, decoded with array operations. What fails here goes to the parser."""

import json
import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bogglelab.game.arrays import to_code_points
from bogglelab.game.board import BONUS_SIGNS, BoardBatch, Shape
from bogglelab.game.codec import join_texts, number_long_tiles, number_texts, split_boards
from bogglelab.readers.board_parser import BoardParser
from bogglelab.readers.tile_text import HOLES, pattern_of

Array = NDArray[Any]
# For a text's pattern: the board's shape, and the start and the length of each tile.
TileLocator = Callable[[str], tuple[Shape, Array] | None]

_MOST_SIGNS = 1 << 23  # at once, which bounds the arrays


def as_arrow(values: Any) -> pa.Array:
    """Return values as one Arrow array: of their own type if that keeps them all, or else as text."""
    if not isinstance(values, pa.Array | pa.ChunkedArray):
        try:
            array = pa.array(values, from_pandas=True)
        except (pa.ArrowException, OverflowError, UnicodeError):
            return as_text(values)
        if isinstance(values, list) and not _keeps_all(array, values):
            return as_text(values)
        values = array
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values


def as_text(values: Iterable[object]) -> pa.Array:
    """Write values of any kinds as text. Lists and objects become JSON."""
    texts = []
    for value in values:
        if isinstance(value, dict | list | bool):
            value = json.dumps(value, ensure_ascii=False, default=str)
        is_missing = value is None or (isinstance(value, float) and math.isnan(value))
        # Arrow has no place for half of a surrogate pair.
        texts.append(None if is_missing else str(value).encode(errors="backslashreplace"))
    return pa.array(texts, pa.string())


def _keeps_all(array: pa.Array, values: list[object]) -> bool:
    """Say whether Arrow has neither made a number of `true` nor given an object others' keys."""
    if "struct" in str(array.type):
        return bool(array.to_pylist() == values)
    return not (pa.types.is_floating(array.type) and bool in map(type, values))


def decode(
    items: Sequence[object] | pa.Array, parser: BoardParser, locate: TileLocator
) -> list[BoardBatch]:
    """Decode the items that array operations can. Each batch's ids are positions among them."""
    if len(items) > 1 and len(items) * len(str(items[0])) > _MOST_SIGNS:
        half = len(items) // 2
        earlier, later = decode(items[:half], parser, locate), decode(items[half:], parser, locate)
        return earlier + [batch._replace(ids=batch.ids + half) for batch in later]
    with suppress(ValueError, TypeError, pa.ArrowException):
        text, offsets = _joined(items)
        first = text[: offsets[1]]
        located = locate(pattern_of(first))
        # In one column, only the parser can tell long tiles from Capitalised rows.
        if located and located[0].cols > 1 and not any(hole in text for hole in HOLES):
            with suppress(ValueError):
                tiles = split_boards(text, offsets, located[0], has_slashes="/" in first)
                return [BoardBatch.numbered(parser.boards(*tiles))]
        return _by_pattern(text, offsets, parser, locate)
    return []


def decode_bonuses(texts: pa.Array, which: Array, shape: Shape) -> tuple[Array, Array]:
    """Decode the bonuses of some texts, and say which are sound. An empty text has no bonus."""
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
    """Join the items as `join_texts` does, once any lists are written out as text."""
    if isinstance(items[0], list):
        items = pa.array(items)
    return join_texts(_lists_as_text(items) if isinstance(items, pa.Array) else items)


def _lists_as_text(items: pa.Array) -> pa.Array:
    """Write lists of tiles, or of rows, as text with commas and slashes."""
    if not hasattr(items, "offsets"):
        return items
    inner = _lists_as_text(items.values).cast(pa.string())
    if pc.min(items.value_lengths()).as_py() < 2 or pc.any(pc.match_substring(inner, "/")).as_py():
        raise ValueError("as text, the lists would divide in another way")
    lists = type(items).from_arrays(items.offsets, pc.if_else(pc.equal(inner, ""), "_", inner))
    return pc.binary_join(lists, "/" if hasattr(items.values, "offsets") else ",")


def _by_pattern(
    text: str, offsets: Array, parser: BoardParser, locate: TileLocator
) -> list[BoardBatch]:
    """Decode texts by parsing one of each pattern, whose tiles all lie in the same places."""
    kind, patterns = number_texts(to_code_points(pattern_of(text)), offsets)
    signs, located, groups = to_code_points(text), list(map(locate, patterns)), []
    for shape in {found[0] for found in located if found}:
        fits = np.array([found is not None and found[0] == shape for found in located])
        spans = np.array([found[1] for found in located if found and found[0] == shape])
        where = np.flatnonzero(fits[kind])
        chosen = (np.cumsum(fits) - 1)[kind[where]]
        starts, lengths = spans[:, 0][chosen] + offsets[where, None], spans[:, 1][chosen]
        cells, is_long = signs.take(starts).astype(np.uint32), lengths > 1
        cells[is_long], names = number_long_tiles(signs, starts[is_long], lengths[is_long])
        groups.append(BoardBatch(where, parser.boards(shape, names, cells)))
    return groups
