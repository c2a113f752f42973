"""The word lists that a run keeps, so that it needs nothing outside its folder."""

import gzip

from bogglelab.game.words import WordList, from_saved
from bogglelab.store.damage import DamageError, read_decoded
from bogglelab.store.storage import Storage

INPUTS = "_inputs"
WORD_LIST_NAME = r"words-[0-9a-f]{16}\.txt\.gz"


def word_list_name(digest: str) -> str:
    """Return the file that holds the word list with this digest."""
    return f"{INPUTS}/words-{digest[:16]}.txt.gz"


def save_word_list(storage: Storage, words: WordList, *, again: bool = False) -> None:
    """Store a word list, unless the run has it already and it is not wanted `again`."""
    name = word_list_name(words.digest)
    if again or not storage.exists(name):
        storage.write(name, gzip.compress(words.saved().encode(), compresslevel=1, mtime=0))


def load_word_list(storage: Storage, digest: str) -> WordList:
    """Read a stored word list, and check it against its digest."""
    name = word_list_name(digest)
    words = read_decoded(storage, name, lambda data: from_saved(gzip.decompress(data).decode()))
    if words.digest != digest:
        raise DamageError(storage, name, "holds other words")
    return words
