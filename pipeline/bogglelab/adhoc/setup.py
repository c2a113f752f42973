"""The settings for one question about boards, resolved only as far as the question needs."""

import logging
import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar

from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.board import Board, Boards
from bogglelab.game.rules import Rules
from bogglelab.game.sources import Die, Source
from bogglelab.reading.boards import parse_board, parse_boards
from bogglelab.settings.config import as_config, draft_of
from bogglelab.settings.draft import Draft
from bogglelab.settings.experiments import read_drafts
from bogglelab.settings.keys import key_of_keyword
from bogglelab.settings.layers import Layers
from bogglelab.settings.layout import COLS, ROWS
from bogglelab.settings.rules import RulesResolver
from bogglelab.settings.sources import FILE, SEED, SourceResolver
from bogglelab.settings.values import about, one_of, shown
from bogglelab.settings.words import alphabet_of

if TYPE_CHECKING:
    from bogglelab.solver.engine import Solver

log = logging.getLogger(__name__)

# A notebook asks again and again under a few sets of rules, so the latest are kept.
_KEPT = 8
_RULES = RulesResolver(_KEPT)
_SOURCES = SourceResolver(_RULES.words.dictionary, _KEPT)

_CELLS_AT_ONCE = 1 << 20

T = TypeVar("T")


class _Named(Protocol):
    @property
    def name(self) -> str | None: ...


Named = TypeVar("Named", bound=_Named)


@dataclass(frozen=True)
class Setup:
    draft: Draft
    given: Draft  # the overrides alone

    @classmethod
    def of(
        cls,
        config: object = None,
        overrides: Mapping[str, object] | None = None,
        variant: str | None = None,
    ) -> "Setup":
        """`config` is a config's path, a dict, a run folder or None. Overrides always win."""
        layers = Layers.of(overrides or {}, Path())
        if layers.sweep or layers.variants:
            raise InputError("Only `run` takes a sweep or variants. Set the keys themselves.")
        return cls(_base(config, variant).with_(layers.base), Draft().with_(layers.base))

    @classmethod
    def from_keywords(
        cls, config: object, keywords: Mapping[str, object], variant: str | None = None
    ) -> "Setup":
        """For Python calls, where `min_length=4` stands for rules.min_length."""
        return cls.of(config, {key_of_keyword(k): value for k, value in keywords.items()}, variant)

    @cached_property
    def alphabet(self) -> Alphabet:
        return alphabet_of(self.draft)

    @cached_property
    def rules(self) -> Rules:
        with about(self.draft.subject):
            return _RULES.rules(self.draft)

    @cached_property
    def source(self) -> Source:
        with about(self.draft.subject):
            if self.draft[FILE]:
                raise InputError("boards from a file cannot be rolled. Set dice, letters or bag.")
            return _SOURCES.source(self.draft)

    @cached_property
    def any_source(self) -> Source:
        """Unlike `source`, this may be a file of boards."""
        with about(self.draft.subject):
            return _SOURCES.source(self.draft)

    @cached_property
    def dice(self) -> tuple[str, tuple[Die, ...]]:
        """Their name and faces, whether or not they fill a board."""
        with about(self.draft.subject):
            return _SOURCES.dice(self.draft)

    @cached_property
    def seed(self) -> int:
        if (given := self.draft[SEED]) is not None:
            return given
        seed = secrets.randbelow(10**9)  # short enough to type again
        log.info("Seed %d. Give it again for the same boards.", seed)
        return seed

    @property
    def solver(self) -> "Solver":
        return _solver(self.rules)

    def rolled(self, ids: range) -> Iterator[Boards]:
        """A run's boards with these ids, in batches. Bad settings are refused before the first."""
        from bogglelab.generate.rolling import Roller

        roller = Roller(self.source, self.seed)
        step = _CELLS_AT_ONCE // self.source.shape.cells
        return (roller.boards(start, min(start + step, ids.stop)) for start in ids[::step])

    def board(self, written: object) -> Board:
        """One board, from text or from a list of rows."""
        if isinstance(written, str):
            return self.in_shape(partial(parse_board, written, self.alphabet))
        [boards] = self.boards([written])
        return next(iter(boards))

    def boards(self, items: Iterable[object]) -> list[Boards]:
        """`items` may be read twice."""
        return self.in_shape(lambda **shape: list(parse_boards(items, self.alphabet, **shape)))

    def in_shape(self, read: Callable[..., T]) -> T:
        """Call `read(rows=, cols=)`. A config's shape is a hint, but an override is a demand."""
        hinted = {"rows": self.draft[ROWS], "cols": self.draft[COLS]}
        demanded = {"rows": self.given[ROWS], "cols": self.given[COLS]}
        if hinted != demanded:
            try:
                return read(**hinted)
            except InputError:
                pass
        return read(**demanded)


@lru_cache(_KEPT)
def _solver(rules: Rules) -> "Solver":
    from bogglelab.solver.engine import Solver

    return Solver(rules)


def _base(config: object, variant: str | None) -> Draft:
    if isinstance(config, str) and "://" in config:
        return _run_draft(config, variant)
    config = as_config(config)
    if isinstance(config, Path) and os.path.isdir(config):  # noqa: PTH112 (Path raises if long)
        return _run_draft(config, variant)
    return _choose(read_drafts(config, {}), variant)


def _run_draft(run: str | Path, variant: str | None) -> Draft:
    from bogglelab.store.folder import RunFolder

    folder = RunFolder.open(run)
    draft = draft_of(folder.variant(_choose(list(folder.entries), variant)))
    return replace(draft, origin=str(folder))


def _choose(variants: list[Named], name: str | None) -> Named:
    names = [variant.name for variant in variants if variant.name is not None]
    if name is None:
        if len(names) > 1:
            log.warning("Using %s, the first of %d variants.", names[0], len(names))
        return variants[0]
    if name not in names:
        advice = f"Use {one_of(names[:20])}." if names else "These settings are no experiment."
        raise InputError(f"There is no variant {shown(name)}. {advice}")
    return variants[names.index(name)]
