"""From a config to the settings of a run. Every variant is checked before any is returned."""

import os
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path

from bogglelab.config import layout_keys, output_keys
from bogglelab.config.draft import Draft, Setting
from bogglelab.config.experiments import read_drafts
from bogglelab.config.keys import KEYS
from bogglelab.config.rule_keys import RulesResolver
from bogglelab.config.source_keys import COUNT, SEED, SourceResolver
from bogglelab.config.stored import StoredVariant
from bogglelab.config.tag_keys import TAGS, TagDraft
from bogglelab.config.variant import RunConfig, Variant
from bogglelab.config.word_keys import StoredWords
from bogglelab.errors import InputError, error_context
from bogglelab.game.rules import RuleKeys, Rules
from bogglelab.game.sources import BoardFile, Dice, Source
from bogglelab.messages import quote_value
from bogglelab.results.columns import (
    Column,
    carried_column,
    columns_for,
    every_column,
    numeric_columns,
)
from bogglelab.values import MAX_BOARDS, path_text

MAX_SHARDS = 1_000_000


def load_run_config(config: object, overrides: Mapping[str, object] | None = None) -> RunConfig:
    """`config` is a path, a dict or None. `overrides` has dotted keys: {"boards.count": 5}."""
    config = as_config(config)
    drafts = read_drafts(config, overrides or {})
    rules = RulesResolver()
    sources = SourceResolver(rules.words.dictionary)
    variants = tuple(_variant(draft, rules, sources) for draft in drafts)
    draft = drafts[0]  # no variant can change [output] or [metrics]
    with error_context(draft.origin):
        _check_size(variants, draft[output_keys.SHARD_SIZE])
        columns, tags = _columns(variants, draft), [tag.name for tag in variants[0].rules.tags]
        numeric = list(
            dict.fromkeys([*numeric_columns(tags), *(c.name for c in columns if c.is_numeric)])
        )
        taken = [*every_column(tags), *(column.name for column in columns), *draft.swept]
        metrics = output_keys.checked_metrics(
            dict(draft.edits_of(output_keys.METRICS)), numeric, taken
        )
        keep = output_keys.keep_of(draft, numeric)
    out = _out(draft[output_keys.DIR], config)
    return RunConfig(variants, out, draft[output_keys.SHARD_SIZE], keep, columns, metrics)


def check_playable(source: Source, rules: Rules) -> None:
    """Refuse rules that have no meaning on a source's boards."""
    rules.topology(source.shape)
    rules.require_values(source.tiles)
    if source.has_bonuses and not rules.letter_values:
        raise InputError(
            "Bonuses multiply the values of letters, and these have none. "
            'Set rules.letter_values, such as to "ruzzle".'
        )


def draft_of(variant: Variant) -> Draft:
    """A stored run's settings, as a base for others."""
    source, rules = variant.source, variant.rules
    stored = StoredVariant.of(variant).to_json()["boards"]
    given = {f"boards.{key}": value for key, value in stored.items()}
    given |= {f"rules.{key.name}": getattr(rules, key.name) for key in fields(RuleKeys)}
    given |= {
        f"rules.{key.name}": getattr(rules.alphabet, key.name) for key in fields(rules.alphabet)
    }
    given = {name: tuple(v.items()) if isinstance(v, dict) else v for name, v in given.items()}
    given[f"boards.{source.key}"] = source
    given["rules.dictionary"] = (StoredWords(rules.dictionary, rules.dictionary_name),)
    # A shape that dice or a layout implied is left unset, so that others bring their own.
    rows, cols = source.shape
    if source.fixed or (isinstance(source, Dice) and rows == cols and len(source.dice) == rows**2):
        del given[layout_keys.ROWS.name], given[layout_keys.COLS.name]
    settings = [Setting(KEYS[name], None, value) for name, value in given.items() if name in KEYS]
    for tag in rules.tags:
        words = (StoredWords(tag.words, tag.words_name),)
        settings.append(Setting(TAGS, tag.name, TagDraft(words, unlisted=tag.unlisted)))
    return Draft(tuple(settings), name=variant.name)


def as_config(config: object) -> Path | Mapping[str, object] | None:
    if config is None or isinstance(config, Mapping):
        return config
    if not isinstance(config, str | os.PathLike):
        raise InputError(f"A config is a path or a dict, not {quote_value(config)}.")
    with error_context("config"):
        return Path(os.path.expanduser(path_text(config)))  # noqa: PTH111 (raises on ~nobody)


def _variant(draft: Draft, rules: RulesResolver, sources: SourceResolver) -> Variant:
    with error_context(draft.subject):
        resolved_rules = rules.rules(draft)  # before a board file, which may be slow to scan
        source = sources.source(draft)
        check_playable(source, resolved_rules)
        sources.note_fit(source, resolved_rules)
        count = _count(draft[COUNT], source)
    seed = draft[SEED] if source.needs_seed else None
    return Variant(source, resolved_rules, count, seed, draft.name, draft.swept)


def _count(count: int | None, source: Source) -> int:
    if not isinstance(source, BoardFile):
        if count is None:
            raise InputError("boards.count is missing. Add `count = 1_000_000` under [boards].")
        return count
    if count and count > source.count:
        raise InputError(
            f"boards.count is {count:,}, but {source.name} holds only {source.count:,}. "
            "Lower it, or leave it out to score the whole file."
        )
    return count or source.count


def _columns(variants: tuple[Variant, ...], draft: Draft) -> tuple[Column, ...]:
    """The columns of the run's rows, but for an experiment's labels."""
    first = variants[0]
    for variant in variants:
        if lacking := {tag.name for tag in variant.rules.tags} ^ {t.name for t in first.rules.tags}:
            raise InputError(
                f"Of the variants {first.name} and {variant.name}, only one has the tag "
                f"{min(lacking)}. All share one set of columns, so give it under [tags]."
            )
        if variant.source.carried != first.source.carried:
            raise InputError(
                f"The variants {first.name} and {variant.name} carry different columns, or "
                "columns of different types. All share one set, so change boards.carry."
            )
    columns = columns_for(
        [tag.name for tag in first.rules.tags],
        draft[output_keys.COLUMNS] or (),
        bonuses=any(variant.source.has_bonuses for variant in variants),
        words=bool(draft[output_keys.WORDS]),
    )
    columns += tuple(carried_column(*each) for each in first.source.carried)
    if clash := {name.lower() for name in draft.swept} & {c.name.lower() for c in columns}:
        raise InputError(
            f"[sweep] needs a column {min(clash)}, and the rows have one. Rename that."
        )
    return columns


def _check_size(variants: tuple[Variant, ...], shard_size: int | None) -> None:
    boards = sum(variant.count for variant in variants)
    if boards > MAX_BOARDS:
        raise InputError(
            f"boards.count: the variants add up to {boards:,} boards; the limit is {MAX_BOARDS:,}."
        )
    files = sum(-(-variant.count // shard_size) for variant in variants) if shard_size else 0
    if files > MAX_SHARDS:
        raise InputError(
            f"output.shard_size: {shard_size:,} makes {files:,} files; "
            f"the limit is {MAX_SHARDS:,}. Raise it, or leave it out."
        )


def _out(folder: str | None, config: Path | Mapping[str, object] | None) -> str | None:
    if folder is not None:
        return os.path.expanduser(folder)  # noqa: PTH111 (it may be a URL)
    return str(Path("outputs", config.stem)) if isinstance(config, Path) else None
