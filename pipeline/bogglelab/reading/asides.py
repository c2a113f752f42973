"""Titles and comments among lines of tiles, in a file of boards or of dice."""

import logging
import re
from collections.abc import Callable, Sequence

from bogglelab.game.alphabet import BLOCKED
from bogglelab.reading.tables import has_letter, most
from bogglelab.reading.text import excerpt
from bogglelab.reading.tiles import are_tiles, loose_pieces, widths

Line = tuple[int, str]  # its number and its text, which is empty for a gap

_MOST_TITLE_LINES = 5
_HEADING = re.compile(r"(?i)\b(boggle|boards?|letters|tiles|dice|cubes|faces|sides)\b")
_NUMBERED_HEADING = re.compile(r"(?i)([a-z]+_?\d+)+")
_REMARK = re.compile(r"\s(?:#|//) (?:\S{2,} ){0,2}\S*[a-z]{3}.*")

log = logging.getLogger(__name__)


def without_remark(line: str) -> str:
    """Drop words that follow a spaced # at the end of a line."""
    return _REMARK.sub("", line) if " " in line else line


def models(texts: Sequence[str]) -> list[str]:
    """Lines that are surely no comments, one of each length; failing those, the last line."""
    filled = [text for text in texts if text]
    sure = {len(text): text for text in filled if not text.startswith(BLOCKED)}
    last = [text for text in filled[-1:] if not _is_ragged(loose_pieces(text))]
    return list(sure.values())[:20] or last


def _is_ragged(parts: Sequence[str]) -> bool:
    return not are_tiles(parts) and len({widths(part)[0] for part in parts}) > 1


def is_comment(text: str, others: Sequence[str]) -> bool:
    """A line that starts with # holds tiles only if it has the form and width of another."""
    if not text.startswith(BLOCKED):
        return False
    parts = loose_pieces(text)
    has_words = are_tiles(parts) and 4 * sum(len(part) > 2 for part in parts) > len(parts)
    has_strangers = any(not sign.isalpha() and sign not in "#/" for sign in "".join(parts))
    return has_words or has_strangers or not any(_are_alike(text, other) for other in others)


def without_title(
    lines: Sequence[Line], name: object, is_sound: Callable[[str], bool]
) -> list[Line]:
    """Drop words above the first board or die. `is_sound` says that a line could be one."""
    content = [line for line in lines if has_letter(line[1]) and not line[1].startswith(BLOCKED)]
    kept = list(lines)
    for index, (number, text) in enumerate(content[: min(_MOST_TITLE_LINES, len(content) - 1)]):
        below = [text for _, text in content[index + 1 :]]
        is_apart = (number + 1, "") in lines
        if not _is_title(text, below[0], below[len(below) // 2], is_apart, is_sound):
            break
        log.warning("%s, line %d: skipped %s as a title.", name, number, excerpt(text))
        kept.remove((number, text))
    return kept


def is_capitalised(text: str) -> bool:
    """Whether the line starts as a sentence does."""
    parts = loose_pieces(text)
    is_words = len("".join(parts)) > 2 and not are_tiles(parts)
    return is_words and parts[0].isalpha() and parts[0].istitle()


def _is_title(
    text: str, following: str, typical: str, is_apart: bool, is_sound: Callable[[str], bool]
) -> bool:
    """In doubt a line is no title: then it is read or refused, and never silently lost."""
    if re.search(r"[^\W\d]/", text):
        return False
    stands_out = is_capitalised(text) and not is_capitalised(typical)
    if stands_out and is_apart:
        return True
    if _are_alike(text, following):
        return False
    parts = loose_pieces(text)
    if _HEADING.search(text) or (len(parts) > 2 and most(parts, _NUMBERED_HEADING.fullmatch)):
        return True
    if _differs_by_a_slip(text, typical):
        return False
    return stands_out or not (is_sound(text) or _same_form(text, typical))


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
