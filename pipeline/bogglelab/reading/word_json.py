"""The entries of a word list that is JSON."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path

from bogglelab.errors import InputError
from bogglelab.reading.json_values import json_values
from bogglelab.reading.tables import most
from bogglelab.reading.text import excerpt
from bogglelab.reading.word_tables import HEADING, is_word


def json_entries(text: str, path: Path, form: str | None) -> Iterator[str]:
    values = json_values([text], path)
    head = list(islice(values, 2))
    if len(head) == 1 and isinstance(head[0], Mapping) and text.rfind("}") > text.rfind("]"):
        return _entries(_in_document(head[0], path, form), form)
    return _entries(chain(head, values), form)


def _entries(items: Iterable[object], form: str | None) -> Iterator[str]:
    for item in items:
        if isinstance(item, str):
            yield item
        elif isinstance(item, Mapping):
            yield _in_record(item)
        elif isinstance(item, list):
            texts = [part for part in item if isinstance(part, str)]
            is_row = form is not None or not all(isinstance(p, str) and is_word(p) for p in item)
            yield from (texts[:1] or [str(item)]) if is_row and form != "words" else texts
        else:
            yield f"<{item}>"  # counted as skipped; bare, NaN and None would pass for words


def _in_record(record: Mapping[str, object]) -> str:
    """The value under a key such as "word", or else the first that is a word."""
    texts = {key: value for key, value in record.items() if isinstance(value, str)}
    named = sorted(filter(HEADING.fullmatch, record), key=lambda key: "name" in key.lower())
    if named:
        return texts.get(named[0], "<None>")
    return next(filter(is_word, texts.values()), "<None>")


def _in_document(document: Mapping[str, object], path: Path, form: str | None) -> Iterable[object]:
    """The words of one object are its keys, or else the lists under them."""
    if form == "first-column":
        return document
    if all(key.isdigit() for key in document) and not any(map(_listed, document.values())):
        return document.values()
    lists = {key: items for key, value in document.items() if (items := _listed(value))}
    wordy = {key: items for key, items in lists.items() if most(items[:100], _is_entry)}
    named = [key for key in wordy if HEADING.fullmatch(key)]
    if len(wordy) == 1 and (len(lists) == 1 or named) and len(document) < 20:
        return chain(*wordy.values())
    keys_are_words = most(list(document), lambda key: len(key) > 1 and is_word(key))
    if wordy and (form == "words" or not keys_are_words):
        return chain.from_iterable(wordy.values())
    if 2 * len(wordy) > len(document) or (named and len(document) < 20):
        raise InputError(
            f"{path}: the words could be the keys, such as {excerpt(next(iter(wordy)))}, or the "
            'lists under them. Set dictionary_format to "first-column" for the keys, or "words".'
        )
    return document


def _listed(value: object) -> list[object]:
    """A list, or a column as pandas writes it: an object whose keys are row numbers."""
    if isinstance(value, Mapping) and all(key.isdigit() for key in value):
        return list(value.values())
    return value if isinstance(value, list) else []


def _is_entry(item: object) -> bool:
    if isinstance(item, Mapping):
        return any(map(HEADING.fullmatch, item))
    return isinstance(item, str) and is_word(item)
