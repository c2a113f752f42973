"""A stored file that is not what the run wrote."""

import zlib
from collections.abc import Callable
from typing import TypeVar

import pyarrow as pa

from bogglelab.errors import RunError
from bogglelab.store.storage import Storage

# What decoding damaged bytes can raise.
DECODING_ERRORS = (
    *(OSError, EOFError, ValueError, LookupError, TypeError),
    *(zlib.error, pa.ArrowException),
)

T = TypeVar("T")


class DamageError(RunError):
    def __init__(self, storage: Storage, name: str, fault: str = "is damaged") -> None:
        super().__init__(
            f"{storage.shown(name)} {fault}. "
            "Use `bogglelab verify --repair` on the folder, and then run the config again."
        )
        self.name, self.fault = name, fault

    def __reduce__(self) -> tuple[type[RunError], tuple[str]]:
        return RunError, (str(self),)  # a worker has only to pass the message on


def read_decoded(storage: Storage, name: str, decode: Callable[[bytes], T]) -> T:
    try:
        data = storage.read(name)
    except FileNotFoundError:
        raise DamageError(storage, name, "is missing") from None
    try:
        return decode(data)
    except DECODING_ERRORS as error:
        raise DamageError(storage, name) from error
