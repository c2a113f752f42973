"""What `design --out` writes: a whole config, or a file of dice."""

import logging
from pathlib import Path

from bogglelab.config.export import to_toml
from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.config.variant import Variant
from bogglelab.config.word_keys import STORED_WEIGHT, StoredWords
from bogglelab.errors import InputError
from bogglelab.game.sources import Dice, Source
from bogglelab.game.words import WeightedWords, WordList
from bogglelab.readers.word_lists import BUNDLED, read_word_list
from bogglelab.results.metrics import Metric, MetricChange, define_metrics
from bogglelab.store.out_files import FileKind, OutFile

log = logging.getLogger(__name__)

_CONFIG_FILE = FileKind((".toml",))
_CONFIG_OR_DICE_FILE = FileKind((".toml", ".txt"), takes_any_new_name=True)
_WORDS_FILE = FileKind((".txt",))
_COUNT = 1_000_000  # of the run that a written config asks for


class DesignFiles:
    """The files that a design will be saved in. They are all checked before the work begins."""

    def __init__(self, out: object, config: ResolvedConfig, metric: Metric) -> None:
        kind = _CONFIG_OR_DICE_FILE if isinstance(config.source, Dice) else _CONFIG_FILE
        self._file, self._rules = OutFile(out, kind, config.draft.input_paths), config.rules
        self._metrics = config.metrics
        if metric.has_own_name or not self._metrics:
            name = metric.name if metric.has_own_name else "designed_for"
            self._metrics = define_metrics([MetricChange(name, metric.definition)], config.metrics)
        self._missing_lists: dict[Path, WordList] = {}
        if self._file.suffix == ".toml":
            self._config_text(config.source)  # which finds the word lists that it needs

    def save(self, source: Source) -> None:
        if self._file.suffix == ".toml":
            text = self._config_text(source)
        else:
            assert isinstance(source, Dice)
            text = "".join(f"{''.join(die)}\n" for die in source.dice)
        for path, words in self._missing_lists.items():
            OutFile(path, _WORDS_FILE).write(_file_of(words))
        self._file.write(text.encode())
        log.info("Wrote %s.", self._file)

    def _config_text(self, source: Source) -> str:
        return to_toml(Variant(source, self._rules, _COUNT), self._metrics, self._name_words)

    def _name_words(self, stored: StoredWords) -> str:
        """Name a bundled list, or else a file beside the config that is named for its hash."""
        words, name = stored.words, stored.name
        if name in BUNDLED and words == read_word_list(name, self._rules.alphabet):
            return name
        path = Path(self._file.label).expanduser().with_name(f"words-{words.digest[:16]}.txt")
        if not path.exists():
            self._missing_lists[path] = words
        elif not path.is_file() or path.read_bytes() != _file_of(words):
            raise InputError(
                f"--out: the config needs its word list in {path}, which holds something else. "
                "Move that file, or write to another folder."
            )
        return path.name


def _file_of(words: WordList) -> bytes:
    header = f"word\t{STORED_WEIGHT}\n" if isinstance(words, WeightedWords) else ""
    return (header + words.saved()).encode()
