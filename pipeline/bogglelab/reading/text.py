"""Files as text, whatever their compression, encoding and line ends."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from pathlib import Path
from typing import IO, Any

from bogglelab.errors import InputError

MEGABYTE = 1 << 20

_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh[1-9]1AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_NOT_TEXT = {
    b"PK\x03\x04": "a spreadsheet, a document or a zip archive",
    b"\xd0\xcf\x11\xe0": "a spreadsheet or a document",
    b"%PDF": "a PDF",
    b"PAR1\x15": "a Parquet file",
    rb"\{\\rtf": "rich text",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml)": "a web page or XML",
    rb"(?s).{257}ustar[\x00 ]": "a tar archive",
}
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16, whose mark it starts with
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x19]")
_UNDECODED = re.compile("[\udc80-\udcff]")

# Code pages from before Unicode, likeliest first, and the signs that text in them is full of.
_WESTERN = ("cp1252", "mac-roman", "cp850"), "àáâãäåæçèéêëìíîïñòóôõöøùúûüßœ‘’“”–—…\xa0"
_CODE_PAGES = {"ru": (("cp1251", "koi8-r", "cp866"), "аеинорст"), "tr": (("cp1254",), "")}


def read_text(path: Path, *, limit: int, what: str, language: str = "en") -> str:
    """The whole file, with "\\n" for line ends. `limit` is in bytes, once unpacked."""
    with _opened(path, what) as stream:
        data = io.BytesIO()
        while data.tell() <= limit and (block := stream.read(MEGABYTE)):
            data.write(block)
            if data.tell() == MEGABYTE and not path.is_fifo() and _holds_more_than(stream, limit):
                raise _too_large(path, limit, what)
    if data.tell() > limit:
        raise _too_large(path, limit, what)
    data.seek(0)
    with _text_stream(io.BufferedReader(data), path) as text, _explained(path, what):
        return _repaired(text.read(), language)


def read_blocks(path: Path, *, what: str, language: str = "en") -> Iterator[str]:
    """The file's text, a megabyte or two at a time, cut at line ends where there are any."""
    with _opened(path, what) as stream, _text_stream(stream, path) as text:
        while block := text.read(MEGABYTE):
            block += text.readline(MEGABYTE)
            if block.count('"') % 2:  # a quoted cell goes on in the next line
                block += _through_quote(text)
            yield _repaired(block, language)


def excerpt(text: object, width: int = 60) -> str:
    """A user's text in quotes, short and safe to print."""
    shown = str(text)
    shown = shown if len(shown) <= width else shown[: width - 1] + "…"
    return '"' + "".join(s if s.isprintable() else repr(s)[1:-1] for s in shown) + '"'


@contextmanager
def _explained(path: Path, what: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, UnicodeError, zlib.error, lzma.LZMAError) as error:
        reason = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise InputError(f"Cannot read the {what} {path}: {reason}.") from error


@contextmanager
def _opened(path: Path, what: str) -> Iterator[io.BufferedReader]:
    if "\0" in str(path):
        raise InputError(f"Cannot read the {what} {excerpt(path)}: that is not a file name.")
    with _explained(path, what), ExitStack() as stack:
        stream: io.BufferedReader = stack.enter_context(path.open("rb"))
        for signature, unpack in _UNPACKERS.items():
            if re.match(signature, stream.peek()):
                stream = stack.enter_context(io.BufferedReader(unpack(stream)))
                break
        yield stream


def _holds_more_than(stream: io.BufferedReader, limit: int) -> bool:
    """Look ahead without keeping anything, so that a compression bomb costs no memory."""
    if not stream.seekable():
        return False
    position = stream.tell()
    stream.seek(limit)
    more = bool(stream.read(1))
    stream.seek(position)
    return more


def _too_large(path: Path, limit: int, what: str) -> InputError:
    size = f"{limit / MEGABYTE:g} MB"
    return InputError(f"{path} is too large: the limit for a {what} is {size}, unpacked.")


def _text_stream(stream: io.BufferedReader, path: Path) -> io.TextIOWrapper:
    head = stream.peek()[:4096]
    if wide := _wide_encoding(head):
        return io.TextIOWrapper(stream, wide)
    kind = next((kind for start, kind in _NOT_TEXT.items() if re.match(start, head)), None)
    if kind or len(_CONTROL_BYTE.findall(head)) > 2 + len(head) // 20:
        raise InputError(f"{path} is {kind or 'binary'}, not text. Save it as plain text or CSV.")
    return io.TextIOWrapper(stream, "utf-8", "surrogateescape")


def _wide_encoding(head: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    # With no mark, UTF-16 shows in its high bytes: 0 and 1 for Latin letters, 4 for Cyrillic.
    for encoding, high, low in ("utf-16-le", 1, 0), ("utf-16-be", 0, 1):
        high_bytes = head[high::2]
        if len(high_bytes.translate(None, b"\0\1\4")) < len(high_bytes) / 10 and any(head[low::2]):
            return encoding
    return None


def _through_quote(text: io.TextIOWrapper) -> str:
    lines = [text.readline(MEGABYTE)]
    while len(lines) < 20 and lines[-1].count('"') % 2 == 0:
        lines.append(text.readline(MEGABYTE))
    return "".join(lines)


def _repaired(text: str, language: str) -> str:
    """Decode again each line that was not UTF-8. Files that were joined may mix encodings."""
    if text.isascii():
        return text
    text = text.replace("\ufeff", "")
    if not _UNDECODED.search(text):
        return text
    lines = text.split("\n")
    raw = {
        number: line.encode("utf-8", "surrogateescape")
        for number, line in enumerate(lines)
        if _UNDECODED.search(line)
    }
    code_page = _code_page(b"\n".join(raw.values())[:100_000], language)
    for number, line_bytes in raw.items():
        lines[number] = line_bytes.decode(code_page, "replace")
    return "\n".join(lines)


def _code_page(sample: bytes, language: str) -> str:
    mostly_not_latin = len(re.findall(rb"[\x80-\xff]", sample)) > max(10, len(sample) / 2)
    candidates, common = _CODE_PAGES.get("ru" if mostly_not_latin else language, _WESTERN)

    def plausibility(code_page: str) -> int:
        text = sample.decode(code_page, "replace")
        sudden_capitals = sum(a.islower() and b.isupper() for a, b in pairwise(text))
        return sum(map(text.lower().count, common)) - sudden_capitals

    return max(candidates, key=plausibility)
