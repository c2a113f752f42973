"""A run's own copy of a board file: tile codes in checked chunks, which any worker can reach."""

import hashlib
import json
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.board import Boards
from bogglelab.game.sources import BoardFile
from bogglelab.store.damage import DamageError, read_decoded
from bogglelab.store.inputs import INPUTS
from bogglelab.store.storage import Storage

_CHUNK_BYTES = 4 << 20


def index_name(source: BoardFile) -> str:
    return f"{_stem(source)}.json"


def save_boards(storage: Storage, source: BoardFile, boards: Iterable[Boards]) -> None:
    """The index comes last, so a copy that has one is whole."""
    chunk_boards = _CHUNK_BYTES // source.shape.cells
    checksums: list[str] = []
    for chunk in _rechunked(boards, chunk_boards * source.shape.cells):
        storage.write(_chunk_name(source, len(checksums)), chunk)
        checksums.append(hashlib.sha256(chunk).hexdigest())
    index = {"digest": source.digest, "chunk_boards": chunk_boards, "sha256": checksums}
    storage.write(index_name(source), json.dumps(index).encode())


class StoredBoards:
    """Gives boards by id, as a `Roller` does."""

    def __init__(self, storage: Storage, source: BoardFile) -> None:
        self._storage, self._source = storage, source
        self._chunk_boards, self._checksums = read_decoded(
            storage, index_name(source), self._decode_index
        )
        self._last_read: dict[int, NDArray[np.uint8]] = {}

    def boards(self, start: int, stop: int) -> Boards:
        size = self._chunk_boards
        parts = [
            self._chunk(number)[max(start - number * size, 0) : stop - number * size]
            for number in range(start // size, -(-stop // size))
        ]
        return Boards(self._source.shape, self._source.tiles, np.concatenate(parts))

    def check(self) -> None:
        for number in range(len(self._checksums)):
            self._chunk(number)

    def _decode_index(self, data: bytes) -> tuple[int, list[str]]:
        index = json.loads(data)
        chunks = len(range(0, self._source.count, index["chunk_boards"]))
        if index["digest"] != self._source.digest or len(index["sha256"]) != chunks:
            raise ValueError("it lists other boards")
        return index["chunk_boards"], index["sha256"]

    def _chunk(self, number: int) -> NDArray[np.uint8]:
        if number not in self._last_read:
            name = _chunk_name(self._source, number)
            data = read_decoded(self._storage, name, bytes)
            if hashlib.sha256(data).hexdigest() != self._checksums[number]:
                raise DamageError(self._storage, name)
            codes = np.frombuffer(data, np.uint8).reshape(-1, self._source.shape.cells)
            self._last_read = {number: codes}
        return self._last_read[number]


def _stem(source: BoardFile) -> str:
    return f"{INPUTS}/boards-{source.digest[:16]}"


def _chunk_name(source: BoardFile, number: int) -> str:
    return f"{_stem(source)}-{number:08}.tiles"


def _rechunked(boards: Iterable[Boards], size: int) -> Iterator[bytes]:
    waiting = bytearray()
    for some in boards:
        waiting += some.codes.tobytes()
        while len(waiting) >= size:
            yield bytes(waiting[:size])
            del waiting[:size]
    if waiting:
        yield bytes(waiting)
