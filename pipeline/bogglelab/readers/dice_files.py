"""Dice, from a list or from a file."""

import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from bogglelab.errors import InputError, error_context
from bogglelab.game.alphabet import BLOCKED, MAX_TILE_LETTERS, Alphabet
from bogglelab.game.board import tile_set
from bogglelab.game.sources import Die
from bogglelab.messages import excerpt
from bogglelab.readers import comments, tables
from bogglelab.readers.comments import Line
from bogglelab.readers.json_values import is_json, json_values
from bogglelab.readers.text import MEGABYTE, read_text
from bogglelab.readers.tile_text import HOLES, are_tiles, loose_pieces, pieces, readings, widths

MAX_FILE_BYTES = MEGABYTE

Placed = tuple[str, object]  # where a die was found, and its text or its list of faces

_HEADING = re.compile("(?i)faces|sides|letters|dice")
_DIE_NUMBER = re.compile(r"(?i)\b(?:die|dice|cube)[ _#]*\d+")
_LABEL = re.compile(r'"?(?:(?i:die|dice|cube|d)[ _#]*)?\d+"?[\s.):=,;|-]+|[-*•] ')

log = logging.getLogger(__name__)


def parse_dice(items: Sequence[object], alphabet: Alphabet) -> tuple[Die, ...]:
    """Parse each item as one die: text such as "HIMNQuU", or a list of faces."""
    if not items:
        raise InputError('There are no dice. List them like ["AAEEGN", "HIMNQuU"].')
    return _dice([(f"Die {number}", item) for number, item in enumerate(items, 1)], alphabet)


def read_dice(path: Path, alphabet: Alphabet, *, encoding: str | None = None) -> tuple[Die, ...]:
    """Read a file of dice, with one die on each line or in each item of JSON."""
    decoding = {"encoding": encoding, "alphabet": alphabet}
    text = read_text(path, limit=MAX_FILE_BYTES, what="dice file", **decoding)
    found = _in_json(text, path) if is_json(text) else _in_lines(text, path)
    if not found:
        raise InputError(f"{path} holds no dice. Write one a line, like HIMNQuU.")
    dice = _dice(found, alphabet)
    fewest, most = min(map(len, dice)), max(map(len, dice))
    if fewest != most:
        log.warning("%s: the %d dice have from %d to %d faces.", path, len(dice), fewest, most)
    return dice


def _dice(found: Sequence[Placed], alphabet: Alphabet) -> tuple[Die, ...]:
    usual = _usual_faces([item for _, item in found if isinstance(item, str)])
    dice = []
    for place, item in found:
        try:
            faces = [face.strip() for face in _faces(item, usual)]
            if (marks := HOLES.intersection(faces)) and len(faces) != usual:
                raise ValueError(f'"{min(marks)}" is not a letter; write "#" for a blocked face')
            dice.append(tuple(BLOCKED if face in marks else alphabet.tile(face) for face in faces))
        except ValueError as error:
            raise InputError(f"{place}: cannot read {excerpt(item)}: {error}.") from error
    tile_set(face for die in dice for face in die)  # refuses too many
    return tuple(dice)


def _usual_faces(texts: Sequence[str]) -> int:
    """The commonest number of faces among dice that leave no doubt, or a cube's six."""
    plain = filter(HOLES.isdisjoint, texts)
    sure = Counter(options[0] for options in map(widths, plain) if len(set(options)) == 1)
    return sure.most_common(1)[0][0] if sure else 6


def _faces(item: object, usual: int) -> list[str]:
    if isinstance(item, str):
        faces = pieces(item.replace("/", " "))
        if len(faces) == 1:
            if len(faces[0]) <= MAX_TILE_LETTERS and faces[0].isalpha() and faces[0].istitle():
                return faces  # "Ing" is one face, as we write it
            choices = [choice for way in readings(faces) for choice in way[0]]
            fitting = (c for c in choices if len(c) == usual and re.search("(?i)qu|#", item))
            return next(fitting, choices[0])
    elif isinstance(item, list | tuple) and all(isinstance(face, str) for face in item):
        faces = list(item)
    else:
        raise ValueError('a die is text such as "HIMNQuU", or a list of faces')
    if not faces:
        raise ValueError("a die needs at least one face")
    return faces


def _in_json(text: str, path: Path) -> list[Placed]:
    with error_context(str(path)):
        items = list(json_values([text]))
    if len(items) == 1 and isinstance(document := items[0], Mapping):
        named = {key.lower(): value for key, value in document.items()}
        if isinstance(named.get("dice"), list):
            items = named["dice"]
        elif all(map(tables.has_digit, named)):
            items = list(document.values())
    return [(f"{path}, die {n}", _unwrapped(item)) for n, item in enumerate(items, 1)]


def _unwrapped(item: object) -> object:
    if isinstance(item, Mapping):
        return next((value for key, value in item.items() if _HEADING.fullmatch(key)), item)
    return item


def _in_lines(text: str, path: Path) -> list[Placed]:
    texts = (comments.REMARK.sub("", line).strip() for line in text.split("\n"))
    numbered = (line for line in enumerate(texts, 1) if not tables.DECORATION.fullmatch(line[1]))
    lines = [
        (number, "" if tables.BLANK_LINE.fullmatch(text) else text) for number, text in numbered
    ]
    column = _faces_column(lines)
    lines = _without_comments(_unlabelled(lines, path) if column is None else column, path)
    filled = [line for _, line in lines if line]
    usual = _usual_faces([die for line in filled[len(filled) // 2 :] for die in _dice_in(line)])
    found = [] if column else comments.title_lines(lines, lambda line: _is_regular(line, usual))
    titles = comments.note_titles(found, path)
    lines = [line for line in lines if line[1] and line[0] not in titles]
    if len(lines) > 1 and re.fullmatch(r"[\d,;\s]+", lines[0][1]):
        del lines[0]  # a count of dice, or numbered columns
    _refuse_stray_words(lines, usual, path)
    return [(f"{path}, line {number}", die) for number, line in lines for die in _dice_in(line)]


def _dice_in(line: str) -> list[str]:
    parts = loose_pieces(line.replace("/", " "))
    is_several = len(parts) > 1 and not are_tiles(parts) and max(map(len, parts)) > 2
    return parts if is_several or not parts else [line]


def _is_regular(line: str, usual: int) -> bool:
    """Whether the line holds a die with the usual number of faces."""
    return any(usual in (*widths(die), len(loose_pieces(die))) for die in _dice_in(line))


def _faces_column(lines: Sequence[Line]) -> list[Line] | None:
    """The column that a header names, unless the table has a column for each face."""
    filled = [line for line in lines if line[1] and not line[1].startswith("# ")]
    found = tables.find_header([text for _, text in filled], _HEADING.fullmatch)
    if not found:
        return None
    header, delimiter = found
    headings = tables.cells(filled[header][1], delimiter)
    column = next(n for n, heading in enumerate(headings) if _HEADING.fullmatch(heading))
    rows = [(number, text, tables.cells(text, delimiter)) for number, text in filled[header + 1 :]]
    if tables.most_pass(rows, lambda row: len(row[2]) > 3 and are_tiles(row[2])):
        return None
    return [(number, tables.cell(row, column) or text) for number, text, row in rows]


def _unlabelled(lines: list[Line], path: Path) -> list[Line]:
    """Strip any numbers or bullets in front of the dice."""
    content = [line for line in lines if line[1] and not line[1].startswith(BLOCKED)]
    for number, text in content[:5]:
        if len(_DIE_NUMBER.findall(text)) > 1:
            raise InputError(f"{path}, line {number}: the dice are in columns. Write one a row.")
    if not tables.most_pass(content, lambda line: _LABEL.match(line[1])):
        return lines
    return [(n, text[m.end() :] if (m := _LABEL.match(text)) else text) for n, text in lines]


def _without_comments(lines: Sequence[Line], path: Path) -> list[Line]:
    examples = comments.sample_data_lines([text for _, text in lines])
    lengths = {len(example) + 1 for example in examples if not example.startswith(BLOCKED)}
    # "#HIMNQU" is a die that is commented out, and not six faces.
    lost = [line for line in lines if re.match("#.*QU", line[1]) and len(line[1]) in lengths]
    kept = comments.without_comments(sorted(set(lines) - set(lost)), examples, lost)
    comments.note_comments(lost, path)
    return kept


def _refuse_stray_words(lines: Sequence[Line], usual: int, path: Path) -> None:
    """Refuse a line that is unlike the dice round it, since any word could pass for a die."""
    dice = [die for _, text in lines for die in _dice_in(text)]
    in_capitals = not tables.most_pass(dice, str.islower)
    mostly_capitalised = tables.most_pass(dice, comments.is_capitalised)
    one_a_line = tables.most_pass(lines, lambda line: len(_dice_in(line[1])) == 1)

    def is_stray(text: str) -> bool:
        if len(parts := _dice_in(text)) > 1:
            is_prose = one_a_line and not all(_is_regular(part, usual) for part in parts)
            return is_prose or (in_capitals and any(map(str.islower, parts)))
        is_word = comments.is_capitalised(text) and not mostly_capitalised
        return is_word and (in_capitals or usual not in widths(text))

    for number, text in lines:
        if is_stray(text):
            raise InputError(
                f"{path}, line {number}: {excerpt(text)} is not written like the other dice. "
                'Put "# " before a title or a comment.'
            )
