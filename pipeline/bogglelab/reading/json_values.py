"""JSON and JSON Lines, read a value at a time so that a file may exceed memory."""

import json
import re
from collections.abc import Iterable, Iterator

from bogglelab.errors import InputError
from bogglelab.reading.text import MEGABYTE

# Comments and code fences are not JSON, but people leave them round it.
_PADDING = re.compile(r"(?:\s++|(?://|```|#\s).*+)*+")
_OPENING = re.compile(r"""[\[{]\s*+["'\[\]{}]""")
_DECODE = json.JSONDecoder().raw_decode


def is_json(text: str) -> bool:
    return bool(_OPENING.match(text, _after_padding(text, 0)))


def json_values(blocks: Iterable[str], name: object) -> Iterator[object]:
    """The items of a document that is one array; otherwise each top-level value."""
    source = _Source(iter(blocks), name)
    if source.next_sign() == "[" and not source.is_json_lines():
        yield from source.items()
        if source.next_sign():
            raise source.invalid("more follows the closing bracket", source.position)
    while source.next_sign():
        yield source.value()


def _after_padding(text: str, position: int) -> int:
    padding = _PADDING.match(text, position)
    return padding.end() if padding else position


class _Source:
    LARGEST_VALUE = 64 * MEGABYTE

    def __init__(self, blocks: Iterator[str], name: object) -> None:
        self.blocks, self.name = blocks, name
        self.text, self.position, self.lines_before = "", 0, 0

    def is_json_lines(self) -> bool:
        first, _, rest = self.text[self.position : self.position + MEGABYTE].partition("\n")
        closed = first.rstrip().endswith("]") and first.count("[") == first.count("]")
        return closed and rest.lstrip().startswith("[")

    def items(self) -> Iterator[object]:
        self.position += 1
        while self.next_sign() != "]":
            yield self.value()
            if self.next_sign() == ",":
                self.position += 1
            elif self.next_sign() != "]":
                raise self.invalid('expected "," or "]"', self.position)
        self.position += 1

    def next_sign(self) -> str:
        while True:
            self.position = _after_padding(self.text, self.position)
            if self.position < len(self.text) or not self._refill():
                return self.text[self.position : self.position + 1]

    def value(self) -> object:
        while True:
            try:
                value, self.position = _DECODE(self.text, self.position)
            except json.JSONDecodeError as error:
                if len(self.text) - self.position > self.LARGEST_VALUE or not self._refill():
                    raise self.invalid(error.msg.removesuffix(" at").lower(), error.pos) from error
            except (RecursionError, ValueError) as error:
                raise self.invalid("a value is too deep or too long", self.position) from error
            else:
                return value

    def invalid(self, reason: str, position: int) -> InputError:
        line = self.lines_before + self.text.count("\n", 0, position) + 1
        return InputError(f"{self.name}, line {line}: this is not valid JSON: {reason}.")

    def _refill(self) -> bool:
        block = next(self.blocks, "")
        if block:
            self.lines_before += self.text.count("\n", 0, self.position)
            self.text, self.position = self.text[self.position :] + block, 0
        return bool(block)
