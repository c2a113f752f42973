"""Files that appear whole or not at all, on a local disk or in S3."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import IO, TypeVar

from bogglelab.errors import RunError

TEMPORARY = "_tmp"
DRAFT_NAME = r"([0-9a-f]{12})?\.[0-9a-f]{32}"  # its owner, and a random part

T = TypeVar("T")
U = TypeVar("U")


class AccessError(RunError):
    """The storage answered, and refused. It says nothing about the state of the file."""


class OutageError(RunError):
    """The storage did not answer, or could not. The same request may work later."""

    def __str__(self) -> str:
        return f"{self.args[0]}. Nothing is damaged: try again once it is back."


class Storage(ABC):
    """One folder. Names are relative to it, with forward slashes.

    Any method may raise `AccessError` or `OutageError`. A missing file is a `FileNotFoundError`.
    """

    root: str  # the folder's whole path, without a scheme
    location: str  # the folder, as any process can open it
    label: str  # the folder, as the user wrote it

    def path(self, name: str) -> str:
        return f"{self.root}/{name}"

    def shown(self, name: str) -> str:
        return f"{self.label.rstrip('/')}/{name}"

    def write(self, name: str, data: bytes) -> None:
        with self.writing(name) as file:
            file.write(data)

    def names_under(self, folder: str) -> list[str]:
        """Like `names`, but each starts with the folder."""
        return [f"{folder}/{name}" for name in self.names(folder)]

    def names_like(self, folder: str, pattern: str) -> list[str]:
        """Like `names_under`, but only those that a run could have written, by their pattern."""
        return [f"{folder}/{name}" for name in self.names(folder) if re.fullmatch(pattern, name)]

    def map(self, request: Callable[[T], U], items: Sequence[T]) -> Iterator[U]:
        """Make many small requests, in order, and several at a time where that is quicker."""
        return map(request, items)

    @abstractmethod
    def exists(self, name: str) -> bool:
        """Whether a file exists. The empty name asks about the folder itself."""

    @abstractmethod
    def read(self, name: str, start: int = 0, stop: int | None = None) -> bytes: ...

    @abstractmethod
    def open(self, name: str) -> AbstractContextManager[IO[bytes]]: ...

    @abstractmethod
    def names(self, folder: str = "") -> list[str]:
        """What a folder holds now, in order. A missing folder holds nothing."""

    @abstractmethod
    def sizes(self, folder: str) -> dict[str, int]:
        """The bytes of each of `names`."""

    @abstractmethod
    def writing(self, name: str) -> AbstractContextManager[IO[bytes]]:
        """Write a file. It takes its name, durably, if and when the block ends well."""

    @abstractmethod
    def create(self, name: str, data: bytes) -> bool:
        """Write a file unless it exists. Of processes that race, exactly one gets True."""

    @abstractmethod
    def append(self, name: str, data: bytes) -> None:
        """Add to a log, which has one writer and need not be durable."""

    @abstractmethod
    def move(self, name: str, new_name: str) -> None: ...

    @abstractmethod
    def delete(self, names: Iterable[str]) -> None:
        """Delete files. One that is gone already is no error."""

    @abstractmethod
    def require_usable(self) -> None:
        """Refuse a place where no run folder can be made."""

    def remove_if_empty(self, folder: str) -> None:  # noqa: B027 (S3 has no folders to remove)
        pass

    def free_bytes(self) -> int | None:
        """The room that is left, or None where there is no limit."""
        return None
