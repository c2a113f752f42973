"""Files as text, whatever their compression, encoding and line ends."""

import bz2
import codecs
import gzip
import io
import logging
import lzma
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from bogglelab.errors import InputError
from bogglelab.game.languages import LANGUAGES
from bogglelab.messages import excerpt

MEGABYTE = 1 << 20

_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh[1-9]1AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_NOT_TEXT = {
    b"PK\x03\x04|\xd0\xcf\x11\xe0": "a spreadsheet, a document or a zip archive",
    b"%PDF": "a PDF",
    b"PAR1\x15": "a Parquet file",
    rb"\{\\rtf": "rich text",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml)": "a web page or XML",
}
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_UTF_8 = re.compile(rb"[a-zA-Z]\xc3[\x80-\xbc]|\xc3[\x80-\xbc][a-zA-Z]")  # an accent in a word
_SET_ENCODING = "Save it as UTF-8, or set rules.encoding"

log = logging.getLogger(__name__)


def read_text(path: Path, *, limit: int, what: str, **decoding: Any) -> str:
    """The whole file. `limit` is in bytes, once unpacked; `decoding` is as in `read_blocks`."""
    return "".join(read_blocks(path, what=what, limit=limit, **decoding))


def read_blocks(
    path: Path,
    *,
    what: str,
    limit: int | None = None,
    encoding: str | None = None,
    code_pages: Sequence[str] = LANGUAGES["en"].encodings,
) -> Iterator[str]:
    """The file's text, a megabyte at a time, with "\\n" for line ends.

    Without an `encoding`, the file may be in Unicode or in one of the `code_pages`.
    """
    line = 1
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    decoder = codecs.getincrementaldecoder(encoding or "ascii")()
    for data in _read_bytes(path, what, limit):
        if not encoding and (b"\0" in data or not data.isascii()):
            encoding = _encoding(data, path, code_pages)
            decoder = codecs.getincrementaldecoder(encoding)()
        try:
            text = line_ends.decode(decoder.decode(data, not data), not data)
        except UnicodeError as error:
            line += data.count(b"\n", 0, getattr(error, "start", 0))
            raise InputError(f"{path}, line {line}: not {encoding}. {_SET_ENCODING}.") from error
        line += text.count("\n")
        if text := text.replace("\ufeff", ""):
            yield text


def _read_bytes(path: Path, what: str, limit: int | None) -> Iterator[bytes]:
    """The file unpacked, in blocks. The last is empty."""
    if "\0" in str(path):
        raise InputError(f"Cannot read the {what} {excerpt(path)}: that is not a file name.")
    try:
        with ExitStack() as stack:
            stream = stack.enter_context(path.open("rb"))
            head = stream.peek()
            for signature, unpack in _UNPACKERS.items():
                if re.match(signature, head):
                    stream = stack.enter_context(unpack(stream))
            data, size = stream.read(MEGABYTE), 0
            for signature, kind in _NOT_TEXT.items():
                if re.match(signature, data):
                    raise InputError(f"{path} is {kind}, not text. Save it as plain text or CSV.")
            if limit and len(data) == MEGABYTE and path.is_file():
                stream.seek(limit)  # looking ahead costs no memory, even in a compression bomb
                size = limit * len(stream.read(1))
                stream.seek(MEGABYTE)
            while data:
                if limit and (size := size + len(data)) > limit:
                    most = f"the limit for a {what} is {limit / MEGABYTE:g} MB, unpacked"
                    raise InputError(f"{path} is too large: {most}.")
                yield data
                data = stream.read(MEGABYTE)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        reason = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise InputError(f"Cannot read the {what} {path}: {reason}.") from error
    yield b""


def _encoding(data: bytes, path: Path, code_pages: Sequence[str]) -> str:
    import chardet  # slow to import, and most files are ASCII

    candidates = [*_UNICODE, *_with_letters(code_pages, data)]
    found = chardet.detect(
        data, max_bytes=MEGABYTE, include_encodings=candidates, no_match_encoding="utf-8"
    )["encoding"]
    if found is None:
        raise InputError(f"{path} is binary, not text. Save it as plain text or CSV.")
    if not found.lower().startswith("utf"):
        if mixed := _UTF_8.search(data):
            line = data.count(b"\n", 0, mixed.start()) + 1
            raise InputError(f"{path}, line {line}: the encodings are mixed. {_SET_ENCODING}.")
        log.warning(
            "%s: read as %s. If that is wrong, set language or rules.encoding.", path, found
        )
    return found


def _with_letters(code_pages: Sequence[str], data: bytes) -> list[str]:
    """The code pages in which the most bytes are letters, in the script and case of the rest.

    chardet knows prose, and left to itself misreads even Debian's English list in Windows-1252.
    """
    lines = b"".join(line for line in data.splitlines() if not line.isascii())[:20_000]
    high, smalls = lines.translate(None, bytes(range(128))), len(re.findall(b"[a-z]", lines))
    letters = "".join(known.letters + known.folded for known in LANGUAGES.values()) + "’–\xa0"
    usual = "оеаинтсрОЕАИНТСРαοιετσνηΑΟΙΕΤΣΝΗ"  # the commonest of Cyrillic and Greek
    if len(high) <= len(lines) / 2 or len(high) < 10:
        letters = re.sub("[Ά-ӿ]", "", letters)
        usual = letters.lower() if smalls > len(re.findall(b"[A-Z]", lines)) else letters
    texts = {page: high.decode(page, "replace") for page in code_pages}
    fits = {page: sum((s in usual) + (s.upper() in letters) for s in texts[page]) for page in texts}
    return [page for page in code_pages if fits[page] == max(fits.values())]
