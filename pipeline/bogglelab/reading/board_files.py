"""Files of boards: text, CSV, JSON, Parquet or a run folder. All are streamed."""

import hashlib
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.board import Boards, Shape, TileSet, tile_set
from bogglelab.game.sources import BoardFile
from bogglelab.reading.board_layout import Found, boards_in_text
from bogglelab.reading.board_parser import BoardParser
from bogglelab.reading.boards import CHUNK, parse_batch
from bogglelab.reading.json_values import is_json
from bogglelab.reading.text import read_blocks

_BATCH_SIGNS = 64 * CHUNK


def read_boards(
    path: Path, alphabet: Alphabet, *, rows: int | None = None, cols: int | None = None
) -> Iterator[Boards]:
    """The file's boards in order, in bounded chunks of one shape each."""
    parser = BoardParser(alphabet, rows, cols)
    if _is_parquet(path):
        from bogglelab.reading.parquet import read_parquet  # pyarrow is slow to import

        chunks = read_parquet(path, parser)
    else:
        chunks = _read_text(path, parser)
    first = next(chunks, None)
    if first is None:
        raise InputError(f"{path} holds no boards. Write one a line, like CATS/QuIEN/ROLP/MUGE.")
    yield first
    yield from chunks


def scan_boards(
    path: Path, alphabet: Alphabet, *, rows: int | None = None, cols: int | None = None
) -> BoardFile:
    """Check a whole file, whose boards must have one shape."""
    if path.is_fifo() or path.is_char_device():
        raise InputError(f"{path} is a pipe, but a run reads its boards twice. Save them first.")
    digest = _Digest()
    for boards in read_boards(path, alphabet, rows=rows, cols=cols):
        if digest.count and boards.shape != digest.shape:
            raise InputError(
                f"{path}: board {digest.count + 1:,} is {boards.shape}, but those before it are "
                f"{digest.shape}. A run takes boards of one shape, so split the file."
            )
        digest.add(boards)
    return BoardFile(digest.shape, digest.tiles, digest.count, str(digest), path.name, path)


def reread_boards(source: BoardFile, alphabet: Alphabet) -> Iterator[Boards]:
    """The boards that `scan_boards` found, over `source.tiles`. Refuses a changed file."""
    if source.path is None:
        raise InputError(f"The board file {source.name} is needed again. Name it in [boards] file.")
    changed = InputError(f"{source.path} changed while it was read. Start again once it is whole.")
    digest = _Digest()
    for boards in read_boards(source.path, alphabet, **source.shape._asdict()):
        if digest.count + len(boards) > source.count or not set(boards.tiles) <= set(source.tiles):
            raise changed
        digest.add(boards)
        yield boards.recoded(source.tiles)
    if str(digest) != source.digest:
        raise changed


class _Digest:
    """A hash of boards that does not depend on how they were written, or cut into chunks.

    Runs store it, so it must never change.
    """

    def __init__(self) -> None:
        self._codes: dict[str, int] = {}  # tiles, numbered as they first turn up
        self._hash = hashlib.sha256()
        self.shape, self.count = Shape(0, 0), 0

    @property
    def tiles(self) -> TileSet:
        return tile_set(self._codes)

    def add(self, boards: Boards) -> None:
        cells = boards.codes.tobytes()
        new = [code for code, tile in enumerate(boards.tiles) if tile not in self._codes]
        tile_set([*self._codes, *boards.tiles])  # refuses too many
        for code in sorted(new, key=cells.find):
            self._codes[boards.tiles[code]] = len(self._codes)
        ours = np.array([self._codes[tile] for tile in boards.tiles], np.uint8)
        self._hash.update(ours[boards.codes].tobytes())
        self.shape, self.count = boards.shape, self.count + len(boards)

    def __str__(self) -> str:
        whole = self._hash.copy()
        whole.update(f"{self.shape.rows} {self.shape.cols} {' '.join(self._codes)}".encode())
        return whole.hexdigest()


def _is_parquet(path: Path) -> bool:
    try:
        if not path.is_file():
            return path.is_dir()
        with path.open("rb") as file:
            return file.read(5) == b"PAR1\x15" or path.suffix.lower() == ".parquet"
    except OSError:
        return False  # the text reader says why


def _read_text(path: Path, parser: BoardParser) -> Iterator[Boards]:
    blocks = read_blocks(path, what="board file", language=parser.alphabet.language)
    first = next(blocks, "")
    unit = "item" if is_json(first) else "line"
    for numbers, items in _batches(boards_in_text(chain([first], blocks), path, parser)):
        yield from parse_batch(items, parser, lambda n: f"{path}, {unit} {n}", numbers)


def _batches(found: Iterator[Found]) -> Iterator[tuple[list[int], list[object]]]:
    for number, item in found:
        numbers, items = [number], [item]
        size = min(CHUNK, _BATCH_SIGNS // (len(str(item)) + 1) + 1)
        for number, item in islice(found, size - 1):
            numbers.append(number)
            items.append(item)
        yield numbers, items
