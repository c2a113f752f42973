"""The word lists that a run keeps, so that it needs nothing outside its folder."""

import gzip
from functools import partial

from bogglelab.config.variant import Variant
from bogglelab.game.words import WordList
from bogglelab.store.damage import DamageError, read_decoded
from bogglelab.store.manifest import ManifestEntry
from bogglelab.store.storage import Storage

INPUTS = "_inputs"


def word_list_name(digest: str) -> str:
    return f"{INPUTS}/words-{digest[:16]}.txt.gz"


def save_word_list(storage: Storage, words: WordList) -> None:
    name = word_list_name(words.digest)
    if not storage.exists(name):
        storage.write(name, gzip.compress(words.text.encode(), compresslevel=1, mtime=0))


def load_word_list(storage: Storage, digest: str) -> WordList:
    name = word_list_name(digest)
    words = read_decoded(storage, name, lambda data: WordList(gzip.decompress(data).decode()))
    if words.digest != digest:
        raise DamageError(storage, name, "holds other words")
    return words


def load_variant(storage: Storage, entry: ManifestEntry) -> Variant:
    stored = entry.settings
    return stored.with_rules(stored.rules.with_words(partial(load_word_list, storage)))
