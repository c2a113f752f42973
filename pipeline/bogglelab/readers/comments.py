"""Finds the titles and comments among the lines of a file of boards or of dice.

A doubtful line is taken for data, so that it is read or refused, and never silently lost.
"""

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from bogglelab.messages import excerpt
from bogglelab.readers.tables import BLANK_LINE, has_letter, most_pass
from bogglelab.readers.tile_text import are_tiles, loose_pieces, pattern_of, widths

Line = tuple[int, str]  # its number and its text, which is empty for a gap

_LABEL = r"(?i:board|game|grid|puzzle|round|score|words|points|total)[\s:#=,;]++\d[\d\s:.,;]*"
GAP = re.compile(f"{BLANK_LINE.pattern}|{_LABEL}")
REMARK = re.compile(r"\s(?:#|//) (?:\S{2,} ){0,2}\S*[a-z]{3}.*")

_MOST_TITLE_LINES = 5
_HEADING = re.compile(r"(?i)\b(boggle|boards?|letters|tiles|dice|cubes|faces|sides)\b")
_NUMBERED_HEADING = re.compile(r"(?i)([a-z]+_?\d+)+")

log = logging.getLogger(__name__)


def sample_data_lines(texts: Sequence[str]) -> list[str]:
    """Pick lines that are surely data, one of each length, or else the last line."""
    filled = [text for text in texts if has_letter(text) or text.startswith("#")]
    sure = {len(text): text for text in filled if not text.startswith("#")}
    parts = loose_pieces("".join(filled[-1:]))
    is_even = are_tiles(parts) or len({widths(part)[0] for part in parts}) == 1
    if sure:
        return list(sure.values())[:20]
    return filled[-1:] if is_even else []


def is_comment(text: str, others: Sequence[str]) -> bool:
    """Say whether a line is a comment. One that starts with # is data if it is like `others`."""
    is_marked = text.startswith("#") or (text.startswith(".") and not has_letter(text))
    return is_marked and _is_comment(pattern_of(text), tuple(others))


@lru_cache(maxsize=4096)
def _is_comment(text: str, others: tuple[str, ...]) -> bool:
    parts = loose_pieces(text)
    has_words = are_tiles(parts) and 4 * sum(len(p) > 2 and p.isalpha() for p in parts) > len(parts)
    if has_words or (text[1:2] == " " and len(re.findall(r"[^\w\s#/?(|)]|\d", text)) > 1):
        return True
    if any(_are_alike(text, other) for other in others):
        return False
    if not has_letter(text) or any(_are_alike(text[1:], other) for other in others):
        return True
    near = [other for other in others if _differs_by_a_slip(text, other)]
    if "/" in text and " " not in text and not text.islower():  # the stored form, in any shape
        return not near and len({widths(row)[0] for row in text.rstrip("/").split("/")}) > 1
    return not any(_same_form(text, other) for other in near)


def without_comments(lines: Iterable[Line], others: Sequence[str], lost: list[Line]) -> list[Line]:
    """Drop the comments. Those with no space after the #, which could be tiles, go to `lost`."""
    kept = []
    for line in lines:
        if line[1][:1] not in "#." or not is_comment(line[1], others):
            kept.append(line)
        elif line[1][1:2].isalpha():
            lost.append(line)
    return kept


def note_comments(lost: Sequence[Line], name: object) -> None:
    """Warn of the comments that could have been tiles."""
    if lost:
        log.warning(
            "%s, line %d: skipped %s as a comment (%d in all), since it does not fit the other "
            'lines. A space after the "#" marks a comment.',
            name,
            lost[0][0],
            excerpt(lost[0][1]),
            len(lost),
        )


def title_lines(lines: Sequence[Line], is_sound: Callable[[str], object]) -> list[Line]:
    """Find the lines of a title. `is_sound` says whether a line could be data."""
    content = [line for line in lines if has_letter(line[1]) and not line[1].startswith("#")]
    found = []
    for index, (number, text) in enumerate(content[: min(_MOST_TITLE_LINES, len(content) - 1)]):
        below = [text for _, text in content[index + 1 :]]
        if not _is_title(text, below, (number + 1, "") in lines, is_sound):
            break
        found.append((number, text))
    return found


def note_titles(titles: Iterable[Line], name: object) -> set[int]:
    """Say which lines were taken for a title, and return their numbers."""
    numbers = set()
    for number, text in titles:
        log.info("%s, line %d: skipped %s as a title.", name, number, excerpt(text))
        numbers.add(number)
    return numbers


def is_capitalised(text: str) -> bool:
    """Whether the line starts as a sentence does."""
    parts = loose_pieces(text)
    is_words = len("".join(parts)) > 2 and not are_tiles(parts)
    return is_words and parts[0].isalpha() and parts[0].istitle()


def _is_title(text: str, below: list[str], is_apart: bool, is_sound: Callable[..., object]) -> bool:
    typical, parts = below[len(below) // 2], loose_pieces(text)
    stands_out = is_capitalised(text) and not is_capitalised(typical)
    if re.search(r"[^\W\d]/", text):
        return False
    if (stands_out and is_apart) or _are_alike(text, below[0]):
        return stands_out and is_apart
    if _HEADING.search(text) or (len(parts) > 2 and most_pass(parts, _NUMBERED_HEADING.fullmatch)):
        return True
    is_unlike = stands_out or not (is_sound(text) or _same_form(text, typical))
    return is_unlike and not _differs_by_a_slip(text, typical)


def _differs_by_a_slip(text: str, typical: str) -> bool:
    ours, theirs = (loose_pieces(line.replace("/", " ")) for line in (text, typical))
    signs, usual = len("".join(ours)), len("".join(theirs))
    return abs(signs - usual) <= max(1, usual // 4) and abs(len(ours) - len(theirs)) <= 1


def _are_alike(text: str, other: str) -> bool:
    return _same_form(text, other) and not set(widths(text)).isdisjoint(widths(other))


def _same_form(text: str, other: str) -> bool:
    """Whether two lines are written in the same way, whatever their letters and widths."""

    def form(line: str) -> tuple[int, int]:
        parts = loose_pieces(line)
        return line.count("/"), 0 if are_tiles(parts) else len(parts)

    is_in_another_case = text.islower() and not other.islower() and has_letter(other)
    return form(text) == form(other) and not is_in_another_case
