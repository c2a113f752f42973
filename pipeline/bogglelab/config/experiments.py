"""From a config and its overrides to one draft per variant."""

import hashlib
import itertools
import logging
import math
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from bogglelab.config.document import Config, read_document
from bogglelab.config.draft import Draft, InputFile, Setting, paths_in
from bogglelab.config.layers import MAX_VARIANTS, Layers, depth
from bogglelab.config.layout_keys import BONUSES
from bogglelab.config.source_keys import COUNT, DICE
from bogglelab.config.tag_keys import TagDraft
from bogglelab.config.variant import Label
from bogglelab.config.variant_names import variant_name
from bogglelab.config.word_keys import DICTIONARY, EXCLUDE, WordLists, name_of
from bogglelab.errors import InputError, error_context
from bogglelab.game.words import MAX_WORD_LETTERS

log = logging.getLogger(__name__)


_LONGEST_LABEL = 32


def read_drafts(config: Config, overrides: Mapping[str, object]) -> list[Draft]:
    """The config's variants in order, or just its base if it is no experiment."""
    if isinstance(config, Path):
        origin, folder, document = str(config), config.parent, read_document(config)
    else:
        origin, folder, document = "", Path(), dict(config or {})
    with error_context(origin):
        layers = Layers.of(document, folder)
    given = Layers.of(overrides, Path())
    with error_context(origin):
        _override(layers, given)
        layers.sweep = {key: _with_short_paths(swept) for key, swept in layers.sweep.items()}
        base = (
            Draft(origin=origin, config_path=config if isinstance(config, Path) else None)
            .updated(layers.base)
            .updated(given.base)
        )
        return _expand(base, layers)


def _override(layers: Layers, given: Layers) -> None:
    """The command line replaces the base, pins a swept key, and sets every variant's count."""
    layers.sweep |= given.sweep
    for setting in given.base:
        if str(setting) in layers.sweep:
            layers.sweep[str(setting)] = [setting]
        elif any(swept[0].overrides(setting) for swept in layers.sweep.values()):
            raise InputError(f"setting {setting} has no effect, since [sweep] replaces it.")
        for name, own in layers.variants.items():
            if setting.key is COUNT:
                own[:] = [other for other in own if other.key != setting.key]
            elif winner := next((other for other in own if other.overrides(setting)), None):
                log.warning("Variant %s keeps its own %s.", name, winner)
    for name, settings in given.variants.items():
        layers.variants.setdefault(name, []).extend(settings)


def _with_short_paths(swept: list[Setting]) -> list[Setting]:
    """Name each absolute path by its file, or by as many folders as tell the values apart.

    The name goes in every row and in the report, where a whole path would show the user's name.
    """
    deepest = max((len(path.parts) for each in swept for path in paths_in(each.value)), default=0)
    for parts in range(1, deepest):
        short = [each._replace(value=_shortened(each.value, parts)) for each in swept]
        if len(set(map(_name, short))) == len(set(map(_name, swept))):
            return short
    return swept


def _shortened(value: Any, parts: int) -> Any:
    if isinstance(value, InputFile):
        if not Path(value.written).is_absolute():
            return value
        return value._replace(written="/".join(Path(value.written).parts[1:][-parts:]))
    if not paths_in(value):
        return value
    items = (_shortened(item, parts) for item in value)
    return value._make(items) if hasattr(value, "_make") else tuple(items)


def _expand(base: Draft, layers: Layers) -> list[Draft]:
    if not layers.sweep and not layers.variants:
        return [base]
    total = max(len(layers.variants), 1) * math.prod(map(len, layers.sweep.values()))
    if total > MAX_VARIANTS:
        raise InputError(f"The experiment has {total:,} variants; the limit is {MAX_VARIANTS:,}.")
    _check_sweep(layers)
    drafts: dict[str, Draft] = {}
    for name, own in (layers.variants or {"": []}).items():
        variant = base.updated(own)
        for swept in itertools.product(*layers.sweep.values()):
            full_name = variant_name(name, {_column(setting): _name(setting) for setting in swept})
            if full_name in drafts:
                raise InputError(f"Two variants are named {full_name}. Rename one.")
            draft = variant.updated(sorted(swept, key=depth))
            columns = {_column(setting): _label(setting) for setting in swept}
            drafts[full_name] = replace(draft, name=full_name, swept=columns)
    return list(drafts.values())


def _check_sweep(layers: Layers) -> None:
    columns = [_column(settings[0]).lower() for settings in layers.sweep.values()]
    for key, settings in layers.sweep.items():
        names = [_name(setting) for setting in settings]
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise InputError(f"[sweep]: {key} lists {repeated} twice. Remove one.")
        if columns.count(_column(settings[0]).lower()) > 1:
            raise InputError(f"[sweep]: {key} is given twice. Remove one.")
        for name, own in layers.variants.items():
            if lost := next((other for other in own if settings[0].overrides(other)), None):
                raise InputError(
                    f"variant {name} sets {lost}, which sweeping {key} would replace. "
                    "Remove one of the two."
                )


def _column(setting: Setting) -> str:
    if setting.entry is not None:
        return f"{setting.key.field}_{setting.entry}".replace(".", "_")
    return "bonuses_setting" if setting.key is BONUSES else setting.key.field


def _label(setting: Setting) -> Label:
    """What a swept value's column holds. Its type depends only on the key, so a run can grow."""
    if setting.value is None:
        return MAX_WORD_LETTERS  # no max_length is the same as the largest
    if isinstance(setting.value, Decimal):
        return float(setting.value)
    return setting.value if isinstance(setting.value, int | float) else _name(setting)


def _name(setting: Setting) -> str:
    """A value in a few characters, which never depend on the other values."""
    value = setting.value
    if isinstance(value, InputFile):
        return value.written
    if isinstance(value, TagDraft):
        name = _lists_name(value.words) if value.words else "dictionary"
        if value.top:
            name += f" top {value.top}"
        if value.where:
            name += f" where {value.where}"
        if value.weight:
            name += f" by {value.weight}"
        return f"{name} unlisted" if value.unlisted else name
    if setting.key in (DICTIONARY, EXCLUDE) or str(setting.entry).endswith(".words"):
        return _lists_name(value)
    if value == "" and str(setting).endswith((".where", ".weight")):
        return "none"
    if not isinstance(value, tuple):
        return _scalar_name(value)
    if setting.key is DICE:
        text = " ".join(die if isinstance(die, str) else "-".join(die) for die in value)
    else:
        text = " ".join(":".join(map(_scalar_name, entry)) for entry in value)
    if len(text) <= _LONGEST_LABEL:
        return text
    return "custom-" + hashlib.sha256(text.encode()).hexdigest()[:8]


def _lists_name(lists: WordLists) -> str:
    return "+".join(getattr(item, "written", None) or name_of((item,)) for item in lists) or "none"


def _scalar_name(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return value if isinstance(value, str) else str(value).lower()
