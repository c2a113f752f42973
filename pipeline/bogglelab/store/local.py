"""A folder on a disk. A file is written under another name, synced, and renamed."""

import errno
import os
import shutil
import sys
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from bogglelab.errors import InputError
from bogglelab.store.storage import TEMPORARY, AccessError, OutageError, Storage, T

# What a network file system gives while its server is away. Not every system has every name.
_OUTAGES = {
    "ESTALE",
    "EIO",
    "ETIMEDOUT",
    "ENOTCONN",
    "ENOLINK",
    "EREMOTEIO",
    "ESHUTDOWN",
    "EHOSTDOWN",
    "EHOSTUNREACH",
    "ENETDOWN",
    "ENETUNREACH",
    "ECONNABORTED",
    "ECONNREFUSED",
    "ECONNRESET",
}

# What a drive without hard links gives. Windows gives EINVAL.
_NO_LINKS = {errno.EPERM, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS, errno.EINVAL}

# Windows refuses to replace or delete a file while a reader or a virus scanner has it open.
_OPEN_FILES_ARE_LOCKED = sys.platform == "win32"
_LOCK_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.5, 1.0)  # seconds


class LocalStorage(Storage):
    """A folder on a local or network disk. `owner` marks its temporary files."""

    def __init__(self, folder: str, owner: str) -> None:
        self._folder = Path(folder).expanduser().absolute()
        self._owner = owner
        self._has_written = False
        self.root = self.location = self._folder.as_posix()
        self.label = folder

    def exists(self, name: str) -> bool:
        with suppress(FileNotFoundError, NotADirectoryError), self._reaching(name):
            return bool((self._folder / name).stat())
        return False

    def read(self, name: str, start: int = 0, stop: int | None = None) -> bytes:
        def read() -> bytes:
            with self.open(name) as file:
                file.seek(start)
                return file.read(-1 if stop is None else stop - start)

        with suppress(OutageError):  # on NFS, a file that was just replaced must be opened again
            return read()
        return read()

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        path = self._folder / name
        with self._reaching(name), _retry_if_locked(lambda: path.open("rb")) as file:
            yield file

    def names(self, folder: str = "") -> list[str]:
        with suppress(FileNotFoundError, NotADirectoryError), self._reaching(folder):
            return sorted(os.listdir(self._folder / folder))  # noqa: PTH208 (Paths are slow)
        return []

    def sizes(self, folder: str) -> dict[str, int]:
        sizes = {}
        with self._reaching(folder):
            for name in self.names(folder):
                with suppress(FileNotFoundError):
                    sizes[name] = os.stat(f"{self.root}/{folder}/{name}").st_size  # noqa: PTH116
        return sizes

    @contextmanager
    def writing(self, name: str) -> Iterator[IO[bytes]]:
        with self._reaching(name), self._temporary() as draft:
            with _durable(draft) as file:
                yield file
            with self._arriving(name) as target:
                _retry_if_locked(draft.replace, target)

    def create(self, name: str, data: bytes) -> bool:
        with self._reaching(name), self._temporary() as draft:
            with _durable(draft) as file:
                file.write(data)
            with self._arriving(name) as target:
                return _link(draft, target)

    def append(self, name: str, data: bytes) -> None:
        with self._reaching(name):
            (self._folder / name).parent.mkdir(exist_ok=True)
            with _retry_if_locked(lambda: (self._folder / name).open("ab")) as file:
                file.write(data)

    def move(self, name: str, new_name: str) -> None:
        with self._reaching(name), self._arriving(new_name) as target:
            _retry_if_locked((self._folder / name).replace, target)

    def delete(self, names: Iterable[str]) -> None:
        folders = set()
        for name in names:
            with self._reaching(name):
                _delete(self._folder / name)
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
    def _reaching(self, name: str) -> Iterator[None]:
        """Tell a refusal and an outage from the errors that are about the file itself."""
        try:
            yield
        except PermissionError as error:
            advice = "Check its owner and its mode."
            if _OPEN_FILES_ARE_LOCKED:
                advice = "Close any program that has it open, or check its permissions."
            raise AccessError(
                f"No permission for {self.shown(name)} ({error.strerror}). {advice}"
            ) from error
        except OSError as error:
            if error.errno == errno.EINVAL and error.filename is None:
                error.filename = self.shown(name)  # or on Windows it would pass for a closed pipe
            if not any(getattr(errno, code, -1) == error.errno for code in _OUTAGES):
                raise
            reason = os.strerror(error.errno or 0)
            raise OutageError(f"{self.label} cannot be reached ({reason})") from error

    @contextmanager
    def _temporary(self) -> Iterator[Path]:
        draft = self._folder / TEMPORARY / f"{self._owner}.{uuid.uuid4().hex}"
        # A folder that has gone is not made again: its disk may have been unmounted.
        draft.parent.mkdir(parents=not self._has_written, exist_ok=True)
        self._has_written = True
        try:
            yield draft
        finally:
            with suppress(PermissionError):  # the next start clears it
                _delete(draft)

    @contextmanager
    def _arriving(self, name: str) -> Iterator[Path]:
        """Sync a new file's folder, so that a power cut keeps files in their order of arrival."""
        target = self._folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        yield target
        _sync_folder(target.parent)


def replace_file(target: Path, data: bytes) -> None:
    """Write a file outside any run by rename, keeping the permissions of one that it replaces."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".bogglelab-{uuid.uuid4().hex}")
    try:
        with _durable(draft) as file:
            file.write(data)
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        _retry_if_locked(draft.replace, target)
    finally:
        _delete(draft)
    _sync_folder(target.parent)


def _retry_if_locked(operation: Callable[..., T], *arguments: object) -> T:
    """Call a file operation, and try it again for two seconds if the file may be in use."""
    if _OPEN_FILES_ARE_LOCKED:
        for pause in _LOCK_PAUSES:
            try:
                return operation(*arguments)
            except PermissionError:
                time.sleep(pause)
    return operation(*arguments)


def _delete(path: Path) -> None:
    with suppress(FileNotFoundError):
        _retry_if_locked(path.unlink)


def _sync(descriptor: int) -> None:
    if sys.platform == "darwin":  # whose fsync leaves the drive free to reorder writes
        import fcntl

        with suppress(OSError):  # some file systems have only fsync
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


@contextmanager
def _durable(path: Path) -> Iterator[IO[bytes]]:
    with path.open("wb") as file:
        yield file
        file.flush()
        _sync(file.fileno())


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # some file systems cannot
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def _link(draft: Path, target: Path) -> bool:
    """Give a file a name unless that is taken. A link does this safely on NFS, unlike a rename."""
    try:
        target.hardlink_to(draft)
    except FileExistsError:
        return False
    except OSError as error:
        if error.errno not in _NO_LINKS:
            raise
        if target.exists():  # the best that a file system without links allows
            return False
        _retry_if_locked(draft.replace, target)
    return True
