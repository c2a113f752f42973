"""The settings for one question about boards, resolved only as far as the question needs."""

import logging
import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from bogglelab.config import layout_keys
from bogglelab.config.draft import Draft, Setting
from bogglelab.config.experiments import read_drafts
from bogglelab.config.keys import key_of_keyword
from bogglelab.config.layers import Layers
from bogglelab.config.layout_keys import COLS, ROWS
from bogglelab.config.output_keys import COLUMNS, METRICS
from bogglelab.config.rule_keys import ADJACENCY, RulesResolver
from bogglelab.config.run_config import as_config, check_playable, draft_of
from bogglelab.config.source_keys import CARRY, FILE, ON_BAD, SEED, SourceResolver
from bogglelab.config.word_keys import alphabet_of, word_lists
from bogglelab.errors import InputError, error_context
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.board import Board, Boards, Shape
from bogglelab.game.rules import Rules
from bogglelab.game.sources import Die, Letters, Source
from bogglelab.game.topology import Topology
from bogglelab.game.words import WordList
from bogglelab.messages import one_of, quote_value
from bogglelab.readers.board_items import parse_board, parse_boards
from bogglelab.results.columns import Column, columns_for, extras_for

if TYPE_CHECKING:
    from bogglelab.solver.solver import Solver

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
class ResolvedConfig:
    draft: Draft
    given: Draft  # the overrides alone

    @classmethod
    def of(
        cls,
        config: object = None,
        overrides: Mapping[str, object] | None = None,
        variant: str | None = None,
    ) -> "ResolvedConfig":
        """`config` is a config's path, a dict, a run folder or None. Overrides always win."""
        layers = Layers.of(overrides or {}, Path())
        if layers.sweep or layers.variants:
            raise InputError("Only `run` takes a sweep or variants. Set the keys themselves.")
        return cls(_base(config, variant).with_(layers.base), Draft().with_(layers.base))

    @classmethod
    def from_keywords(
        cls, config: object, keywords: Mapping[str, object], variant: str | None = None
    ) -> "ResolvedConfig":
        """For Python calls, where `min_length=4` stands for rules.min_length."""
        return cls.of(config, {key_of_keyword(k): value for k, value in keywords.items()}, variant)

    @cached_property
    def alphabet(self) -> Alphabet:
        return alphabet_of(self.draft)

    @cached_property
    def rules(self) -> Rules:
        with error_context(self.draft.subject):
            return _RULES.rules(self.draft)

    @cached_property
    def source(self) -> Source:
        with error_context(self.draft.subject):
            if self.draft[FILE]:
                raise InputError("boards from a file cannot be rolled. Set dice, letters or bag.")
            return _SOURCES.source(self.draft)

    @cached_property
    def any_source(self) -> Source:
        """Unlike `source`, this may be a file of boards."""
        with error_context(self.draft.subject):
            return _SOURCES.source(self.draft)

    @cached_property
    def dice(self) -> tuple[str, tuple[Die, ...]]:
        """Their name and faces, whether or not they fill a board."""
        with error_context(self.draft.subject):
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
        return _solver(self.rules, frozenset())

    def solver_for(self, columns: Iterable[Column], thread: int = 0) -> "Solver":
        """One that works out those columns. Each thread needs its own, to run at once."""
        extras = extras_for([column.name for column in columns])
        return (
            _solver(self.rules, extras) if thread == 0 else _solver.__wrapped__(self.rules, extras)
        )

    def columns(
        self, *, bonuses: bool, words: bool, also: Iterable[str] = ()
    ) -> tuple[Column, ...]:
        """Those of a run with these settings, and `also` any optional ones that are named."""
        tags, asked = [tag.name for tag in self.rules.tags], [*(self.draft[COLUMNS] or ()), *also]
        return columns_for(tags, asked, bonuses=bonuses, words=words)

    def note_fit(self, source: Source) -> None:
        """Warn of letters that the words have and the source's tiles lack, or the other way."""
        _SOURCES.note_fit(source, self.rules)

    def word_list(self, given: object) -> WordList:
        """The words of files, bundled lists or a set, read as a tag's are."""
        return _RULES.words.tagged(self.draft, word_lists(given, Path()), None)

    @property
    def is_hex(self) -> bool:
        """Whether to draw hexagons. It needs no word list."""
        adjacency = self.draft[ADJACENCY]
        return isinstance(adjacency, str) and Topology(Shape(1, 1), adjacency).is_hex

    def rolled(self, ids: range) -> Iterator[Boards]:
        """A run's boards with these ids, in batches. Bad settings are refused before the first."""
        from bogglelab.generate.roller import Roller

        roller = Roller(self.source, self.seed)
        step = _CELLS_AT_ONCE // self.source.shape.cells
        return (roller.boards(start, min(start + step, ids.stop)) for start in ids[::step])

    def bare_board(self, written: object) -> Board:
        """One board without bonuses, from text or from a list of rows."""
        if isinstance(written, str):
            return self.in_shape(partial(parse_board, written, self.alphabet))
        return next(iter(self.boards([written])[0]))

    def boards(self, items: Iterable[object], **more: Any) -> list[Boards]:
        """`items` may be read twice. `more` is for `parse_boards`."""
        return self.in_shape(lambda **shape: [*parse_boards(items, self.alphabet, **shape, **more)])

    def board(self, written: object, *, deal: bool = False) -> Board:
        [boards] = self.with_bonuses([Boards.of([self.bare_board(written)])], deal=deal)
        return next(iter(boards))

    def with_bonuses(self, chunks: list[Boards], *, deal: bool) -> list[Boards]:
        """Give the settings' bonuses to boards that brought none.

        With `deal`, random ones fall as in a run of these boards. Otherwise they are left out.
        """
        if any(chunk.bonuses is not None for chunk in chunks):
            if _sets_bonuses(self.given):
                raise InputError("The boards bring their own bonuses. Do not give others too.")
        elif _sets_bonuses(self.draft):
            from bogglelab.generate.roller import with_bonuses

            shapes = {chunk.shape for chunk in chunks}
            sources = {
                shape: layout_keys.with_bonuses(Letters(shape, ()), self.draft) for shape in shapes
            }
            for source in sources.values():
                check_playable(source, self.rules)
            is_random = any(source.random_bonuses for source in sources.values())
            if deal or not is_random:
                seed = self.seed if is_random else None
                starts = zip(chunks, accumulate(map(len, chunks), initial=0), strict=False)
                return [with_bonuses(chunk, sources[chunk.shape], seed, n) for chunk, n in starts]
            advice = 'Give the places of a board\'s own, as in --bonuses "..d./T.../...D/.t..".'
            if _sets_bonuses(self.given):
                raise InputError(f"Counts of bonuses are for random boards. {advice}")
            log.warning("The settings place bonuses at random, so none count here. %s", advice)
        return chunks

    def refuse_log_keys(self) -> None:
        """For questions that take boards at hand, and would otherwise ignore these keys."""
        if self.given[CARRY] or self.given[ON_BAD] == "skip":
            raise InputError(
                "boards.carry and boards.on_bad are for `run`, which keeps the carried columns "
                "and lists the bad rows. In Python: bogglelab.run(config, boards=frame, out=…)."
            )

    def in_shape(self, read: Callable[..., T]) -> T:
        """Call `read(rows=, cols=)`. A config's shape is a hint, but an override is a demand."""
        hinted = {"rows": self.draft[ROWS], "cols": self.draft[COLS]}
        if self.draft[layout_keys.LAYOUT] != "none":
            hinted = layout_keys.layout_of(self.draft).shape._asdict()
        demanded = {"rows": self.given[ROWS], "cols": self.given[COLS]}
        if hinted != demanded:
            try:
                return read(**hinted)
            except InputError:
                pass
        return read(**demanded)


def _sets_bonuses(draft: Draft) -> bool:
    return draft[layout_keys.BONUSES] != "none" or bool(draft.edits_of(layout_keys.BONUSES))


@lru_cache(_KEPT)
def _solver(rules: Rules, extras: frozenset[str]) -> "Solver":
    from bogglelab.solver.solver import Solver

    return Solver(rules, extras=extras)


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
    metrics = (Setting(METRICS, name, metric) for name, metric in folder.manifest.metrics.items())
    asked = tuple(c.name for c in folder.manifest.output.columns if c.when == "asked")
    return replace(draft.with_([Setting(COLUMNS, None, asked), *metrics]), origin=str(folder))


def _choose(variants: list[Named], name: str | None) -> Named:
    names = [variant.name for variant in variants if variant.name is not None]
    if name is None:
        if len(names) > 1:
            log.warning("Using %s, the first of %d variants.", names[0], len(names))
        return variants[0]
    if name not in names:
        advice = f"Use {one_of(names[:20])}." if names else "These settings are no experiment."
        raise InputError(f"There is no variant {quote_value(name)}. {advice}")
    return variants[names.index(name)]
