"""The files that `--out` writes."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import tomlkit

from bogglelab.config.stored import StoredVariant
from bogglelab.config.variant import Variant
from bogglelab.errors import InputError, error_context
from bogglelab.explore.sampler.supply import Supply
from bogglelab.game.rules import Rules
from bogglelab.game.words import WordList
from bogglelab.messages import one_of
from bogglelab.readers.word_lists import BUNDLED, read_word_list
from bogglelab.results.expressions import Expression
from bogglelab.values import path_text

if TYPE_CHECKING:
    import pandas as pd


def destination(out: object, *suffixes: str) -> Path:
    """Check a file's name before the work begins. With no `suffixes`, any will do."""
    with error_context("out"):
        path = Path(os.path.expanduser(path_text(out)))  # noqa: PTH111 (Path's can raise)
        if "://" in str(out) or path.is_dir() or not os.access(path.parent, os.W_OK):
            raise InputError(f"cannot write {out}. Name a file in a folder that you can write to.")
        if suffixes and path.suffix.lower() not in suffixes:
            raise InputError(f"give a name that ends in {one_of(suffixes)}, not {path.name}.")
    return path


def save_frame(frame: "pd.DataFrame", path: Path) -> None:
    if path.suffix.lower() == ".csv":
        frame.to_csv(path, index=False)
    else:
        frame.to_parquet(path)


def save_supply(
    supply: Supply, rules: Rules, metrics: Mapping[str, Expression], path: Path
) -> None:
    """Write a whole config if the name ends in .toml, and otherwise a file of dice."""
    if path.suffix.lower() != ".toml":
        path.write_text("\n".join([*supply.setting["dice"], ""]), "utf-8")
        return

    def listed(words: WordList, name: str, label: str) -> str:
        """A list that is not simply a bundled one is written beside the config."""
        if name in BUNDLED and words == read_word_list(name, rules.alphabet):
            return name
        beside = path.with_name(f"{path.stem}.{label}.txt")
        beside.write_text(words.text, "utf-8")
        return beside.name

    stored = StoredVariant.of(Variant(supply.source, rules, 1_000_000)).to_json()
    tags = {
        tag.name: {
            "words": listed(tag.words, tag.words_name, f"tag-{tag.name}"),
            "unlisted": tag.unlisted,
        }
        for tag in rules.tags
    }
    sections = {
        "boards": stored["boards"] | supply.setting,
        "rules": stored["rules"]
        | {"dictionary": listed(rules.dictionary, rules.dictionary_name, "words")},
        "tags": tags,
        "metrics": {name: str(metric) for name, metric in metrics.items()},
    }
    config = {
        name: {key: value for key, value in keys.items() if value not in (None, "")}
        for name, keys in sections.items()
        if keys
    }
    path.write_text(tomlkit.dumps(config), "utf-8")
