"""Boards that a person typed, or that a program holds in memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import Any

from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.board import Board, Boards
from bogglelab.reading.board_arrays import decode_alike
from bogglelab.reading.board_layout import boards_in_text
from bogglelab.reading.board_parser import BoardParser
from bogglelab.reading.json_values import is_json
from bogglelab.reading.text import excerpt

CHUNK = 65_536
_CHUNK_CELLS = 64 * CHUNK


def parse_board(
    text: str, alphabet: Alphabet, *, rows: int | None = None, cols: int | None = None
) -> Board:
    """One board: on one line, as a grid over several, or as JSON."""
    parser = BoardParser(alphabet, rows, cols)
    try:
        return _parse(text, parser)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"Cannot read the board {excerpt(text)}: {error}.") from error


def parse_boards(
    items: Iterable[Any], alphabet: Alphabet, *, rows: int | None = None, cols: int | None = None
) -> Iterator[Boards]:
    """Each item is one board. They come back in order, in bounded chunks of one shape each."""
    parser = BoardParser(alphabet, rows, cols)
    start = 0
    for batch in _batches(items):
        yield from parse_batch(batch, parser, "The board at position {}".format, _from(start))
        start += len(batch)


def parse_batch(
    items: Sequence[Any], parser: BoardParser, place: Callable[[int], str], numbers: Sequence[int]
) -> Iterator[Boards]:
    """`place(numbers[n])` says where item n came from, should it be no board."""

    def parse(index: int) -> Board:
        try:
            return _parse(items[index], parser)
        except ValueError as error:
            what = excerpt(items[index])
            raise InputError(f"{place(numbers[index])}: cannot read {what}: {error}.") from error

    start = 0
    while start < len(items):
        shape = parse(start).shape
        stop = min(len(items), start + _CHUNK_CELLS // shape.cells)
        chunk = list(items[start:stop])
        # In one column, only the parser can tell long tiles from Capitalised rows.
        is_plain = (shape.cols > 1 or parser.stored) and set(map(type, chunk)) == {str}
        if is_plain and (boards := decode_alike(chunk, shape, parser.alphabet)):
            yield boards
        else:
            for _, alike in groupby(map(parse, range(start, stop)), lambda board: board.shape):
                yield Boards.of(list(alike))
        start = stop


def _parse(item: object, parser: BoardParser) -> Board:
    if not isinstance(item, str):
        return parser.parse(item)
    text = item.strip().replace("\r\n", "\n").replace("\r", "\n")
    if is_json(text):
        text = text.replace("'", '"')  # as Python prints lists
    elif "\n" not in text:
        return parser.parse(text)
    found = list(islice(boards_in_text([text], "The board", parser, single=True), 2))
    if len(found) != 1:
        raise ValueError("it holds several boards" if found else "it is empty")
    return parser.parse(found[0][1])


def _from(start: int) -> range:
    return range(start, start + CHUNK)


def _batches(items: Any) -> Iterator[list[Any]]:
    """Arrow and pandas convert a slice far faster than they iterate."""
    if hasattr(items, "to_pylist"):
        slices = (items[start : start + CHUNK] for start in range(0, len(items), CHUNK))
        return (part.to_numpy(zero_copy_only=False).tolist() for part in slices)
    if hasattr(items, "tolist"):
        rows = getattr(items, "iloc", items)
        return (rows[start : start + CHUNK].tolist() for start in range(0, len(items), CHUNK))
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, CHUNK)), [])
