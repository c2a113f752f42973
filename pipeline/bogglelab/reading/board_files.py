"""Files of boards."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from bogglelab.game.alphabet import Alphabet
from bogglelab.game.board import Boards, tile_set
from bogglelab.game.sources import BoardFile
from bogglelab.reading.boards import parse_boards
from bogglelab.reading.text import read_text


def read_boards(
    path: Path, alphabet: Alphabet, *, rows: int | None = None, cols: int | None = None
) -> Iterator[Boards]:
    lines = read_text(path, limit=1 << 30, what="board file").split()
    return parse_boards(lines, alphabet, rows=rows, cols=cols)


def scan_boards(
    path: Path, alphabet: Alphabet, *, rows: int | None = None, cols: int | None = None
) -> BoardFile:
    boards = [
        board for chunk in read_boards(path, alphabet, rows=rows, cols=cols) for board in chunk
    ]
    digest = hashlib.sha256("\n".join(map(str, boards)).encode()).hexdigest()
    tiles = tile_set(tile for board in boards for tile in board.tiles)
    return BoardFile(boards[0].shape, tiles, len(boards), digest, path.name, path)
