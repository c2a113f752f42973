"""The settings for `DataFrame.attrs`: those that every variant shares, now and after any extension.

Each file of rows carries them for good, so one that might become untrue is left out.
"""

from bogglelab.settings.resolved import Settings, Variant
from bogglelab.settings.stored import Json, flat, to_json

_SOURCES = {"dice", "letters", "bag", "file"}
_WORD_LIST = {"dictionary"}

# What a new value of a swept key can change besides itself. A preset brings a shape and rules.
_REACH = {
    **dict.fromkeys(_SOURCES, _SOURCES | {"rows", "cols", "min_length", "scoring"}),
    **dict.fromkeys(["rows", "cols"], frozenset(["rows", "cols"])),
    **dict.fromkeys(["exclude", "proper_nouns", "dictionary_format"], _WORD_LIST),
    "file": _SOURCES | {"rows", "cols", "min_length", "scoring", "seed"},
}


def fixed_settings(settings: Settings, variants: list[Variant]) -> Json:
    output = {
        "keep": {bounds.column: [bounds.low, bounds.high] for bounds in settings.keep},
        "words": settings.words,
    }
    first = variants[0]
    if first.name is not None and not _is_only_swept(first):
        return output  # a named variant that is added later can change anything else
    shared = flat(to_json(first))
    loose = {"count"}
    for column in first.swept:
        key = column if column in shared or column in _REACH else column.partition("_")[0]
        loose |= {key, *_REACH.get(key, ())}
    return {key: value for key, value in shared.items() if key not in loose} | output


def _is_only_swept(variant: Variant) -> bool:
    return any(str(variant.name).startswith(f"{column}=") for column in variant.swept)
