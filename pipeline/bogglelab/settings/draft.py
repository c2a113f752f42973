"""One variant's settings, each well-formed, before any file is read."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from bogglelab.errors import InputError
from bogglelab.game.rules import Adjacency
from bogglelab.game.sources import Bag, BoardFile, Dice, Letters
from bogglelab.game.words import WordList
from bogglelab.settings.resolved import Label, Variant
from bogglelab.settings.values import nearest, one_of, path_text, shown

SOURCE_KEYS = ("boards.dice", "boards.letters", "boards.bag", "boards.file")

Scoring = Any
_SMALL_FILE = 1 << 16

Table = tuple[tuple[Any, Any], ...]  # a mapping that can be hashed


class InputFile(NamedTuple):
    """A file as it is now: once it is edited, a new InputFile is unequal to this one."""

    path: Path
    written: str
    stamp: object  # None if the file is missing

    @classmethod
    def at(cls, value: object, folder: Path) -> "InputFile":
        written = path_text(value)
        path = folder / os.path.expanduser(written)  # noqa: PTH111 (Path raises on ~nobody)
        if not os.path.exists(path) and "\\" in written:  # noqa: PTH110 (Path raises if long)
            path = folder / written.replace("\\", "/")
        return cls(path, written, _stamp(path))

    @property
    def name(self) -> str:
        return self.path.name or self.written

    def existing(self, presets: Iterable[str] = ()) -> Path:
        if self.stamp is not None:
            return self.path
        message = f"there is no file {self.path}"
        if presets and not self.path.suffix and "/" not in self.written:
            guess = nearest(self.written, presets)
            message = f"{shown(self.written)} is not {one_of(presets)}, and {message}"
            raise InputError(message + (f'. Did you mean "{guess}"?' if guess else "."))
        raise InputError(message + ". Check the path.")


def _stamp(path: Path) -> object:
    try:
        status = path.stat()
        # A small file can be written twice within one tick of the file system's clock.
        if path.is_file() and status.st_size <= _SMALL_FILE:
            return hashlib.sha256(path.read_bytes()).digest()
    except PermissionError:
        return "unreadable"
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


class StoredWords(NamedTuple):
    """A word list that a run folder kept."""

    words: WordList
    name: str


WordLists = tuple[str | InputFile | StoredWords, ...]


class Setting(NamedTuple):
    key: str  # such as "boards.letters"
    entry: Any  # such as "E"; None if the whole value is set
    value: Any

    def __str__(self) -> str:
        return self.key if self.entry is None else f"{self.key}.{self.entry}"

    def overrides(self, earlier: "Setting") -> bool:
        """Whether `earlier` has no effect once this is set."""
        if self.key != earlier.key:
            return self.key in SOURCE_KEYS and earlier.key in SOURCE_KEYS
        return self.entry is None or self.entry == earlier.entry


@dataclass(frozen=True)
class Draft:
    """A field for each key of a config, with its default. None leaves it to be worked out."""

    count: int | None = None
    seed: int | None = None
    dice: str | InputFile | tuple[str | tuple[str, ...], ...] | Dice | None = "new"
    letters: str | Table | Letters | None = None
    bag: Table | None = None
    file: InputFile | BoardFile | None = None
    rows: int | None = None
    cols: int | None = None

    dictionary: WordLists = ("yawl",)
    exclude: WordLists = ()
    adjacency: Adjacency = "standard"
    min_length: int | None = None
    max_length: int | None = None
    scoring: Scoring | None = None
    q_is_qu: bool = True
    language: str = "en"
    keep_letters: str = ""
    proper_nouns: bool = True
    dictionary_format: str | None = None

    dir: str | None = None
    shard_size: int | None = None
    keep: Table = ()
    words: bool = False

    edits: tuple[Setting, ...] = ()  # of single entries, in order
    origin: str = ""  # the config, for messages
    name: str | None = None
    swept: dict[str, Label] = field(default_factory=dict)

    @classmethod
    def of(cls, variant: Variant) -> "Draft":
        """A run's settings, as a base for others."""
        source, rules = variant.source, variant.rules
        rows, cols = source.shape
        # A shape that the dice implied is left unset, so that other dice bring their own.
        is_implied = isinstance(source, Dice) and rows == cols and len(source.dice) == rows * cols
        return cls(
            count=variant.count,
            seed=variant.seed,
            dice=source if isinstance(source, Dice) else None,
            letters=source if isinstance(source, Letters) else None,
            bag=source.counts if isinstance(source, Bag) else None,
            file=source if isinstance(source, BoardFile) else None,
            dictionary=(StoredWords(rules.dictionary, rules.dictionary_name),),
            adjacency=rules.adjacency,
            min_length=rules.min_length,
            max_length=rules.max_length,
            scoring=rules.scoring,
            q_is_qu=rules.alphabet.q_is_qu,
            language=rules.alphabet.language,
            keep_letters=rules.alphabet.keep_letters,
            rows=None if is_implied else rows,
            cols=None if is_implied else cols,
            name=variant.name,
        )

    @property
    def subject(self) -> str:
        """What a message about these settings begins with."""
        variant = "" if self.name is None else f"variant {self.name}"
        return ", ".join(filter(None, [self.origin, variant]))

    def edits_of(self, key: str) -> Table:
        return tuple((edit.entry, edit.value) for edit in self.edits if edit.key == key)

    def with_(self, settings: Iterable[Setting]) -> "Draft":
        draft = self
        for setting in settings:
            changes: dict[str, Any] = {}
            if setting.key in SOURCE_KEYS:
                changes = {field_of(key): None for key in SOURCE_KEYS if key != setting.key}
            edits = tuple(edit for edit in draft.edits if not setting.overrides(edit))
            if setting.entry is None:
                changes[field_of(setting.key)] = setting.value
            else:
                edits += (setting,)
            draft = replace(draft, edits=edits, **changes)
        return draft


def field_of(key: str) -> str:
    return key.partition(".")[2]
