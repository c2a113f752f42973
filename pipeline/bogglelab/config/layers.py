"""A config, or the command line, sorted into base settings, swept keys and named variants."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bogglelab.config.draft import Key, Setting
from bogglelab.config.keys import SECTIONS, known_key, parse_setting
from bogglelab.config.output_keys import is_for_whole_run
from bogglelab.errors import InputError, error_context
from bogglelab.messages import quote_value

MAX_VARIANTS = 1_000
MAX_NAME_LENGTH = 200

KeyPath = tuple[str, ...]


@dataclass
class Layers:
    """The settings of a config, or of the command line, before they are combined into drafts."""

    base: list[Setting] = field(default_factory=list)
    sweep: dict[str, list[Setting]] = field(default_factory=dict)  # a key's values, in turn
    variants: dict[str, list[Setting]] = field(default_factory=dict)

    @classmethod
    def of(cls, document: Mapping[Any, object], folder: Path) -> "Layers":
        """Keys may be nested, dotted or both. Files are relative to `folder`."""
        layers = cls()
        for path, value in _assignments((), document):
            if path[0] == "sweep":
                with error_context("[sweep]"):
                    layers._add_swept(_parts(path[1:]), value, folder)
            elif path[0] == "variants":
                layers._add_to_variant(path[1:], value, folder)
            else:
                _add(layers.base, _parts(path), value, folder)
        return layers

    def _add_swept(self, path: KeyPath, values: object, folder: Path) -> None:
        if not path and values == {}:
            return
        if not path:
            raise InputError('sweep must be a table, with lines like "rules.min_length" = [3, 4].')
        key = ".".join(path)
        if hasattr(values, "tolist"):  # such as numpy.arange(3, 6)
            values = values.tolist()
        if not isinstance(values, list | tuple | range) or not values:
            known_key(path)
            raise InputError(f"{key} needs a list of the values to try, not {quote_value(values)}.")
        if values[MAX_VARIANTS:]:
            raise InputError(f"{key} has too many values: the limit is {MAX_VARIANTS:,} variants.")
        settings = [parse_setting(path, value, folder) for value in values]
        _check_varies(settings[0])
        _check_fits([swept[0] for swept in self.sweep.values()], settings[0])
        self.sweep[str(settings[0])] = settings

    def _add_to_variant(self, path: KeyPath, value: object, folder: Path) -> None:
        if not path and value == {}:
            return
        if not path or (len(path) == 1 and value != {}):
            raise InputError("variants: begin each variant with a line such as [variants.NAME].")
        name = path[0]
        if not (name.strip() and name.isprintable() and len(name) <= MAX_NAME_LENGTH):
            raise InputError(
                f"variants: {quote_value(name)} cannot be a name. "
                f"Use 1 to {MAX_NAME_LENGTH} printable characters."
            )
        settings = self.variants.setdefault(name, [])
        if len(self.variants) > MAX_VARIANTS:
            raise InputError(f"There are too many variants: the limit is {MAX_VARIANTS:,}.")
        with error_context(f"variant {name}"):
            if path[1:] and (setting := _add(settings, _parts(path[1:]), value, folder)):
                _check_varies(setting)


def keys_set_by(document: Mapping[str, object]) -> Iterator[Key[Any]]:
    """Yield the key of each assignment outside a sweep or a variant, without parsing its value."""
    for path, value in _assignments((), document):
        parts = _parts(path)
        if value is not None and parts[1:] and parts[0] not in ("sweep", "variants"):
            yield known_key(parts)


def _assignments(path: KeyPath, node: object) -> Iterator[tuple[KeyPath, object]]:
    """Go down through the tables, but not into a table that is one key's value."""
    depth_of_values = 4 if path[:1] in [("variants",), ("sweep",)] else 2
    if path[-2:] == ("boards", "dice"):  # a table here names dice to replace
        depth_of_values += 1
    if path[-2:-1] == ("tags",) and isinstance(node, Mapping) and "words" not in node:
        depth_of_values += 1  # a tag's table with no words only changes some options
    if path[:1] == ("metrics",):  # a metric's `value` and `better` are set one by one
        depth_of_values += 1
    if not isinstance(node, Mapping) or len(path) >= depth_of_values or (path and not node):
        yield path, node
        return
    for key, child in node.items():
        is_name = path == ("variants",)
        yield from _assignments(path + ((str(key),) if is_name else _split(str(key))), child)


def _split(key: str) -> KeyPath:
    """Split at the dots that are not in quotes."""
    parts = re.findall(r"""\s*(?:"([^"]*)"|'([^']*)'|([^.]+))\s*\.?""", key)
    return tuple("".join(part).strip() for part in parts) or (key,)


def _parts(path: KeyPath) -> KeyPath:
    return tuple(part for key in path for part in key.split("."))


def _add(settings: list[Setting], path: KeyPath, value: object, folder: Path) -> Setting | None:
    if len(path) == 1 and path[0] in SECTIONS and isinstance(value, Mapping):
        return None
    if value is None and path[-1] != "max_length":  # from Python: not given
        return None
    setting = parse_setting(path, value, folder)
    _check_fits(settings, setting)
    settings.append(setting)
    settings.sort(key=depth)
    return setting


def depth(setting: Setting) -> int:
    """Return a setting's sort key, which puts a whole value before the changes to its entries."""
    return 0 if setting.entry is None else 1 + str(setting.entry).count(".")


def _check_fits(others: Sequence[Setting], setting: Setting) -> None:
    for other in others:
        if other.key == setting.key and other.entry == setting.entry:
            raise InputError(f"{setting} is given twice. Remove one.")
        if other.key != setting.key and other.key.is_source and setting.key.is_source:
            raise InputError(
                f"{other.key} and {setting.key} are both set. "
                "Give at most one of dice, letters, bag and file."
            )


def _check_varies(setting: Setting) -> None:
    if is_for_whole_run(setting.key):
        section = setting.key.name.partition(".")[0]
        raise InputError(f"{setting} is the same for a whole run. Set it in [{section}].")
