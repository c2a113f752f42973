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
_LINES_OF_LISTS = re.compile(r"\[.*\][ \t]*\n\s*\[")
_DECODE = json.JSONDecoder().raw_decode


def is_json(text: str) -> bool:
    """Say whether a text starts as a JSON array or object does."""
    return bool(re.match(rf"""{_PADDING}[\[{{]\s*+["'\[\]{{}}]""", text))


def json_values(blocks: Iterable[str], name: object) -> Iterator[Any]:
    """The items of a document that is one array; otherwise each top-level value."""
    source = _JsonStream(iter(blocks), name)
    is_lines = source.next_sign() and _LINES_OF_LISTS.match(source.text, source.at)
    if not is_lines and source.take("["):
        while not source.take("]"):
            yield source.value()
            if not source.take(",") and source.next_sign() != "]":
                raise source.invalid('expected "," or "]"', source.at)
        if source.next_sign():
            raise source.invalid("more follows the closing bracket", source.at)
    while source.next_sign():
        yield source.value()


class _JsonStream:
    def __init__(self, blocks: Iterator[str], name: object) -> None:
        self.blocks, self.name, self.text, self.at, self.line = blocks, name, "", 0, 1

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
        try:
            value, self.at = _DECODE(self.text, self.at)
        except json.JSONDecodeError as error:
            if len(self.text) - self.at < _LARGEST_VALUE and self._refill():
                return self.value()
            raise self.invalid(error.msg.removesuffix(" at").lower(), error.pos) from None
        except (RecursionError, ValueError):
            raise self.invalid("a value is too deep or too long", self.at) from None
        return value

    def invalid(self, reason: str, position: int) -> InputError:
        line = self.line + self.text.count("\n", 0, position)
        return InputError(f"{self.name}, line {line}: this is not valid JSON: {reason}.")

    def _refill(self) -> bool:
        if block := next(self.blocks, ""):
            self.line += self.text.count("\n", 0, self.at)
            self.text, self.at = self.text[self.at :] + block, 0
        return bool(block)
