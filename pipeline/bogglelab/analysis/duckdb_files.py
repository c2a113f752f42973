"""A run's files in S3, as DuckDB can read them.

DuckDB's own S3 client is a download away, and an Arrow dataset buffers without limit for a slow
reader.
"""

import io
from datetime import UTC, datetime
from threading import get_ident
from typing import Any

from fsspec import AbstractFileSystem

from bogglelab.errors import RunError
from bogglelab.store.storage import Storage


class RunFiles(AbstractFileSystem):  # type: ignore[misc]
    """The files of one of a run's folders, as run://FOLDER/NAME."""

    protocol = "run"
    cachable = False

    def __init__(self, storage: Storage, folder: str) -> None:
        super().__init__()
        self.failure: RunError | None = None  # DuckDB would keep only its text
        self._storage = storage
        self._sizes = {f"{folder}/{name}": size for name, size in storage.sizes(folder).items()}

    def open(self, path: str, *_arguments: Any, **_options: Any) -> "_SharedFile":
        return _SharedFile(self, path)

    def cat_file(self, path: str, start: int = 0, end: int | None = None) -> bytes:
        try:
            return self._storage.read(self._strip_protocol(path), start, end)
        except RunError as error:
            self.failure = error
            raise

    def info(self, path: str, **_options: Any) -> dict[str, Any]:
        return {"name": path, "size": self._sizes[self._strip_protocol(path)], "type": "file"}

    def modified(self, path: str) -> datetime:
        return datetime.fromtimestamp(0, UTC)  # a shard never changes

    def glob(self, path: str, *_arguments: Any, **_options: Any) -> list[str]:
        return [path]


class _SharedFile(io.RawIOBase):
    """A file with a position for each thread, since DuckDB's threads seek and read unlocked."""

    def __init__(self, fs: Any, path: str) -> None:
        self._fs = fs
        self._path = path
        self._positions: dict[int, int] = {}

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence != io.SEEK_SET:
            raise io.UnsupportedOperation("only absolute positions")
        self._positions[get_ident()] = offset
        return offset

    def tell(self) -> int:
        return self._positions.get(get_ident(), 0)

    def read(self, size: int = -1) -> bytes:
        start = self.tell()
        data: bytes = self._fs.cat_file(self._path, start, None if size < 0 else start + size)
        self.seek(start + len(data))
        return data
