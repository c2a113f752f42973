"""From a path or a URL to its storage."""

import os

from bogglelab.errors import InputError
from bogglelab.store.local import LocalStorage
from bogglelab.store.s3 import S3Storage
from bogglelab.store.storage import Storage


def storage_at(location: str | os.PathLike[str], owner: str = "") -> Storage:
    """Open a folder. `owner` is the run that writes to it, and marks its temporary files."""
    text = os.fspath(location) if isinstance(location, os.PathLike) else location
    if not isinstance(text, str) or not text or "\0" in text:
        raise InputError(f"A run folder is a path or an s3:// URL, not {location!r:.60}.")
    scheme, is_url, rest = text.partition("://")
    if not is_url:
        return LocalStorage(text, owner)
    if scheme == "file":
        from urllib.request import url2pathname  # slow to import

        return LocalStorage(url2pathname(rest), owner)
    if scheme == "s3":
        return S3Storage(text, is_patient=not owner)
    raise InputError(f"{text}: a run folder is a local path or s3://BUCKET/FOLDER.")
