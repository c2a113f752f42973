"""From a config to all the settings of a run. Every variant is checked before any is returned."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from bogglelab.config import output_keys
from bogglelab.config.document import as_config
from bogglelab.config.draft import Draft
from bogglelab.config.experiments import read_drafts
from bogglelab.config.resolved_config import ResolvedConfig, Resolver
from bogglelab.config.variant import RunConfig, Variant
from bogglelab.errors import InputError, error_context
from bogglelab.results.columns import (
    Column,
    carried_column,
    columns_for,
    every_column,
    numeric_columns,
    with_weights,
)
from bogglelab.results.metrics import Metrics, checked_metrics
from bogglelab.results.stopping_rule import GivenUntil, StoppingRule
from bogglelab.values import MAX_BOARDS

MAX_SHARDS = 1_000_000


def load_run_config(
    config: object,
    overrides: Mapping[str, object] | None = None,
    until: GivenUntil | None = None,
) -> RunConfig:
    """Resolve every variant of a config, which is a path, a dict or None.

    `overrides` has dotted keys, as in `{"boards.count": 5}`.
    """
    config = as_config(config)
    drafts, resolver = read_drafts(config, overrides or {}), Resolver()
    variants = tuple(ResolvedConfig(draft, resolver=resolver).variant for draft in drafts)
    draft = drafts[0]  # no variant can change [output] or [metrics]
    with error_context(draft.origin):
        columns = _columns(variants, draft)
        numeric = numeric_in_run(variants[0], columns)
        metrics = run_metrics(draft, {}, variants[0], columns)
        keep = output_keys.keep_of(draft, numeric, metrics)
    rule = stopping_rule(until or GivenUntil(), variants, numeric, metrics)
    if rule is None:
        with error_context(draft.origin):
            check_size(variants, draft[output_keys.SHARD_SIZE])
    out = _out(draft[output_keys.DIR], config)
    return RunConfig(variants, out, draft[output_keys.SHARD_SIZE], keep, columns, metrics, rule)


def numeric_in_run(variant: Variant, columns: Sequence[Column]) -> list[str]:
    """List the columns that a run's metrics may use, whether or not it stores them."""
    stored = [column.name for column in columns if column.is_numeric]
    return list(dict.fromkeys([*numeric_columns(tag.name for tag in variant.rules.tags), *stored]))


def run_metrics(
    draft: Draft, earlier: Metrics, variant: Variant, columns: Sequence[Column]
) -> Metrics:
    """Apply a draft's metrics to any earlier ones, and check them against a run's columns."""
    tags = [tag.name for tag in variant.rules.tags]
    taken = [*every_column(tags), *(column.name for column in columns), *variant.swept]
    changes = output_keys.metric_changes(draft)
    return checked_metrics(changes, earlier, numeric_in_run(variant, columns), taken)


def stopping_rule(
    until: GivenUntil, variants: Sequence[Variant], numeric: Sequence[str], metrics: Metrics
) -> StoppingRule | None:
    """Return the rule that ends a run early, if one was asked for."""
    rule = until.rule(numeric, metrics, len(variants))
    if rule and not all(variant.source.is_random for variant in variants):
        raise InputError(
            f"{rule.option} needs boards that are rolled: the first rows of a file may be no fair "
            "sample of it. Solve the whole file, and then use `summary` or `compare`."
        )
    return rule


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
    columns = with_weights(columns, (tag for variant in variants for tag in variant.rules.tags))
    columns += tuple(carried_column(*each) for each in first.source.carried)
    if clash := {name.lower() for name in draft.swept} & {c.name.lower() for c in columns}:
        raise InputError(
            f"[sweep] needs a column {min(clash)}, and the rows have one. Rename that."
        )
    return columns


def check_size(variants: tuple[Variant, ...], shard_size: int | None) -> None:
    """Refuse a run that would have too many boards or files."""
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
