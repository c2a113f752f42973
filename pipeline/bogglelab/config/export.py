"""The way back from a resolved variant to a config, as a dict or as TOML."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from decimal import Decimal

from bogglelab.config.draft import Named
from bogglelab.config.layout_keys import Layout
from bogglelab.config.variant import Variant
from bogglelab.config.word_keys import STORED_WEIGHT, StoredWords
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.board import format_bonuses
from bogglelab.game.rules import RuleKeys, Rules, Tag
from bogglelab.game.sources import Dice, Letters, Source
from bogglelab.results.metrics import Metrics

_UNSET: tuple[object, ...] = (None, "", [], {})


def to_config(
    variant: Variant, metrics: Metrics, optional_columns: Sequence[str] = ()
) -> dict[str, dict[str, object]]:
    """Return a config that resolves to this variant, and that names no file.

    Its word lists are `StoredWords`, and its dice or weights are `Named`.
    """
    tags = {tag.name: _tag_keys(tag) for tag in variant.rules.tags}
    sections: dict[str, Mapping[str, object]] = {
        "boards": {"count": variant.count, "seed": variant.seed, **_board_keys(variant.source)},
        "rules": _rule_keys(variant.rules),
        "tags": tags,
        "metrics": {name: metric.to_config() for name, metric in metrics.items()},
        "output": {"columns": list(optional_columns)},
    }
    config = {}
    for section, keys in sections.items():
        if set_keys := {key: value for key, value in keys.items() if value not in _UNSET}:
            config[section] = set_keys
    return config


def to_toml(variant: Variant, metrics: Metrics, name_words: Callable[[StoredWords], str]) -> str:
    """Write a variant as a config file. `name_words` says how it is to refer to each word list."""
    import tomlkit  # slow to import

    def plain(value: object) -> object:
        match value:
            case Named():
                return plain(value.value)
            case StoredWords():
                return name_words(value)
            case Decimal():
                return float(value)
            case dict():
                return {str(key): plain(part) for key, part in value.items()}
        return value

    config = to_config(variant, metrics)
    if isinstance(variant.source, Dice):
        config["boards"]["dice"] = ["".join(die) for die in variant.source.dice]
    return tomlkit.dumps({section: plain(keys) for section, keys in config.items()})


def _tag_keys(tag: Tag) -> dict[str, object]:
    keys = {"words": StoredWords(tag.words, tag.words_name), "unlisted": tag.unlisted}
    if tag.is_weighted:
        return keys | {"format": "table", "weight": STORED_WEIGHT}
    return keys


def _board_keys(source: Source) -> dict[str, object]:
    keys: dict[str, object] = {}
    rows, cols = source.shape
    # A shape that the dice or a layout imply is left out, so that other dice bring their own.
    fills_square = isinstance(source, Dice) and rows == cols and len(source.dice) == rows * cols
    if source.fixed:
        keys["layout"] = str(Layout(source.shape, source.fixed))
    elif not fills_square:
        keys |= {"rows": rows, "cols": cols}
    keys[source.key] = source.config_value()
    if isinstance(source, Dice | Letters):
        keys[source.key] = Named(source.name, keys[source.key])
    if source.fixed_bonuses is not None:
        keys["bonuses"] = format_bonuses(source.fixed_bonuses, source.shape)
    if source.random_bonuses is not None:
        keys["bonuses"] = source.random_bonuses._asdict()
    return keys


def _rule_keys(rules: Rules) -> dict[str, object]:
    keys: dict[str, object] = {"dictionary": StoredWords(rules.dictionary, rules.dictionary_name)}
    keys |= {
        key.name: getattr(rules, key.name) for key in fields(RuleKeys) if key.name != "alphabet"
    }
    keys |= {key.name: getattr(rules.alphabet, key.name) for key in fields(Alphabet)}
    keys["spell"] = dict(rules.alphabet.spell)
    if rules.alphabet.language == "en":  # which, if it were set, would merge a typed Ñ with N
        del keys["language"]
    return keys
