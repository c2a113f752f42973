"""The keys of [tags]: further word lists, whose words are counted apart."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bogglelab.config.draft import Draft, Key, Setting
from bogglelab.config.word_keys import (
    DICTIONARY,
    ENCODING,
    STORED_WEIGHT,
    StoredWords,
    WordLists,
    WordsResolver,
    column_choice,
    dictionary_options,
    list_form,
    name_of,
    some_word_lists,
    with_layout,
)
from bogglelab.config.word_properties import word_expression
from bogglelab.errors import InputError, error_context
from bogglelab.game.rules import Tag
from bogglelab.game.words import WordList
from bogglelab.messages import quote_value
from bogglelab.readers.word_tables import ListOptions
from bogglelab.results.columns import every_column, tag_columns
from bogglelab.values import MAX_INT64, choice, flag, whole_number

MAX_TAGS = 16

_OPTIONS: dict[str, Callable[[object], object]] = {
    "top": partial(whole_number, low=1, high=MAX_INT64),
    "unlisted": flag,
    "format": list_form,
    "column": column_choice,
    "where": word_expression,
    "weight": word_expression,
}

TAGS = Key[None]("tags", lambda _: None)  # only ever set a tag at a time, by `tag_setting`


class TagDraft(NamedTuple):
    """A tag's settings, before its word lists are read."""

    words: WordLists = ()  # with none, it has the dictionary's
    top: int | None = None
    unlisted: bool = False
    format: str | None = None
    column: str | int | None = None
    where: str | None = None
    weight: str | None = None


def tag_setting(path: Sequence[str], value: object, folder: Path) -> Setting:
    """Check `tags.NAME = …`, or one of its options, as in `tags.NAME.top = 500`."""
    name = path[0]
    if not name.isidentifier() or len(name) > 40:
        raise InputError(
            f"{quote_value(name)} cannot name a tag, since it must name columns too. "
            "Use up to 40 letters, digits and _, and begin with a letter."
        )
    if path[1:]:
        option = choice(".".join(path[1:]), ["words", *_OPTIONS])
        read = _OPTIONS.get(option) or partial(some_word_lists, folder=folder)
        return Setting(TAGS, f"{name}.{option}", read(value))
    table = value if isinstance(value, Mapping) else {"words": value}

    options = [tag_setting([name, str(option)], given, folder) for option, given in table.items()]
    return Setting(TAGS, name, TagDraft(**{s.entry.partition(".")[2]: s.value for s in options}))


def tags_of(draft: Draft, words: WordsResolver, dictionary: StoredWords) -> tuple[Tag, ...]:
    """Read the draft's tags, and return them in the order of their names."""
    drafts: dict[str, TagDraft] = {}
    for entry, value in draft.edits_of(TAGS):
        name, _, option = entry.partition(".")
        drafts[name] = drafts.get(name, TagDraft())._replace(**{option: value}) if option else value
    if len(drafts) > MAX_TAGS:
        raise InputError(f"There are {len(drafts)} tags; the limit is {MAX_TAGS}.")
    tags, taken = [], set(every_column())
    for name, asked in sorted(drafts.items()):
        with error_context(f"tags.{name}"):
            own = {column.name.lower() for column in tag_columns(name)}
            if clash := own & taken:
                raise InputError(f"there is already a column {min(clash)}. Choose another name.")
            taken |= own
            tags.append(_tag(name, asked, draft, words, dictionary))
    return tuple(tags)


def _tag(
    name: str, asked: TagDraft, draft: Draft, words: WordsResolver, dictionary: StoredWords
) -> Tag:
    if asked.words:
        lists = with_layout(asked.words, asked.format, asked.column)
        words_name = name_of(asked.words)
        options = ListOptions(top=asked.top, encoding=draft[ENCODING], is_blocklist=asked.unlisted)
        read = words.tagged(draft, lists, options)
    elif asked.format or asked.column or not (asked.top or asked.where or asked.weight):
        raise InputError(
            f'the tag has no words. Set tags.{name}.words = "list.txt", '
            "or take the dictionary's with where, weight or top."
        )
    else:
        lists, options = draft[DICTIONARY] or (), dictionary_options(draft)._replace(top=asked.top)
        read, words_name = dictionary.words, dictionary.name
        if asked.top:
            read = WordList.of(set(words.tagged(draft, lists, options).words) & set(read.words))

    details = [f"top {asked.top:,}"] if asked.top else []
    if asked.where:
        details.append(asked.where)
    is_as_stored = asked.weight == STORED_WEIGHT and isinstance(lists[0], StoredWords)
    if asked.weight and not is_as_stored:
        details.append(f"weighted by {asked.weight}")
    if details:
        words_name += f" ({'; '.join(details)})"
    read = words.refined(read, draft, lists, options, asked.where, asked.weight)
    return Tag(name, read, asked.unlisted, words_name)
