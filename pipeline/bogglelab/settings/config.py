"""From a config to the settings of a run. Every variant is checked before any is returned."""

import os
from collections.abc import Mapping
from pathlib import Path

from bogglelab.errors import InputError
from bogglelab.game.sources import BoardFile, Source
from bogglelab.settings.draft import Draft
from bogglelab.settings.experiments import read_drafts
from bogglelab.settings.resolved import Range, Settings, Variant
from bogglelab.settings.rules import RulesResolver
from bogglelab.settings.sources import SourceResolver
from bogglelab.settings.values import MAX_BOARDS, about, path_text, shown

MAX_SHARDS = 1_000_000


def load_settings(config: object, overrides: Mapping[str, object] | None = None) -> Settings:
    """`config` is a path, a dict or None. `overrides` has dotted keys: {"boards.count": 5}."""
    config = as_config(config)
    drafts = read_drafts(config, overrides or {})
    rules = RulesResolver()
    sources = SourceResolver(rules.dictionary)
    variants = tuple(_variant(draft, rules, sources) for draft in drafts)
    output = drafts[0]  # no variant can change [output]
    with about(output.origin):
        _check_size(variants, output.shard_size)
    ranges = dict(output.keep) | dict(output.edits_of("output.keep"))
    return Settings(
        variants=variants,
        out=_out(output.dir, config),
        shard_size=output.shard_size,
        keep=tuple(Range(column, *ranges[column]) for column in sorted(ranges)),
        words=output.words,
    )


def as_config(config: object) -> Path | Mapping[str, object] | None:
    if config is None or isinstance(config, Mapping):
        return config
    if not isinstance(config, str | os.PathLike):
        raise InputError(f"A config is a path or a dict, not {shown(config)}.")
    with about("config"):
        return Path(os.path.expanduser(path_text(config)))  # noqa: PTH111 (raises on ~nobody)


def _variant(draft: Draft, rules: RulesResolver, sources: SourceResolver) -> Variant:
    with about(draft.subject):
        resolved_rules = rules.rules(draft)  # before a board file, which may be slow to scan
        source = sources.source(draft)
        count = _count(draft, source)
    seed = None if isinstance(source, BoardFile) else draft.seed
    return Variant(source, resolved_rules, count, seed, draft.name, draft.swept)


def _count(draft: Draft, source: Source) -> int:
    if not isinstance(source, BoardFile):
        if draft.count is None:
            raise InputError("boards.count is missing. Add `count = 1_000_000` under [boards].")
        return draft.count
    if draft.count and draft.count > source.count:
        raise InputError(
            f"boards.count is {draft.count:,}, but {source.name} holds only {source.count:,}. "
            "Lower it, or leave it out to score the whole file."
        )
    return draft.count or source.count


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
