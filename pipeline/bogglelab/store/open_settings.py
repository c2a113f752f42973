"""Opens a command's settings, whether they start from a config or from a run folder."""

import logging
import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from bogglelab.config.document import as_config
from bogglelab.config.draft import Draft, Key, Setting
from bogglelab.config.experiments import read_drafts
from bogglelab.config.export import to_config
from bogglelab.config.keywords import FilePath
from bogglelab.config.layers import Layers
from bogglelab.config.output_keys import KEEP, METRICS, SHARD_SIZE
from bogglelab.config.resolved_config import ResolvedConfig, board_count
from bogglelab.config.run_config import (
    check_size,
    load_run_config,
    numeric_in_run,
    run_metrics,
    stopping_rule,
)
from bogglelab.config.settings import Settings
from bogglelab.config.source_keys import COUNT
from bogglelab.config.variant import RunConfig
from bogglelab.errors import InputError
from bogglelab.game.sources import BoardFile
from bogglelab.messages import one_of, quote_value

if TYPE_CHECKING:  # it imports Arrow, which most commands on a config can do without
    from bogglelab.store.folder import RunFolder

log = logging.getLogger(__name__)

_MAY_CHANGE_IN_A_RUN = (COUNT, SHARD_SIZE, METRICS)


def open_settings(
    settings: Settings, command: str, uses: Collection[Key[Any]] = ()
) -> ResolvedConfig:
    """Open one variant's settings. `uses` lists the optional keys that the command honours."""
    settings.refuse_unused(command, uses)
    layers = Layers.of(settings.overrides, Path())
    if layers.sweep or layers.variants:
        raise InputError("Only `run` takes a sweep or variants. Set the keys themselves.")
    if folder := _as_run_folder(settings.config):
        base = _stored_draft(folder, settings.variant)
    else:
        drafts = read_drafts(as_config(settings.config), {})
        base = drafts[_position_of(settings.variant, [draft.name for draft in drafts])]
    return ResolvedConfig(base.updated(layers.base), given=Draft().updated(layers.base))


def open_run_settings(settings: Settings) -> RunConfig:
    """Open the settings of a whole run. A run folder gives its own, to finish or extend it."""
    folder = _as_run_folder(settings.config)
    if folder is None:
        config = load_run_config(settings.config, settings.overrides, settings.until)
        return _with_sound_sources(config)

    layers = Layers.of(settings.overrides, Path())
    refused = [str(each) for each in layers.base if each.key not in _MAY_CHANGE_IN_A_RUN]
    if refused or layers.sweep or layers.variants:
        raise InputError(
            f"{folder} is a run folder, so it keeps its own settings and stays where it is. "
            f"Leave out {refused[0] if refused else 'the sweep or variant'}, or run a config. "
            "Only the count, output.shard_size and metrics can be given with a folder."
        )
    given, output, race = Draft().updated(layers.base), folder.manifest.output, folder.manifest.race
    variants = folder.variants()
    metrics = run_metrics(given, folder.manifest.metrics, variants[0], output.columns)
    numeric = numeric_in_run(variants[0], output.columns)
    rule = stopping_rule(settings.until, variants, numeric, metrics)
    if given[COUNT]:
        variants = tuple(replace(v, count=board_count(given[COUNT], v.source)) for v in variants)
    elif race:
        ceilings = zip(variants, race.ceilings, strict=True)
        variants = tuple(replace(variant, count=most) for variant, most in ceilings)
    if race and rule is None and (given[COUNT] is None or not race.is_decided):
        rule = replace(race.rule, metric=metrics.get(race.rule.metric.name, race.rule.metric))
    shard_size = given[SHARD_SIZE]
    if rule is None:
        check_size(variants, shard_size)
    elif race and shard_size is None:
        shard_size = race.shard_size
    return RunConfig(
        variants,
        str(folder),
        shard_size,
        output.keep,
        output.columns,
        metrics,
        rule,
        is_from_folder=True,
    )


def _with_sound_sources(config: RunConfig) -> RunConfig:
    sources = (variant.source for variant in config.variants)
    for path in {each.path for each in sources if isinstance(each, BoardFile)}:
        if path and path.is_dir():
            from bogglelab.store.source_runs import check_source_run  # which imports Arrow

            check_source_run(path)
    return config


def is_run_location(config: object) -> bool:
    """Say whether what was given as a config is meant as a run folder."""
    if isinstance(config, str) and "://" in config:
        return True
    path = as_config(config)
    return isinstance(path, Path) and os.path.isdir(path)  # noqa: PTH112 (Path raises if long)


def _as_run_folder(config: object) -> "RunFolder | None":
    if not is_run_location(config):
        return None
    from bogglelab.store.folder import RunFolder

    return RunFolder.open(cast(FilePath, config))


def _stored_draft(folder: "RunFolder", name: str | None) -> Draft:
    entry = folder.entries[_position_of(name, [entry.name for entry in folder.entries])]
    asked = [column.name for column in folder.manifest.output.columns if column.when == "asked"]
    config = to_config(folder.variant(entry), folder.manifest.metrics, asked)
    [draft] = read_drafts(config, {})
    if keep := folder.manifest.output.keep:  # as it is, since it may be longer than a user's can
        draft = draft.updated([Setting(KEEP, None, keep)])
    return replace(draft, origin=str(folder), name=entry.name)


def _position_of(name: str | None, names: Sequence[str | None]) -> int:
    """Find the variant with that name, or else the first."""
    if name is None:
        if len(names) > 1:
            log.warning("Using %s, the first of %d variants.", names[0], len(names))
        return 0
    if name not in names:
        known = [each for each in names if each is not None]
        advice = f"Use {one_of(known[:20])}." if known else "These settings are no experiment."
        raise InputError(f"There is no variant {quote_value(name)}. {advice}")
    return names.index(name)
