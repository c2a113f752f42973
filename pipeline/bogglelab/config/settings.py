"""The settings that a command is given, and the keys that only some commands use."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from bogglelab.config.draft import Key
from bogglelab.config.keys import KEYS, key_of_keyword
from bogglelab.config.layers import keys_set_by
from bogglelab.config.output_keys import is_for_whole_run
from bogglelab.config.source_keys import CARRY, COLUMN, COUNT, FILE, ON_BAD
from bogglelab.errors import InputError
from bogglelab.results.stopping_rule import GivenUntil

# A command that is given one of these directly, and does not use it, refuses it.
_OPTIONAL_KEYS = frozenset({COUNT, FILE, COLUMN, CARRY, ON_BAD}) | frozenset(
    key for key in KEYS.values() if is_for_whole_run(key)
)


@dataclass(frozen=True)
class Settings:
    """A config's path, a dict, a run folder or None, and what was set on top of it."""

    config: object = None
    overrides: Mapping[str, object] = field(default_factory=dict)  # by dotted key
    variant: str | None = None  # which one of an experiment
    until: GivenUntil = field(default_factory=GivenUntil)  # for `run`

    @classmethod
    def from_keywords(
        cls, config: object, variant: str | None, keywords: Mapping[str, object]
    ) -> "Settings":
        """Gather Python keywords, where `min_length=4` stands for rules.min_length."""
        overrides = {key_of_keyword(keyword): value for keyword, value in keywords.items()}
        return cls(config, overrides, variant)

    def for_config(self, config: object) -> "Settings":
        """Return the same overrides on top of this config."""
        return replace(self, config=config)

    def until_answered(self, best: object, precise: object) -> "Settings":
        """Add `--until-best` and `--until-precise`, either or both of which may be None."""
        return replace(self, until=GivenUntil(best, precise))

    def with_values(self, values: Mapping[str, object]) -> "Settings":
        """Add overrides by dotted key, leaving out those that are None."""
        given = {key: value for key, value in values.items() if value is not None}
        return replace(self, overrides={**self.overrides, **given})

    def refuse_unused(self, command: str, uses: Collection[Key[Any]]) -> None:
        """Refuse an override that the command would ignore. Those in the config are harmless."""
        for key in keys_set_by(self.overrides):
            if key in _OPTIONAL_KEYS and key not in uses:
                raise InputError(
                    f"{key} has no effect on `{command}`. Leave it out, or give it to `run`."
                )
