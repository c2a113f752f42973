"""A stored file that is not what the run wrote."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import msgspec
import pyarrow as pa

from bogglelab.errors import InputError, RunError
from bogglelab.store.storage import Storage, T

# What decoding damaged bytes can raise.
DECODING_ERRORS = (
    OSError,
    EOFError,
    ValueError,
    LookupError,
    TypeError,
    zlib.error,
    msgspec.DecodeError,
    pa.ArrowException,
)


class DamageError(RunError):
    """A file of a run is missing, or is not what the run wrote."""

    def __init__(self, storage: Storage, name: str, fault: str = "is damaged") -> None:
        super().__init__(
            f"{storage.shown(name)} {fault}. "
            "Use `bogglelab verify --repair` on the folder, and then run the config again."
        )
        self.name, self.fault = name, fault

    def __reduce__(self) -> tuple[type[RunError], tuple[str]]:
        return RunError, (str(self),)  # a worker has only to pass the message on


@contextmanager
def decoding(storage: Storage, name: str, fault: str = "is damaged") -> Iterator[None]:
    """Blame a file for any failure to find or decode it. The storage's own errors pass through."""
    try:
        yield
    except FileNotFoundError:
        raise DamageError(storage, name, "is missing") from None
    except InputError:
        raise
    except DECODING_ERRORS as error:
        if getattr(error, "errno", None):  # the system's, such as a closed pipe; pyarrow sets none
            raise
        raise DamageError(storage, name, fault) from error


def read_decoded(storage: Storage, name: str, decode: Callable[[bytes], T]) -> T:
    """Read and decode a file of a run. Any failure to do so is a `DamageError`."""
    with decoding(storage, name):
        return decode(storage.read(name))
