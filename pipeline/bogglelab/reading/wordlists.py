"""Word lists."""

import gzip
from pathlib import Path

from bogglelab.game.alphabet import Alphabet
from bogglelab.game.words import WordList
from bogglelab.reading.text import read_text

BUNDLED = ("yawl", "us", "uk")
FORMS = ("words", "first-column", "table")
_DATA = Path(__file__).parents[1] / "data" / "wordlists"


def read_word_list(
    name_or_path: str | Path,
    alphabet: Alphabet,
    *,
    form: str | None = None,
    proper_nouns: bool = True,
) -> WordList:
    if isinstance(name_or_path, str) and name_or_path.lower() in BUNDLED:
        packed = (_DATA / f"{name_or_path.lower()}.txt.gz").read_bytes()
        return WordList(gzip.decompress(packed).decode().upper())
    path = Path(name_or_path)
    if path.suffix == ".gz":
        text = gzip.decompress(path.read_bytes()).decode()
    else:
        text = read_text(path, limit=512 << 20, what="word list")
    return WordList.of(filter(str.isalpha, alphabet.fold(text).split()))
