"""The word lists and board files that a run keeps, so that it needs nothing outside its folder."""

import gzip
import zlib

from bogglelab.errors import RunError
from bogglelab.game.words import WordList
from bogglelab.settings.resolved import Variant
from bogglelab.settings.stored import from_json
from bogglelab.store.manifest import Entry
from bogglelab.store.storage import Storage

INPUTS = "_inputs"


class DamagedInputError(RunError):
    def __init__(self, storage: Storage, name: str) -> None:
        super().__init__(
            f"{storage.shown(name)} is missing or damaged. "
            "Use `bogglelab verify --repair` on the folder, and then run the config again."
        )
        self.name = name


def word_list_name(digest: str) -> str:
    return f"{INPUTS}/words-{digest[:16]}.txt.gz"


def save_word_list(storage: Storage, words: WordList) -> None:
    name = word_list_name(words.digest)
    if not storage.exists(name):
        storage.write(name, gzip.compress(words.text.encode(), compresslevel=1, mtime=0))


def load_word_list(storage: Storage, digest: str) -> WordList:
    name = word_list_name(digest)
    try:
        words = WordList(gzip.decompress(storage.read(name)).decode())
    except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error, UnicodeError) as error:
        raise DamagedInputError(storage, name) from error
    if words.digest != digest:
        raise DamagedInputError(storage, name)
    return words


def load_variant(storage: Storage, entry: Entry) -> Variant:
    words = load_word_list(storage, entry.settings["rules"]["dictionary"]["sha256"])
    return from_json(entry.settings, words)
