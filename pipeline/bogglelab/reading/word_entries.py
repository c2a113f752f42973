"""The entries of a word list's text, without its comments, title and other columns."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from bogglelab.errors import InputError
from bogglelab.reading import tables
from bogglelab.reading.json_values import is_json
from bogglelab.reading.text import excerpt
from bogglelab.reading.word_json import json_entries
from bogglelab.reading.word_layout import ONE_A_LINE, choose_layout, has_lone_heading

_SAMPLE = 500
_SAMPLE_WIDTH = 2000
_LINE = re.compile(r"[^\n]+")
_COMMENT = re.compile(r"[#%!]|;+ [^;]")
_REMARK = re.compile(r" (?:#|//)[ \w].*")
_STEM = re.compile(r"[^\s/,;]+/[^\s/]+(\s.*)?")


def find_entries(text: str, path: Path, form: str | None) -> tuple[Iterator[str], str]:
    """The entries as they are written, and how they were found."""
    if is_json(text):
        return json_entries(text, path, form), "JSON"
    text = tables.unwrap_cells(text)
    title, text = _split_title(text)
    sample = _sample(text)
    if not sample:
        return iter(()), ONE_A_LINE.description
    _refuse_hunspell(sample, path)
    layout = choose_layout(sample, form, path)
    is_csv = path.suffix.lower() in (".csv", ".tsv")
    if form is None and layout is ONE_A_LINE and has_lone_heading(sample, is_csv=is_csv):
        layout = choose_layout(sample, "table", path)
    below_title = f", below the title {excerpt(title)}" if title else ""
    return layout.entries(_lines(text)), layout.description + below_title


def _lines(text: str, start: int = 0) -> Iterator[str]:
    """The lines that say something. A leading tab stays, since it marks an empty cell."""
    for match in _LINE.finditer(text, start):
        line = match[0]
        if line.isalpha():
            yield line
            continue
        bare = line.strip()
        if not (
            _COMMENT.match(bare)
            or tables.BLANK.fullmatch(bare)
            or tables.DECORATION.fullmatch(bare)
        ):
            kept = line.strip(" ") if "\t" in bare else bare
            yield _REMARK.sub("", kept).rstrip() or bare


def _sample(text: str) -> list[str]:
    """The first lines, lines from all over the rest, and the last."""
    sample = list(islice(_lines(text), _SAMPLE + 1))
    if len(sample) > _SAMPLE:
        step = len(text) // _SAMPLE
        starts = {text.find("\n", at) for at in range(step, len(text), step)} - {-1}
        spread = (next(_lines(text, start), "") for start in sorted(starts))
        last = list(_lines(text[-_SAMPLE_WIDTH:]))[-1:]
        sample = [*dict.fromkeys([*sample[:100], *filter(None, spread)]), *last]
    return [line[:_SAMPLE_WIDTH].rstrip() or "-" for line in sample]


def _split_title(text: str) -> tuple[str, str]:
    """A title stands above the first gap, and is unlike the lines below it."""
    above: list[str] = []
    position = 0
    for line in text[:20_000].split("\n")[:100]:
        position += len(line) + 1
        if not tables.BLANK.fullmatch(line.strip()):
            above += _lines(line)
        elif above:
            below = list(islice(_lines(text, position), 50))
            if below and _is_title(above, below):
                return above[0].strip(",;"), text[position:]
            break
    return "", text


def _is_title(above: list[str], below: list[str]) -> bool:
    def style(line: str) -> tuple[bool, bool]:
        first = next(iter(re.findall(r"[^\W\d]+", line)), "")
        return first.islower(), first.isupper()

    def filled(line: str) -> int:
        return sum(bool(text.strip()) for text in re.split("[,;\t]", line))

    if len(above) > 3 or sum(map(str.isalpha, above)) > 1:
        return False
    styles = set(map(style, below))
    is_narrower = all(filled(line) > 1 for line in below) and all(
        filled(line) == 1 for line in above
    )
    if is_narrower and (" " in above[0] or above[0].istitle() or above[0][-1] in ",;"):
        return True
    return len(below) > 1 and not any(style(line) in styles or line.islower() for line in above)


def _refuse_hunspell(sample: list[str], path: Path) -> None:
    stems = [line for line in sample if _STEM.fullmatch(line)]
    has_hunspell_marks = sample[0].isdigit() or path.suffix.lower() == ".dic"
    if len(stems) > len(sample) / (20 if has_hunspell_marks else 2):
        raise InputError(
            f"{path} is a Hunspell dictionary: entries such as {excerpt(stems[0])} are stems with "
            "affix flags, not the words. Expand it first, for example with Hunspell's unmunch."
        )
