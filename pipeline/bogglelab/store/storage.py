"""Files that appear whole or not at all, on a local disk or in S3."""

import errno
import os
import shutil
import tempfile
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from fsspec.implementations.local import LocalFileSystem

from bogglelab.errors import InputError, RunError

TEMPORARY = "_tmp"

_ONE_REQUEST_BYTES = 64 << 20
_READ_AHEAD = 64


class Storage(ABC):
    """One folder. Names are relative to it, with forward slashes."""

    fs: Any  # its fsspec file system
    root: str  # the folder, as `fs` knows it
    location: str  # the folder, as any process can open it
    label: str  # the folder, as the user wrote it

    @staticmethod
    def at(location: str | os.PathLike[str], owner: str = "") -> "Storage":
        """`owner` marks temporary files, so that they can be cleared once it has died."""
        text = os.fspath(location)
        scheme, is_url, rest = text.partition("://")
        if not is_url or scheme == "file":
            return LocalStorage(rest if is_url else text, owner)
        if scheme == "s3":
            return S3Storage(text)
        raise InputError(f"{text}: a run folder is a local path or s3://BUCKET/FOLDER.")

    def path(self, name: str) -> str:
        return f"{self.root}/{name}"

    def shown(self, name: str) -> str:
        return f"{self.label.rstrip('/')}/{name}"

    def write(self, name: str, data: bytes) -> None:
        with self.writing(name) as file:
            file.write(data)

    def exists(self, name: str) -> bool:
        return bool(self.fs.exists(self.path(name)))

    def open(self, name: str) -> IO[bytes]:
        file: IO[bytes] = self.fs.open(self.path(name), "rb")
        return file

    @abstractmethod
    def read(self, name: str) -> bytes: ...

    @abstractmethod
    def read_each(self, names: list[str]) -> Iterator[bytes | None]:
        """The contents of many small files, in order. None stands for one that is missing."""

    @abstractmethod
    def names(self, folder: str = "") -> list[str]:
        """What a folder holds now, in order. A missing folder holds nothing."""

    @abstractmethod
    def writing(self, name: str) -> AbstractContextManager[IO[bytes]]:
        """The file takes its name, durably, if and when the block ends well."""

    @abstractmethod
    def create(self, name: str, data: bytes) -> bool:
        """Write a file unless it exists. Of processes that race, exactly one gets True."""

    @abstractmethod
    def move(self, name: str, new_name: str) -> None: ...

    @abstractmethod
    def delete(self, names: Iterable[str]) -> None:
        """Files that are gone already are no error."""

    @abstractmethod
    def free_bytes(self) -> int | None:
        """None where there is no limit."""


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

    def free_bytes(self) -> int:
        nearest = next(path for path in (self._folder, *self._folder.parents) if path.exists())
        return shutil.disk_usage(nearest).free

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


class S3Storage(Storage):
    """Keys and the endpoint come from the usual AWS variables and files."""

    def __init__(self, url: str) -> None:
        try:
            from s3fs import S3FileSystem
        except ImportError:
            raise InputError(f"{url} needs s3fs. Install it with: pip install s3fs") from None
        # Other processes add files all the time, so a cached listing would be wrong.
        self.fs = S3FileSystem(use_listings_cache=False, skip_instance_cache=True)
        self.location = self.label = url.rstrip("/")
        self.root = self.location.removeprefix("s3://")

    def exists(self, name: str) -> bool:
        with self._requesting():
            return super().exists(name)

    def read(self, name: str) -> bytes:
        with self._requesting():
            return bytes(self.fs.cat_file(self.path(name)))

    def read_each(self, names: list[str]) -> Iterator[bytes | None]:
        for start in range(0, len(names), _READ_AHEAD):
            paths = [self.path(name) for name in names[start : start + _READ_AHEAD]]
            with self._requesting():
                contents = self.fs.cat_ranges(paths, None, None, on_error="return")
                for data in contents:
                    if isinstance(data, Exception) and not isinstance(data, FileNotFoundError):
                        raise data
            yield from (data if isinstance(data, bytes) else None for data in contents)

    def names(self, folder: str = "") -> list[str]:
        prefix = self.path(folder).rstrip("/") + "/"
        try:
            with self._requesting():
                paths = self.fs.ls(prefix, detail=False)
        except FileNotFoundError:
            return []
        return sorted({p.removeprefix(prefix) for p in paths if p.startswith(prefix)} - {""})

    @contextmanager
    def writing(self, name: str) -> Iterator[IO[bytes]]:
        with tempfile.SpooledTemporaryFile(_ONE_REQUEST_BYTES) as draft:
            yield draft
            size = draft.tell()
            draft.seek(0)
            with self._requesting():
                if size <= _ONE_REQUEST_BYTES:
                    self.fs.pipe_file(self.path(name), draft.read())
                else:
                    self._upload_in_parts(draft, name)

    def _upload_in_parts(self, draft: IO[bytes], name: str) -> None:
        # Left to commit by itself, s3fs would publish a part of the file after an error.
        with self.fs.open(self.path(name), "wb", autocommit=False) as upload:
            shutil.copyfileobj(draft, upload)
        upload.commit()

    def create(self, name: str, data: bytes) -> bool:
        try:
            with self._requesting():
                self.fs.pipe_file(self.path(name), data, mode="create")
        except OSError:
            if not self.exists(name):
                raise
            return False
        return True

    def move(self, name: str, new_name: str) -> None:
        with self._requesting():
            self.fs.cp_file(self.path(name), self.path(new_name))
        self.delete([name])

    def delete(self, names: Iterable[str]) -> None:
        with self._requesting():
            for name in names:
                self.fs.rm_file(self.path(name))

    def free_bytes(self) -> None:
        return None

    @contextmanager
    def _requesting(self) -> Iterator[None]:
        from botocore.exceptions import BotoCoreError, ParamValidationError

        try:
            yield
        except ParamValidationError:
            raise InputError(f"{self.label} is not of the form s3://BUCKET/FOLDER.") from None
        except (BotoCoreError, PermissionError) as error:
            raise RunError(
                f"{self.label}: {str(error).rstrip('.')}. Check the AWS keys and AWS_ENDPOINT_URL."
            ) from error
