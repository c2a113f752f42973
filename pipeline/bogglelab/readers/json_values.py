"""JSON and JSON Lines, read a value at a time so that a file may exceed memory."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from bogglelab.errors import InputError
from bogglelab.readers.text import MEGABYTE

_LARGEST_VALUE = 64 * MEGABYTE
# Comments and code fences are not JSON, but people leave them round it.
_PADDING = r"(?:\s++|(?://|```|#\s).*+)*+"
_NEXT_SIGN = re.compile(rf"{_PADDING}(.)")
_DECODE = json.JSONDecoder().raw_decode
_LONGEST_TOKEN = 12  # an error this near the end of the text may only mean that more must be read


class JsonError(InputError):
    """JSON that cannot be read. The message has the line, and the caller adds the file."""


def is_json(text: str) -> bool:
    """Say whether a text starts as a JSON array or object does."""
    return bool(re.match(rf"""{_PADDING}[\[{{]\s*+["'\[\]{{}}]""", text))


def is_json_lines(start: str) -> bool:
    """Say whether a text has a JSON array or object on each line, of which a few may be broken."""
    lines = [line for line in start[:MEGABYTE].splitlines()[:20] if line.strip()]
    whole = 0
    for line in lines:
        try:
            whole += line[0] in "[{" and isinstance(json.loads(line), list | dict)
        except (ValueError, RecursionError):
            continue
    return len(lines) > 1 and 2 * whole >= len(lines) and lines[0].strip() != "["


def json_values(blocks: Iterable[str]) -> Iterator[Any]:
    """Yield the items of a document that is one array, or else each top-level value."""
    source = _JsonStream(iter(blocks))
    if source.next_sign() == "[" and not is_json_lines(source.text):
        source.take("[")
        while not source.take("]"):
            yield source.value()
            if not source.take(",") and source.next_sign() != "]":
                raise source.invalid('expected "," or "]"', source.at)
        if source.next_sign():
            raise source.invalid("more follows the closing bracket", source.at)
    while source.next_sign():
        yield source.value()


class _JsonStream:
    def __init__(self, blocks: Iterator[str]) -> None:
        self.blocks, self.text, self.at, self.line = blocks, "", 0, 1

    def next_sign(self) -> str:
        while not (found := _NEXT_SIGN.match(self.text, self.at)):
            if not self._refill():
                return ""
        self.at = found.start(1)
        return found[1]

    def take(self, sign: str) -> bool:
        if self.next_sign() != sign:
            return False
        self.at += 1
        return True

    def value(self) -> object:
        while True:
            try:
                value, self.at = _DECODE(self.text, self.at)
                return value
            except json.JSONDecodeError as error:
                reason, position = error.msg.removesuffix(" at").lower(), error.pos
            except (RecursionError, ValueError):
                raise self.invalid("a value is too deep or too long", self.at) from None
            is_cut_off = position + _LONGEST_TOKEN > len(self.text) or "unterminated" in reason
            if is_cut_off and len(self.text) - self.at > _LARGEST_VALUE:
                raise JsonError(
                    f"line {self.line}: the limit for one JSON value is {_LARGEST_VALUE >> 20} MB. "
                    "Save it as JSON Lines, or as one array."
                )
            if not (is_cut_off and self._refill()):
                raise self.invalid(reason, position)

    def invalid(self, reason: str, position: int) -> JsonError:
        line = self.line + self.text.count("\n", 0, position)
        return JsonError(f"line {line}: this is not valid JSON: {reason}.")

    def _refill(self) -> bool:
        """Read several times what is waiting, so that a long value is not decoded many times."""
        parts, size = [self.text[self.at :]], 0
        wanted = min(7 * len(parts[0]), _LARGEST_VALUE - len(parts[0]))
        while size <= wanted and (block := next(self.blocks, "")):
            parts.append(block)
            size += len(block)
        if size:
            self.line += self.text.count("\n", 0, self.at)
            self.text, self.at = "".join(parts), 0
        return bool(size)
