"""Files in the user's cache folder. One that is damaged or cannot be written costs only time."""

import hashlib
import logging
import os
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

_UNKEPT = "Compiled code cannot be kept in %s (%s). Set BOGGLELAB_CACHE_DIR to start sooner."
_CHECKSUM_BYTES = 32
_warn_once = cache(logging.getLogger(__name__).warning)


def cache_folder() -> Path:
    """Return the folder, which may not exist yet."""
    folder = os.environ.get("BOGGLELAB_CACHE_DIR") or user_cache_path("bogglelab")
    return Path(os.path.expanduser(folder))  # noqa: PTH111 (Path's can raise)


def read_cached(path: Path) -> bytes | None:
    """Return what was written under this name, or None if that cannot be had."""
    with suppress(OSError):
        stored = path.read_bytes()
        content = stored[_CHECKSUM_BYTES:]
        if stored[:_CHECKSUM_BYTES] == _checksum(path, content):
            return content
    return None


def write_cached(path: Path, content: bytes) -> None:
    """Write a file whole, led by a checksum, or else warn."""
    draft = path.with_suffix(f".{uuid.uuid4().hex}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(_checksum(path, content) + content)
        draft.replace(path)
    except OSError as error:
        _warn_once(_UNKEPT, path.parent, error.strerror)
    finally:
        with suppress(OSError):
            draft.unlink()


def _checksum(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + content).digest()
