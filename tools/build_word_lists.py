"""Rebuild the bundled lists `us` and `uk` from SCOWL's word files.

    python tools/build_word_lists.py [SCOWL_FOLDER]

The folder is /usr/share/dict/scowl by default, where Debian's package `scowl` puts it. The lists in
this repository come from its version 2020.12.07.

SCOWL files abbreviations, names, contractions and Roman numerals apart from its `*-words` lists, and
every word here is in one of those lists.
"""

import gzip
import re
import sys
from pathlib import Path

from bogglelab.game.alphabet import Alphabet
from bogglelab.game.words import WordList

DEBIAN_FOLDER = Path("/usr/share/dict/scowl")
BUNDLED_FOLDER = Path(__file__).parents[1] / "pipeline/bogglelab/data/wordlists"

# SCOWL sorts words into sizes, the commonest first. Up to 50 is a spell checker's medium list.
LARGEST_SIZE = 50
# Computing terms have a list of their own. Those that a large dictionary has too, such as UPLOADED,
# are words, and the rest are jargon.
LARGE_DICTIONARY_SIZE = 70
SPELLINGS = {
    "us": ("english", "american", "variant_1", "variant_2"),
    "uk": ("english", "british", "british_variant_1", "british_variant_2"),
}
LETTER_NAME = re.compile("[b-hj-np-z]|[b-df-hj-np-tv-z]s")  # such as "b" and "gs"


def entries_of(folder, kind, largest_size):
    """Read the files of one kind, such as "english-words", up to a size."""
    paths = [path for path in folder.glob(f"{kind}.*") if int(path.suffix[1:]) <= largest_size]
    if not paths:
        sys.exit(f"{folder} holds no file named {kind}.*")
    return {entry for path in paths for entry in path.read_text(encoding="utf-8").split()}


def build(name, folder=DEBIAN_FOLDER):
    """Return the words of one bundled list."""
    entries = entries_of(folder, "special-hacker", LARGEST_SIZE)
    entries &= entries_of(folder, "english-words", LARGE_DICTIONARY_SIZE)
    for spelling in SPELLINGS[name]:
        entries |= entries_of(folder, f"{spelling}-words", LARGEST_SIZE)
    words = (entry for entry in entries if entry.isalpha() and entry.islower())
    return WordList.of(Alphabet().fold(word) for word in words if not LETTER_NAME.fullmatch(word))


def main():
    folder = Path(sys.argv[1]) if sys.argv[1:] else DEBIAN_FOLDER
    for name in SPELLINGS:
        words = build(name, folder)
        packed = gzip.compress(words.text.lower().encode(), mtime=0)
        (BUNDLED_FOLDER / f"{name}.txt.gz").write_bytes(packed)
        print(f"{name}: {len(words):,} words")


if __name__ == "__main__":
    main()
