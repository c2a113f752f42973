"""Making a folder ready for work: its inputs stored, and its manifest agreed with any rival."""

from bogglelab.game.sources import BoardFile
from bogglelab.reading.board_files import reread_boards
from bogglelab.runner.plan import plan
from bogglelab.settings.resolved import Settings
from bogglelab.store import claim, tiles
from bogglelab.store.heartbeats import Heartbeat
from bogglelab.store.inputs import save_word_list
from bogglelab.store.manifest import Manifest, propose, read_manifest
from bogglelab.store.storage import Storage


def settle(settings: Settings, storage: Storage, heartbeat: Heartbeat) -> Manifest:
    if heartbeat.overwriting:
        claim.clear(storage, heartbeat)
    standing = None if heartbeat.overwriting else read_manifest(storage)
    wanted = plan(settings, standing, storage.label)
    _save_inputs(settings, storage)  # first, so that no manifest names what is not there
    while wanted is not standing:
        standing = propose(storage, wanted)
        wanted = plan(settings, standing, storage.label)
    if heartbeat.overwriting:
        heartbeat.overwriting = False  # others may join from here on
        heartbeat.write(storage)
    return wanted


def _save_inputs(settings: Settings, storage: Storage) -> None:
    word_lists = {v.rules.dictionary.digest: v.rules.dictionary for v in settings.variants}
    for words in word_lists.values():
        save_word_list(storage, words)
    for variant in settings.variants:
        source = variant.source
        if isinstance(source, BoardFile) and not storage.exists(tiles.index_name(source)):
            tiles.save_boards(storage, source, reread_boards(source, variant.rules.alphabet))
