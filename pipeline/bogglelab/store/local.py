"""A folder on a disk. A file is written under another name, synced, and renamed."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from fsspec.implementations.local import LocalFileSystem

from bogglelab.errors import InputError
from bogglelab.store.storage import TEMPORARY, Storage


class LocalStorage(Storage):
    def __init__(self, folder: str, owner: str) -> None:
        self._folder = Path(folder).expanduser().absolute()
        self._owner = owner
        self.fs = LocalFileSystem()
        self.root = self.location = self._folder.as_posix()
        self.label = folder

    def read(self, name: str) -> bytes:
        return (self._folder / name).read_bytes()

    def read_each(self, names: list[str]) -> Iterator[bytes | None]:
        for name in names:
            try:
                yield self.read(name)
            except FileNotFoundError:
                yield None

    def names(self, folder: str = "") -> list[str]:
        try:
            return sorted(os.listdir(self._folder / folder))  # noqa: PTH208 (Paths are slow)
        except (FileNotFoundError, NotADirectoryError):
            return []

    @contextmanager
    def writing(self, name: str) -> Iterator[IO[bytes]]:
        with self._temporary() as draft:
            with _durable(draft) as file:
                yield file
            with self._arriving(name) as target:
                draft.replace(target)

    def create(self, name: str, data: bytes) -> bool:
        with self._temporary() as draft:
            with _durable(draft) as file:
                file.write(data)
            with self._arriving(name) as target:
                return _link(draft, target)

    def append(self, name: str, data: bytes) -> None:
        (self._folder / name).parent.mkdir(exist_ok=True)
        with (self._folder / name).open("ab") as file:
            file.write(data)

    def move(self, name: str, new_name: str) -> None:
        with self._arriving(new_name) as target:
            (self._folder / name).replace(target)

    def delete(self, names: Iterable[str]) -> None:
        folders = set()
        for name in names:
            (self._folder / name).unlink(missing_ok=True)
            folders.add((self._folder / name).parent)
        for folder in folders:
            _sync_folder(folder)

    def remove_if_empty(self, folder: str) -> None:
        with suppress(OSError):
            (self._folder / folder).rmdir()

    def require_usable(self) -> None:
        try:
            nearest = self._nearest_existing()
        except OSError as error:
            raise InputError(f"{self.label}: {error.strerror}. Choose another folder.") from None
        if not nearest.is_dir():
            raise InputError(f"{nearest} is not a folder. Choose another with --out.")
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise InputError(f"You cannot write to {nearest}. Choose another folder with --out.")

    def free_bytes(self) -> int:
        return shutil.disk_usage(self._nearest_existing()).free

    def _nearest_existing(self) -> Path:
        paths = (self._folder, *self._folder.parents)
        return next(path for path in paths if path.exists() or path.is_symlink())

    @contextmanager
    def _temporary(self) -> Iterator[Path]:
        draft = self._folder / TEMPORARY / f"{self._owner}.{uuid.uuid4().hex}"
        draft.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
        finally:
            draft.unlink(missing_ok=True)

    @contextmanager
    def _arriving(self, name: str) -> Iterator[Path]:
        """Syncing the folder keeps files in the order of their arrival through a power cut."""
        target = self._folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        yield target
        _sync_folder(target.parent)


@contextmanager
def _durable(path: Path) -> Iterator[IO[bytes]]:
    with path.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # some file systems cannot
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _link(draft: Path, target: Path) -> bool:
    """Unlike a rename, a link fails if its name is taken, on NFS too."""
    try:
        target.hardlink_to(draft)
    except FileExistsError:
        return False
    except OSError as error:
        if error.errno not in (errno.EPERM, errno.ENOTSUP, errno.ENOSYS):
            raise
        if target.exists():  # the best that a file system without links allows
            return False
        draft.replace(target)
    return True
