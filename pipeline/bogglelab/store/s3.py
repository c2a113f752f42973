"""A folder in S3, where an object appears whole or not at all."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO

from bogglelab.errors import InputError, RunError
from bogglelab.store.storage import Storage

_ONE_REQUEST_BYTES = 64 << 20
_READ_AHEAD = 64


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
        self.root = url.removeprefix("s3://").rstrip("/")
        if not self.root or self.root.startswith("/"):
            raise InputError(f"{url} names no bucket. Write s3://BUCKET/FOLDER.")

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

    def append(self, name: str, data: bytes) -> None:
        self.write(name, (self.read(name) if self.exists(name) else b"") + data)

    def move(self, name: str, new_name: str) -> None:
        with self._requesting():
            self.fs.cp_file(self.path(name), self.path(new_name))
        self.delete([name])

    def delete(self, names: Iterable[str]) -> None:
        with self._requesting():
            for name in names:
                self.fs.rm_file(self.path(name))

    def remove_if_empty(self, folder: str) -> None:
        pass  # a folder is only the start of its files' names

    def require_usable(self) -> None:
        bucket = self.root.partition("/")[0]
        with self._requesting():
            if not self.fs.exists(bucket):
                raise InputError(
                    f"{self.label}: there is no bucket {bucket} that these keys can reach. "
                    "Create it, or check the AWS keys and AWS_ENDPOINT_URL."
                )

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
