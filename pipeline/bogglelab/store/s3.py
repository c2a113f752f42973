"""A folder in S3, where an object appears whole or not at all.

No request names the bucket alone, since keys are often limited to one prefix.
"""

import io
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from http import HTTPStatus
from time import sleep
from typing import IO, Any, cast

from bogglelab.errors import InputError, RunError
from bogglelab.parallel import ThreadPool
from bogglelab.store.storage import AccessError, OutageError, Storage, T, U

_PART_BYTES = 64 << 20  # a larger file is uploaded in parts
_REQUESTS_AT_ONCE = 32
_SILENCE_SECONDS = 12
_CONFLICT_WAITS = (0.1, 0.2, 0.5, 1, 2, 4, 8)
_QUERY = re.compile(r'\?[^"]*(?=")')  # of a URL in a message
_TRY_LATER = {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT, HTTPStatus.TOO_MANY_REQUESTS}


class S3Storage(Storage):
    """A folder in S3. The keys and the endpoint come from the usual AWS variables and files."""

    def __init__(self, url: str, *, is_patient: bool = True) -> None:
        try:
            from s3fs import S3FileSystem
        except ImportError:
            raise InputError(f"{url} needs s3fs. Install it with: pip install s3fs") from None
        # Other processes add files all the time, so a cached listing would be wrong.
        self._fs = S3FileSystem(use_listings_cache=False, skip_instance_cache=True)
        self._fs.max_concurrency = 1  # or each read would first ask for the size
        # A server that has frozen must be reported within a minute. A run does its own waiting.
        self._fs.retries = 2
        self._fs.config_kwargs = {
            "read_timeout": _SILENCE_SECONDS,
            "retries": {"mode": "standard", "total_max_attempts": 2 if is_patient else 1},
            # Servers other than Amazon's, such as Google's, refuse the checksums that are optional.
            "request_checksum_calculation": "when_required",
            "response_checksum_validation": "when_required",
            **self._fs.config_kwargs,
        }
        self.location = self.label = url.rstrip("/")
        self.root = url.removeprefix("s3://").rstrip("/")
        self._bucket = self.root.partition("/")[0]
        if not self._bucket:
            raise InputError(f"{url} names no bucket. Write s3://BUCKET/FOLDER.")

    def map(self, request: Callable[[T], U], items: Sequence[T]) -> Iterator[U]:
        pool = ThreadPool(_REQUESTS_AT_ONCE)
        with pool.running():
            yield from pool.map(request, items)

    def exists(self, name: str) -> bool:
        """Ask by listing, since keys limited to a prefix may get 403 for a missing file."""
        key = self._key(name)
        try:
            with suppress(FileNotFoundError), self._requesting(name):
                found = self._call("list_objects_v2", Prefix=key, MaxKeys=1).get("Contents", [])
                return any(not name or each["Key"] == key for each in found)
        except OutageError:
            raise
        except RunError:  # S3 Express lists only whole folders
            if not name:
                raise
            with suppress(FileNotFoundError), self._requesting(name):
                self._call("head_object", Key=key)
                return True
        return False

    def read(self, name: str, start: int = 0, stop: int | None = None) -> bytes:
        with self._reading(name):
            return bytes(self._fs.cat_file(self.path(name), start=start or None, end=stop))

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        with self._reading(name):
            size = self._call("head_object", Key=self._key(name))["ContentLength"]
        with _RemoteFile(partial(self.read, name), size) as file:
            yield cast(IO[bytes], file)

    def names(self, folder: str = "") -> list[str]:
        return sorted(self.sizes(folder))

    def sizes(self, folder: str) -> dict[str, int]:
        prefix = self._key(folder and f"{folder}/")
        sizes, more = dict[str, int](), dict[str, str]()
        with suppress(FileNotFoundError), self._requesting(folder):
            while True:
                page = self._call("list_objects_v2", Prefix=prefix, Delimiter="/", **more)
                sizes |= {each["Key"]: each["Size"] for each in page.get("Contents", [])}
                sizes |= {each["Prefix"][:-1]: 0 for each in page.get("CommonPrefixes", [])}
                if not page.get("IsTruncated"):
                    break
                more = {"ContinuationToken": page["NextContinuationToken"]}
        return {key.removeprefix(prefix): size for key, size in sizes.items() if key != prefix}

    @contextmanager
    def writing(self, name: str) -> Iterator[IO[bytes]]:
        with tempfile.SpooledTemporaryFile(_PART_BYTES // 8) as draft:
            yield draft
            size = draft.tell()
            draft.seek(0)
            with self._requesting(name):
                if size <= _PART_BYTES:
                    self._call("put_object", Key=self._key(name), Body=draft.read())
                else:
                    self._upload_in_parts(draft, self._key(name))

    def create(self, name: str, data: bytes) -> bool:
        with self._requesting(name):
            for wait in (*_CONFLICT_WAITS, None):
                try:
                    self._call("put_object", Key=self._key(name), Body=data, IfNoneMatch="*")
                    return True
                except OSError as error:
                    status = _status(error)
                    if status == HTTPStatus.CONFLICT and wait:  # with a rival's write: try again
                        sleep(wait)
                    elif status == HTTPStatus.PRECONDITION_FAILED:
                        return False
                    elif status in (HTTPStatus.NOT_IMPLEMENTED, HTTPStatus.BAD_REQUEST):
                        break
                    else:
                        raise
        if self.exists(name):  # the best that a server without conditional writes allows
            return False
        self.write(name, data)
        return True

    def append(self, name: str, data: bytes) -> None:
        self.write(name, (self.read(name) if self.exists(name) else b"") + data)

    def move(self, name: str, new_name: str) -> None:
        with self._reading(name):
            self._fs.cp_file(self.path(name), self.path(new_name))
        self.delete([name])

    def delete(self, names: Iterable[str]) -> None:
        def delete_one(name: str) -> None:
            with suppress(FileNotFoundError), self._requesting(name):
                self._call("delete_object", Key=self._key(name))

        list(self.map(delete_one, list(names)))

    def require_usable(self) -> None:
        try:
            with self._requesting(""):
                self._call("list_objects_v2", Prefix=self._key(""), MaxKeys=1)
        except FileNotFoundError:
            raise InputError(
                f"{self.label}: there is no bucket {self._bucket}. "
                "Create it, or check AWS_ENDPOINT_URL."
            ) from None
        except AccessError as error:  # at the start, that is a mistake in the command
            raise InputError(str(error)) from None

    def _key(self, name: str) -> str:
        return self.path(name).partition("/")[2]

    def _call(self, method: str, **arguments: object) -> Any:
        from botocore.handlers import add_expect_header

        # A "100 Continue" stops aiohttp's clock, so a server that then froze would never time out.
        self._fs.s3.meta.events.unregister("before-call.s3", add_expect_header)
        return self._fs.call_s3(method, Bucket=self._bucket, **arguments)

    def _upload_in_parts(self, draft: IO[bytes], key: str) -> None:
        """Upload a large file. A failed upload is aborted, so that its parts are not billed."""
        upload = {
            "Key": key,
            "UploadId": self._call("create_multipart_upload", Key=key)["UploadId"],
        }
        try:
            parts = []
            for number, part in enumerate(iter(lambda: draft.read(_PART_BYTES), b""), 1):
                sent = self._call("upload_part", **upload, PartNumber=number, Body=part)
                parts.append({"PartNumber": number, "ETag": sent["ETag"]})
            self._call("complete_multipart_upload", **upload, MultipartUpload={"Parts": parts})
        except BaseException:
            with suppress(Exception):
                self._call("abort_multipart_upload", **upload)
            raise
        # An earlier attempt cannot have aborted its own if it was killed or met an outage.
        with suppress(Exception):
            for left in self._call("list_multipart_uploads", Prefix=key).get("Uploads", []):
                self._call("abort_multipart_upload", Key=key, UploadId=left["UploadId"])

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        try:
            with self._requesting(name):
                yield
        except AccessError:
            if not self.exists(name):
                raise FileNotFoundError(self.shown(name)) from None
            raise

    @contextmanager
    def _requesting(self, name: str) -> Iterator[None]:
        """Sort the libraries' errors into ours. s3fs makes an `OSError` of any refusal."""
        from aiohttp import ClientError
        from botocore import exceptions as boto
        from botocore.parsers import ResponseParserError

        cut_off = (
            boto.ConnectionError,
            boto.HTTPClientError,
            boto.IncompleteReadError,
            boto.CredentialRetrievalError,
            ResponseParserError,
            ClientError,
            TimeoutError,
        )
        try:
            yield
        except boto.ParamValidationError:
            raise InputError(f"{self.label} is not of the form s3://BUCKET/FOLDER.") from None
        except (*cut_off, boto.BotoCoreError, OSError) as error:
            status = _status(error)
            reason = _QUERY.sub("", str(error.__cause__ if status else error)).rstrip(".")
            if isinstance(error, cut_off) or status in _TRY_LATER or status >= 500:
                raise OutageError(f"{self.label} cannot be reached ({reason})") from error
            if isinstance(error, boto.BotoCoreError | PermissionError) or status in (401, 403):
                raise AccessError(
                    f"No permission for {self.shown(name)} ({reason}). "
                    "Check the AWS keys and AWS_ENDPOINT_URL."
                ) from error
            if status and not isinstance(error, FileNotFoundError):
                raise RunError(f"{self.shown(name)}: {reason}.") from error
            raise


class _RemoteFile(io.RawIOBase):
    """An object as a file. A failed request raises our own error, before any reader sees it."""

    def __init__(self, read: Callable[[int, int], bytes], size: int) -> None:
        self._read, self._size, self._position = read, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}
        self._position = origins[whence] + offset
        return self._position

    def read(self, size: int = -1) -> bytes:
        stop = self._size if size < 0 else min(self._position + size, self._size)
        data = self._read(self._position, stop) if self._position < stop else b""
        self._position += len(data)
        return data


def _status(error: BaseException) -> int:
    """The HTTP status behind one of s3fs's errors, or 0."""
    response = getattr(error.__cause__, "response", None) or {}
    return int(response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0))
