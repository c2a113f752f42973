"""Files that appear whole or not at all, on a local disk or in S3."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from typing import IO, Any, TypeVar

TEMPORARY = "_tmp"

T = TypeVar("T")


class Storage(ABC):
    """One folder. Names are relative to it, with forward slashes."""

    fs: Any  # its fsspec file system
    root: str  # the folder, as `fs` knows it
    location: str  # the folder, as any process can open it
    label: str  # the folder, as the user wrote it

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

    def names_under(self, folder: str) -> list[str]:
        """Like `names`, but each starts with the folder."""
        return [f"{folder}/{name}" for name in self.names(folder)]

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
    def append(self, name: str, data: bytes) -> None:
        """For logs, which have one writer and need not be durable."""

    @abstractmethod
    def move(self, name: str, new_name: str) -> None: ...

    @abstractmethod
    def delete(self, names: Iterable[str]) -> None:
        """Files that are gone already are no error."""

    @abstractmethod
    def remove_if_empty(self, folder: str) -> None: ...

    @abstractmethod
    def require_usable(self) -> None:
        """Refuse a place where no run folder can be made."""

    @abstractmethod
    def free_bytes(self) -> int | None:
        """None where there is no limit."""
