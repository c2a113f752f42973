"""A variant as a run's manifest keeps it. Old runs must stay readable: only add.

The keys are the config's. A setting that stands for more than it says (a preset, a file) is a
table of its contents and a `name`, which is for people and never affects a row:

    {"name": null, "swept": {},
     "boards": {"count": 1000, "seed": 1, "rows": 4, "cols": 4,
                "dice": {"name": "new", "faces": ["A A E E G N", "H I M N Qu U", ...]}},
     "rules": {"dictionary": {"name": "yawl", "words": 264061, "sha256": "..."},
               "adjacency": "standard", "min_length": 3, "max_length": null,
               "scoring": "standard", "q_is_qu": true, "language": "en", "keep_letters": ""}}

A key that format 1 lacks is written only when it is not at its default. So fingerprints stay as
they were.
"""

import json
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, NamedTuple

import msgspec

from bogglelab.config.layout_keys import Layout
from bogglelab.config.variant import Label, Variant
from bogglelab.game.board import Shape, format_bonuses, parse_bonuses
from bogglelab.game.rules import RuleKeys, Rules, Tag
from bogglelab.game.sources import SOURCES, BonusCounts, Source
from bogglelab.game.words import WordList
from bogglelab.messages import Phrase, describe

Json = dict[str, Any]

_ITEMS_SHOWN = 3

# The rule keys of format 1. They are written even at their defaults, because every stored
# fingerprint includes them. Never extend it.
_FORMAT_1 = frozenset(
    {"adjacency", "min_length", "max_length", "scoring", "q_is_qu", "language", "keep_letters"}
)


class UnknownKeyError(Exception):
    """A manifest has a key or a column from a later version."""


class Difference(NamedTuple):
    """A setting in which two variants differ, with both values as text."""

    key: str  # as in a config, such as "rules.min_length"
    a: str
    b: str

    def __str__(self) -> str:
        return f"{self.key}: {self.a} → {self.b}"


@dataclass(frozen=True)
class StoredList:
    """Stands for a word list, which is too long for a manifest and has a file of its own."""

    name: str
    words: int
    sha256: str

    @classmethod
    def of(cls, words: WordList, name: str) -> "StoredList":
        return cls(name, len(words), words.digest)


@dataclass(frozen=True)
class StoredTag(StoredList):
    """A tag, with its word list as a `StoredList`."""

    unlisted: bool = False


@dataclass(frozen=True)
class StoredRules(RuleKeys):
    """`Rules` whose word lists are known only by their hashes."""

    dictionary: StoredList
    tags: dict[str, StoredTag] = field(default_factory=dict, hash=False)

    @classmethod
    def of(cls, rules: Rules) -> "StoredRules":
        tags = {
            tag.name: StoredTag(tag.words_name, len(tag.words), tag.words.digest, tag.unlisted)
            for tag in rules.tags
        }
        return cls(StoredList.of(rules.dictionary, rules.dictionary_name), tags, **_keys(rules))

    @property
    def digests(self) -> list[str]:
        """Those of all its word lists."""
        return [each.sha256 for each in (self.dictionary, *self.tags.values())]

    def with_words(self, load: Callable[[str], WordList]) -> Rules:
        """The rules to play by. `load` gives a word list by its digest."""
        tags = (Tag(n, load(t.sha256), t.unlisted, t.name) for n, t in sorted(self.tags.items()))
        return Rules(load(self.dictionary.sha256), self.dictionary.name, tuple(tags), **_keys(self))

    def __str__(self) -> str:
        return ", ".join(map(str, self.phrases(self.dictionary.name).values()))


@dataclass(frozen=True)
class StoredVariant:
    """A `Variant` whose word lists are known only by their hashes."""

    source: Source
    rules: StoredRules
    count: int
    seed: int | None
    name: str | None
    swept: Mapping[str, Label]

    @classmethod
    def of(cls, variant: Variant) -> "StoredVariant":
        source, rules = variant.source, StoredRules.of(variant.rules)
        seed = variant.seed if source.needs_seed else None
        return cls(source, rules, variant.count, seed, variant.name, variant.swept)

    def with_words(self, load: Callable[[str], WordList]) -> Variant:
        """Return the whole variant. `load` gives a word list by its digest."""
        rules = self.rules.with_words(load)
        return Variant(self.source, rules, self.count, self.seed, self.name, self.swept)

    def to_json(self) -> Json:
        boards = {"count": self.count, "seed": self.seed, **_source_to_json(self.source)}
        defaults = _rules_to_json(RuleKeys())
        rules = {"dictionary": asdict(self.rules.dictionary)} | {
            key: value
            for key, value in _rules_to_json(self.rules).items()
            if key in _FORMAT_1 or value != defaults[key]
        }
        data = {"name": self.name, "swept": dict(self.swept), "boards": boards, "rules": rules}
        tags = {name: asdict(tag) for name, tag in self.rules.tags.items()}
        return data | {"tags": tags} if tags else data

    @classmethod
    def from_json(cls, data: Json) -> "StoredVariant":
        """A key that is absent takes its default. Raises UnknownKeyError for one that is new."""
        boards, keys = dict(data["boards"]), dict(data["rules"])
        count, seed = boards.pop("count"), boards.pop("seed")
        if unknown := keys.keys() - {"dictionary", *_rules_to_json(RuleKeys())}:
            raise UnknownKeyError(f"rules.{min(unknown)}")
        nested = keys | {"alphabet": keys, "tags": data.get("tags", {})}
        rules = msgspec.convert(nested, StoredRules, str_keys=True)
        return cls(_source_from_json(boards), rules, count, seed, data["name"], data["swept"])

    def determining(self) -> Json:
        """Return the settings that determine the rows, from which the fingerprint is made."""
        return {
            section: {key: _unnamed(value) for key, value in keys.items()}
            for section, keys in self._sections().items()
        }

    def differences(self, other: "StoredVariant") -> list[Difference]:
        """The settings that make the rows of two variants differ. The count is not one of them."""
        a, b, defaults, found = self._sections(), other._sections(), _rules_to_json(RuleKeys()), []
        for section in a | b:
            own, others = a.get(section, {}), b.get(section, {})
            for key in own | others:
                default = defaults.get(key) if section == "rules" else None
                ours, theirs = own.get(key, default), others.get(key, default)
                if _unnamed(ours) != _unnamed(theirs):
                    shown = _value_text(ours, theirs), _value_text(theirs, ours)
                    found.append(Difference(f"{section}.{key}", *shown))
        return found

    def flat(self) -> Json:
        """Every setting under its bare key, and by its name if it has one."""
        data = self.to_json()
        tags = {name: tag.name for name, tag in self.rules.tags.items()}
        return {
            key: value.get("name", value) if isinstance(value, dict) else value
            for key, value in (data["boards"] | data["rules"]).items()
        } | ({"tags": tags} if tags else {})

    @property
    def phrases(self) -> dict[str, Phrase]:
        """The boards and each rule, in words."""
        return {"boards": self.source.phrase(), **self.rules.phrases(self.rules.dictionary.name)}

    def __str__(self) -> str:
        """Such as "4×4 new dice; yawl words, 3+ letters, standard adjacency, standard scoring"."""
        return describe(self.phrases.values())

    def _sections(self) -> dict[str, Json]:
        data = self.to_json()
        del data["name"], data["swept"], data["boards"]["count"]
        return data


def _keys(rules: RuleKeys) -> Json:
    return {key.name: getattr(rules, key.name) for key in fields(RuleKeys)}


def _rules_to_json(rules: RuleKeys) -> Json:
    keys: Json = msgspec.json.decode(msgspec.json.encode(_keys(rules)))
    keys |= keys.pop("alphabet")
    return keys


def _source_to_json(source: Source) -> Json:
    shape = source.shape
    data: Json = {"rows": shape.rows, "cols": shape.cols, source.key: source.contents()}
    if source.fixed:
        data["layout"] = str(Layout(shape, source.fixed))
    if source.fixed_bonuses is not None:
        data["bonuses"] = format_bonuses(source.fixed_bonuses, shape)
    if source.random_bonuses is not None:
        data["bonuses"] = source.random_bonuses._asdict()
    return data


def _source_from_json(boards: Json) -> Source:
    if unknown := boards.keys() - {"rows", "cols", "layout", "bonuses", *SOURCES}:
        raise UnknownKeyError(f"boards.{min(unknown)}")
    shape, bonuses = Shape(boards["rows"], boards["cols"]), boards.get("bonuses")
    [key] = SOURCES.keys() & boards.keys()
    return replace(
        SOURCES[key].from_contents(shape, boards[key]),
        fixed=Layout.parse(boards["layout"], None).fixed if "layout" in boards else (),
        fixed_bonuses=parse_bonuses(bonuses, shape) if isinstance(bonuses, str) else None,
        random_bonuses=BonusCounts(**bonuses) if isinstance(bonuses, dict) else None,
    )


def _unnamed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: part for key, part in value.items() if key not in ("name", "state")}
    return value


def _value_text(value: Any, other: Any) -> str:
    """Put a value in a few words that tell it from `other`, even if the two have one name."""
    if value is None or isinstance(value, str):
        return "none" if value is None else value or '""'
    if not isinstance(value, dict | list):
        return json.dumps(value)
    ours, theirs = _items(value), _items(other) if isinstance(other, dict | list) else None
    is_named = isinstance(value, dict) and ("name" in value or "counts" in value)
    if not is_named and len(ours) <= 8:
        return "{" + ", ".join(ours) + "}"
    name = _name(value)
    if theirs is None:
        return name
    own = list((Counter(ours) - Counter(theirs)).elements())
    if "faces" in value and sorted(ours) == sorted(theirs):
        moved = next(x for x, y in zip(ours, theirs, strict=True) if x != y)
        return f"{name} (in the order … {moved} …)"
    is_near_copy = len(own) <= _ITEMS_SHOWN and ("faces" in value or len(own) < len(ours))
    if own and (is_near_copy or name == _name(other) or "counts" in value):
        if len(own) > _ITEMS_SHOWN:
            own[_ITEMS_SHOWN:] = ["…"]
        return f"{name} ({', '.join(own)})"
    return name


def _name(value: Any) -> str:
    if "counts" in value:
        return f"{sum(value['counts'].values()):,} tiles"
    return str(value["name"]) if "name" in value else f"{len(value):,} entries"


def _items(value: Any) -> list[str]:
    """The parts of a table or a list, each as text."""
    if isinstance(value, list):
        return ["-".join(pair) for pair in value]
    if "faces" in value:
        return [die.replace(" ", "") for die in value["faces"]]
    if "sha256" in value:
        unlisted = ", unlisted" if value.get("unlisted") else ""
        return [f"{value['words']:,} words, hash {value['sha256'][:8]}{unlisted}"]
    if "digest" in value:
        carried = (f"{name} as {kind[:20]}" for name, kind in value.get("carried", ()))
        return [f"{value['boards']:,} boards, hash {value['digest'][:8]}", *carried]
    table = value.get("weights") or value.get("counts") or value
    return [f"{key}={float(amount):.15g}" for key, amount in table.items()]
