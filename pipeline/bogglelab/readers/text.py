"""Files as text, whatever their compression, encoding and line ends."""

import bz2
import codecs
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import chain, pairwise
from pathlib import Path
from typing import IO, Any

from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet
from bogglelab.messages import excerpt
from bogglelab.readers.letter_fit import garbled_word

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
_SET_ENCODING = "Save it as UTF-8, or set rules.encoding"
_ENGLISH = Alphabet()


def read_text(path: Path, *, limit: int, what: str, **decoding: Any) -> str:
    """Read a whole file, with "\\n" for line ends. The options are those of `read_blocks`."""
    text = "".join(read_blocks(path, what=what, limit=limit, **decoding))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_blocks(
    path: Path,
    *,
    what: str,
    limit: int | None = None,
    encoding: str | None = None,
    alphabet: Alphabet = _ENGLISH,
) -> Iterator[str]:
    """Yield a file's text a megabyte at a time. `limit` is in bytes, once unpacked.

    Without an `encoding`, the file may be in Unicode or in a code page of the alphabet's language.
    """
    line, is_guessed = 1, encoding is None
    decoder = codecs.getincrementaldecoder(encoding or "ascii")()
    for data, following in pairwise(chain(_read_bytes(path, what, limit), [b"", b""])):
        if not encoding and (b"\0" in data or not data.isascii()):
            encoding = _encoding(data + following, path, alphabet)
            decoder = codecs.getincrementaldecoder(encoding)()
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeError as error:
            line += data.count(b"\n", 0, getattr(error, "start", 0))
            raise InputError(f"{path}, line {line}: not {encoding}. {_SET_ENCODING}.") from error
        if is_guessed and encoding in alphabet.encodings and (found := garbled_word(text)):
            line += text.count("\n", 0, found.start())
            raise InputError(
                f"{path}, line {line}: read as {encoding}, {excerpt(found[0])} is not spelled as "
                f"words are. {_SET_ENCODING}, or rules.language."
            )
        line += text.count("\n")
        if text := text.removeprefix("\ufeff").replace("\n\ufeff", "\n"):  # of joined files too
            yield text


def _read_bytes(path: Path, what: str, limit: int | None) -> Iterator[bytes]:
    """Yield the file unpacked, in blocks."""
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


def _encoding(sample: bytes, path: Path, alphabet: Alphabet) -> str:
    import chardet  # slow to import, and most files are ASCII

    found = chardet.detect(
        sample,
        max_bytes=len(sample),
        include_encodings=[*_UNICODE, *alphabet.encodings],
        no_match_encoding=alphabet.encodings[0],
        compat_names=False,
    )["encoding"]
    if found is None:
        raise InputError(f"{path} is binary, not text. Save it as plain text or CSV.")
    return found
