"""Files as text."""

from pathlib import Path

from bogglelab.errors import InputError


def read_text(path: Path, *, limit: int, what: str) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the {what} {path}: {error.strerror}.") from error
    if len(data) > limit:
        raise InputError(f"{path} is too large: the limit for a {what} is {limit >> 20} MB.")
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
