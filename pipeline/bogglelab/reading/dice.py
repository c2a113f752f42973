"""Dice from text."""

from collections.abc import Sequence
from pathlib import Path

from bogglelab.game.alphabet import Alphabet
from bogglelab.game.sources import Die
from bogglelab.reading.boards import split_tiles
from bogglelab.reading.text import read_text


def parse_dice(items: Sequence[object], alphabet: Alphabet) -> tuple[Die, ...]:
    return tuple(split_tiles(str(item), alphabet) for item in items)


def read_dice(path: Path, alphabet: Alphabet) -> tuple[Die, ...]:
    return parse_dice(read_text(path, limit=1 << 20, what="dice file").split(), alphabet)
