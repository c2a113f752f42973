"""A variant as the JSON that a run's manifest keeps. Old runs must stay readable: only add.

The keys are the config's. A setting that stands for more than it says (a preset, a file) is a
table of its contents and a `name`, which is for people and never affects a row:

    {"name": null, "swept": {},
     "boards": {"count": 1000, "seed": 1, "rows": 4, "cols": 4,
                "dice": {"name": "new", "faces": ["A A E E G N", "H I M N Qu U", ...]}},
     "rules": {"dictionary": {"name": "yawl", "words": 264061, "sha256": "..."},
               "adjacency": "standard", "min_length": 3, "max_length": null,
               "scoring": "standard", "q_is_qu": true, "language": "en", "keep_letters": ""}}
"""

import json
from collections import Counter
from typing import Any, NamedTuple

from bogglelab.game.alphabet import Alphabet
from bogglelab.game.board import Shape
from bogglelab.game.rules import Rules
from bogglelab.game.sources import Bag, BoardFile, Dice, Letters, Source
from bogglelab.game.words import WordList
from bogglelab.settings.draft import Scoring
from bogglelab.settings.resolved import Variant

Json = dict[str, Any]

_ITEMS_SHOWN = 3


class Difference(NamedTuple):
    key: str  # as in a config, such as "rules.min_length"
    a: str
    b: str

    def __str__(self) -> str:
        return f"{self.key}: {self.a} → {self.b}"


def to_json(variant: Variant) -> Json:
    source, rules = variant.source, variant.rules
    return {
        "name": variant.name,
        "swept": dict(variant.swept),
        "boards": {
            "count": variant.count,
            "seed": None if isinstance(source, BoardFile) else variant.seed,
            "rows": source.shape.rows,
            "cols": source.shape.cols,
            **_source_to_json(source),
        },
        "rules": {
            "dictionary": {
                "name": rules.dictionary_name,
                "words": len(rules.dictionary),
                "sha256": rules.dictionary.digest,
            },
            "adjacency": rules.adjacency,
            "min_length": rules.min_length,
            "max_length": rules.max_length,
            "scoring": _scoring_to_json(rules.scoring),
            "q_is_qu": rules.alphabet.q_is_qu,
            "language": rules.alphabet.language,
            "keep_letters": rules.alphabet.keep_letters,
        },
    }


def from_json(data: Json, dictionary: WordList) -> Variant:
    """The words are too many for a manifest, so the caller keeps them and hands them back."""
    boards, rules = data["boards"], data["rules"]
    return Variant(
        source=_source_from_json(boards),
        rules=Rules(
            dictionary=dictionary,
            dictionary_name=rules["dictionary"]["name"],
            alphabet=Alphabet(rules["language"], rules["keep_letters"], rules["q_is_qu"]),
            adjacency=rules["adjacency"],
            min_length=rules["min_length"],
            max_length=rules["max_length"],
            scoring=_scoring_from_json(rules["scoring"]),
        ),
        count=boards["count"],
        seed=boards["seed"],
        name=data["name"],
        swept=data["swept"],
    )


def determining(data: Json) -> Json:
    """Only what determines rows. With equal "boards", two variants share board n for every n."""
    return {
        section: {key: _unnamed(value) for key, value in data[section].items() if key != "count"}
        for section in ("boards", "rules")
    }


def differences(a: Json, b: Json) -> list[Difference]:
    """The settings that make the rows of two variants differ. The count is not one of them."""
    found = []
    for section in ("boards", "rules"):
        for key in {**a[section], **b[section]}:
            ours, theirs = a[section].get(key), b[section].get(key)
            if key != "count" and _unnamed(ours) != _unnamed(theirs):
                found.append(
                    Difference(f"{section}.{key}", _shown(ours, theirs), _shown(theirs, ours))
                )
    return found


def flat(data: Json) -> Json:
    """Every setting under its bare key, and by its name if it has one."""
    return {
        key: value.get("name", value) if isinstance(value, dict) else value
        for key, value in (data["boards"] | data["rules"]).items()
    }


def describe(data: Json) -> str:
    """Such as "4×4 new dice; yawl words, 3+ letters, standard adjacency, standard scoring"."""
    variant = from_json(data, WordList(""))
    return f"{variant.source}; {variant.rules}"


def _source_to_json(source: Source) -> Json:
    match source:
        case Dice():
            return {"dice": {"name": source.name, "faces": [" ".join(d) for d in source.dice]}}
        case Letters():
            weights = {tile: float(weight) for tile, weight in source.weights}
            return {"letters": {"name": source.name, "weights": weights}}
        case Bag():
            return {"bag": {"counts": dict(source.counts)}}
        case BoardFile():
            contents = {"boards": source.count, "tiles": [*source.tiles], "digest": source.digest}
            return {"file": {"name": source.name, **contents}}


def _source_from_json(boards: Json) -> Source:
    shape = Shape(boards["rows"], boards["cols"])
    if dice := boards.get("dice"):
        return Dice(shape, tuple(tuple(die.split()) for die in dice["faces"]), dice["name"])
    if letters := boards.get("letters"):
        return Letters(shape, tuple(sorted(letters["weights"].items())), letters["name"])
    if bag := boards.get("bag"):
        return Bag(shape, tuple(sorted(bag["counts"].items())))
    file = boards["file"]
    return BoardFile(shape, tuple(file["tiles"]), file["boards"], file["digest"], file["name"])


def _scoring_to_json(scoring: Scoring) -> str | Json:
    return scoring if isinstance(scoring, str) else {str(n): points for n, points in scoring}


def _scoring_from_json(scoring: str | Json) -> Scoring:
    if isinstance(scoring, str):
        return scoring
    return tuple(sorted((int(length), points) for length, points in scoring.items()))


def _unnamed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: part for key, part in value.items() if key != "name"}
    return value


def _shown(value: Any, other: Any) -> str:
    """`value` in a few words, which tell it from `other` even if the two have one name."""
    if value is None:
        return "none"
    if not isinstance(value, dict):
        return value if value and isinstance(value, str) else json.dumps(value)
    if "name" not in value and "counts" not in value:
        return "{" + ", ".join(f"{n}={points}" for n, points in _sorted_table(value)) + "}"
    name = value.get("name") or f"{sum(value['counts'].values()):,} tiles"
    if not isinstance(other, dict):
        return str(name)
    ours, theirs = Counter(_items(value)), Counter(_items(other))
    own = list((ours - theirs).elements())
    if "faces" in value and ours == theirs:
        own = [x for x, y in zip(_items(value), _items(other), strict=True) if x != y][:1]
        return f"{name} (in the order … {own[0]} …)"
    is_near_copy = len(own) <= _ITEMS_SHOWN and ("faces" in value or bool(ours & theirs))
    if own and (is_near_copy or name == other.get("name", name)):
        more = ", …" if len(own) > _ITEMS_SHOWN else ""
        return f"{name} ({', '.join(own[:_ITEMS_SHOWN])}{more})"
    return str(name)


def _sorted_table(table: Json) -> list[tuple[str, int]]:
    return sorted(table.items(), key=lambda entry: int(entry[0]))


def _items(contents: Json) -> list[str]:
    """The parts of a named setting, each as text."""
    if "faces" in contents:
        return [die.replace(" ", "") for die in contents["faces"]]
    if "sha256" in contents:
        return [f"{contents['words']:,} words, hash {contents['sha256'][:8]}"]
    if "digest" in contents:
        return [f"{contents['boards']:,} boards, hash {contents['digest'][:8]}"]
    amounts = contents.get("weights") or contents["counts"]
    return [f"{tile}={amount:.15g}" for tile, amount in amounts.items()]
