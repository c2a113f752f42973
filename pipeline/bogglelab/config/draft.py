"""A config's keys, and one variant's values for them before any file is read."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import Field, dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from bogglelab.config.variant import Label
from bogglelab.errors import InputError, error_context
from bogglelab.messages import nearest, one_of, quote_value
from bogglelab.values import path_text, preset

_SMALL_FILE = 1 << 16

Table = tuple[tuple[Any, Any], ...]  # a mapping that can be hashed
T = TypeVar("T")


class TableReader(NamedTuple):
    """How the keys and the values of a table are read."""

    key: Callable[[object], Any]
    value: Callable[[object], Any]
    example: str

    def table(self, given: object) -> Table:
        if not isinstance(given, Mapping):
            raise InputError(f"{quote_value(given)} is not a table such as {self.example}.")
        table = {}
        for written, value in given.items():
            key = self.key(written)
            if key in table:
                raise InputError(f"{key} is given twice. Remove one.")
            with error_context(str(key)):
                table[key] = self.value(value)
        return tuple(sorted(table.items()))

    def or_preset(self, *presets: str) -> Callable[[object], str | Table]:
        """A reader of such a table, or of one of these names."""

        def read(value: object) -> str | Table:
            if isinstance(value, Mapping) and value:
                return self.table(value)
            if name := preset(value, presets):
                return name
            names = ", ".join(f'"{name}"' for name in presets)
            raise InputError(
                f"{quote_value(value)} is not {names}, or a table such as {self.example}."
            )

        return read


@dataclass(frozen=True, eq=False)
class Key(Generic[T]):
    """One key of a config. Each is declared beside the code that uses its value."""

    name: str  # such as "rules.min_length"
    read: Callable[..., T]  # checks a value as it was written
    default: Any = None  # None leaves it to be worked out
    entries: TableReader | None = None  # if one can be set alone, as in `boards.letters.E = 14`
    names_files: bool = False  # then `read` also takes the folder that they are relative to
    is_source: bool = False  # of boards, of which a variant has one

    @property
    def field(self) -> str:
        return self.name.rpartition(".")[2]

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Named:
    """A value for a key, with the name that it goes by, such as a stored run's "new" dice."""

    name: str
    value: object


class Setting(NamedTuple):
    """One assignment: a key or one of its entries, and the parsed value."""

    key: Key[Any]
    entry: Any  # such as "E"; None if the whole value is set
    value: Any
    value_name: str | None = None  # if it was given as `Named`

    def __str__(self) -> str:
        return self.key.name if self.entry is None else f"{self.key}.{self.entry}"

    def overrides(self, earlier: "Setting") -> bool:
        """Whether `earlier` has no effect once this is set."""
        if self.key != earlier.key:
            return self.key.is_source and earlier.key.is_source
        return f"{earlier}.".startswith(f"{self}.")


@dataclass(frozen=True)
class Draft:
    """One variant's settings, each well-formed, before any file is read."""

    settings: tuple[Setting, ...] = ()
    origin: str = ""  # the config, for messages
    name: str | None = None
    swept: dict[str, Label] = field(default_factory=dict)

    config_path: Path | None = None

    def __getitem__(self, key: Key[T]) -> T | None:
        values = (s.value for s in self.settings if s.key == key and s.entry is None)
        value: T | None = next(values, key.default)
        return value

    def edits_of(self, key: Key[Any]) -> Table:
        """The single entries that were set after its whole value."""
        return tuple((s.entry, s.value) for s in self.settings if s.key == key and s.entry)

    def value_name(self, key: Key[Any]) -> str | None:
        """Return the name that a key's value was given with, if any."""
        return next((s.value_name for s in self.settings if s.key == key and s.entry is None), None)

    def sets(self, key: Key[Any]) -> bool:
        """Say whether the key, or one of its entries, is set."""
        return any(setting.key == key for setting in self.settings)

    @property
    def input_paths(self) -> list[Path]:
        """The config, and every file that the settings name."""
        paths = [] if self.config_path is None else [self.config_path]
        return paths + paths_in(tuple(setting.value for setting in self.settings))

    def values_for(self, wanted: Iterable[Field[Any]]) -> dict[str, Any]:
        """The whole values that are set under [rules], for the fields of their names."""
        names = {f"rules.{each.name}" for each in wanted}
        return {s.key.field: s.value for s in self.settings if str(s) in names}

    @property
    def source_key(self) -> Key[Any] | None:
        return next((s.key for s in self.settings if s.key.is_source), None)

    @property
    def subject(self) -> str:
        """What a message about these settings begins with."""
        variant = "" if self.name is None else f"variant {self.name}"
        return ", ".join(filter(None, [self.origin, variant]))

    def updated(self, settings: Iterable[Setting]) -> "Draft":
        """Return the draft with these settings made in turn. Each replaces what it overrides."""
        draft = self
        for new in settings:
            kept = [old for old in draft.settings if not new.overrides(old)]
            if new.entry and new.key.is_source and draft.source_key not in (None, new.key):
                kept.append(Setting(new.key, None, None))  # there is no default to edit
            draft = replace(draft, settings=(*kept, new))
        return draft


class InputFile(NamedTuple):
    """A file that a setting names, with a stamp of its state, so that caches see an edit."""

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
            message = f"{quote_value(self.written)} is not {one_of(presets)}, and {message}"
            raise InputError(message + (f'. Did you mean "{guess}"?' if guess else "."))
        raise InputError(message + ". Check the path.")


def paths_in(value: object) -> list[Path]:
    """List the files in a parsed value, however deep they lie in its tuples."""
    if isinstance(value, InputFile):
        return [value.path]
    if isinstance(value, tuple):
        return [path for item in value for path in paths_in(item)]
    return []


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
