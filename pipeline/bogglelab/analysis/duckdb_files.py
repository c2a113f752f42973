"""A run's files as DuckDB can read them.

An Arrow dataset would serve both a disk and S3, but it buffers without limit for a slow reader.
"""

import glob
import io
from threading import get_ident
from typing import TYPE_CHECKING, Any

from fsspec import AbstractFileSystem

from bogglelab.store.local import LocalStorage
from bogglelab.store.storage import Storage

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def paths_for(connection: "DuckDBPyConnection", storage: Storage, names: list[str]) -> list[str]:
    """Paths by which DuckDB reads the files. S3 goes through us: its own client is a download."""
    if isinstance(storage, LocalStorage):
        return [glob.escape(storage.path(name)) for name in names]
    connection.register_filesystem(_RunFiles(storage))
    return [f"{_RunFiles.protocol}://{name}" for name in names]


class _RunFiles(AbstractFileSystem):  # type: ignore[misc]
    """A folder's files, as run://NAME."""

    protocol = "run"
    cachable = False

    def __init__(self, storage: Storage) -> None:
        super().__init__()
        self._storage = storage

    def open(self, path: str, *_arguments: Any, **_options: Any) -> "_SharedFile":
        return _SharedFile(self._storage.fs, self._real(path))

    def info(self, path: str, **_options: Any) -> Any:
        return self._storage.fs.info(self._real(path))

    def modified(self, path: str) -> Any:
        return self._storage.fs.modified(self._real(path))

    def glob(self, path: str, *_arguments: Any, **_options: Any) -> list[str]:
        return [path]

    def _real(self, path: str) -> str:
        return self._storage.path(self._strip_protocol(path))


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
        data: bytes = self._fs.cat_file(
            self._path, start=start, end=None if size < 0 else start + size
        )
        self.seek(start + len(data))
        return data
