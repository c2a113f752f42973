"""The one path from a draft to resolved values: its rules, its source and its variant."""

import logging
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from bogglelab.config.draft import Draft
from bogglelab.config.endless_boards import without_endless_boards
from bogglelab.config.output_keys import COLUMNS, metric_changes
from bogglelab.config.rule_keys import ADJACENCY, RulesResolver
from bogglelab.config.source_keys import COUNT, FILE, ON_BAD, SEED, SourceResolver
from bogglelab.config.variant import Variant
from bogglelab.config.word_keys import ENCODING, WordLists, reading_alphabet
from bogglelab.errors import InputError, error_context
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.board import Shape
from bogglelab.game.rules import Rules
from bogglelab.game.sources import BoardFile, Die, Source
from bogglelab.game.topology import Topology
from bogglelab.game.words import WordList
from bogglelab.readers.word_tables import ListOptions
from bogglelab.results.columns import Column, columns_for, numeric_columns, with_weights
from bogglelab.results.conditions import Condition
from bogglelab.results.metrics import Metric, Metrics, check_names, define_metrics

log = logging.getLogger(__name__)


class Resolver:
    """Reads the files that drafts name. It remembers up to `capacity` of each kind, or all."""

    def __init__(self, capacity: int | None = None) -> None:
        self.rules = RulesResolver(capacity)
        self.sources = SourceResolver(self.rules.words.dictionary, capacity)


# A notebook asks again and again under a few sets of rules, so the latest are kept.
KEPT_IN_MEMORY = 8
_SHARED_RESOLVER = Resolver(KEPT_IN_MEMORY)


@dataclass(frozen=True)
class ResolvedConfig:
    """One draft's values, each resolved when it is first needed.

    A run takes the whole `variant`. Other commands take only parts, so that `solve` needs no count
    and `roll` reads no word list.
    """

    draft: Draft
    given: Draft = field(default_factory=Draft)  # what was set directly, on top of the config
    resolver: Resolver = _SHARED_RESOLVER

    @cached_property
    def alphabet(self) -> Alphabet:
        """The alphabet in which to read what the user gives."""
        return reading_alphabet(self.draft)

    @cached_property
    def rules(self) -> Rules:
        with error_context(self.draft.subject):
            return self.resolver.rules.rules(self.draft)

    @cached_property
    def source(self) -> Source:
        with error_context(self.draft.subject):
            return self.resolver.sources.source(self.draft)

    @property
    def random_source(self) -> Source:
        """The source, which must not be a file of boards."""
        if self.draft[FILE]:
            with error_context(self.draft.subject):
                raise InputError("boards from a file cannot be rolled. Set dice, letters or bag.")
        return self.source

    @cached_property
    def dice(self) -> tuple[str, tuple[Die, ...]]:
        """The name and the faces of the dice, whether or not they fill a board."""
        with error_context(self.draft.subject):
            return self.resolver.sources.dice(self.draft)

    @cached_property
    def seed(self) -> int:
        """The seed that was set, or else a new one, which a note reports."""
        if (given := self.draft[SEED]) is not None:
            return given
        seed = secrets.randbelow(10**9)  # short enough to type again
        log.info("Seed %d. Give it again for the same boards.", seed)
        return seed

    @cached_property
    def variant(self) -> Variant:
        """The variant that a run would solve. If no seed is set, the run will draw one."""
        draft, rules = self.draft, self.rules  # before a board file, which may be slow to scan
        source = self.playable(self.source)
        self.note_fit(source)
        if isinstance(source, BoardFile) and draft[ON_BAD] == "skip":
            columns = self.columns(bonuses=source.has_bonuses, words=False)
            source = without_endless_boards(source, rules, [column.name for column in columns])
        with error_context(draft.subject):
            count = board_count(draft[COUNT], source)
        seed = draft[SEED] if source.needs_seed else None
        return Variant(source, rules, count, seed, draft.name, draft.swept)

    @cached_property
    def metrics(self) -> Metrics:
        changes, numeric = metric_changes(self.draft), self._numeric_columns
        with error_context(self.draft.origin):
            check_names({change.name for change in changes}, numeric, ())
            return define_metrics(changes)

    @property
    def is_hex(self) -> bool:
        """Whether boards are drawn as hexagons. It needs no word list."""
        adjacency = self.draft[ADJACENCY]
        return isinstance(adjacency, str) and Topology(Shape(1, 1), adjacency).is_hex

    def playable(self, source: Source) -> Source:
        """Return the source, having refused rules that have no meaning on its boards."""
        rules = self.rules
        with error_context(self.draft.subject):
            check_playable(source, rules)
        return source

    def metric(self, text: object) -> Metric:
        """Parse a metric in any of its forms, over the columns of these rules."""
        return Metric.parse(text, self._numeric_columns, self.metrics)

    def condition(self, given: object) -> Condition:
        """Parse a condition in any of its forms, over the columns of these rules."""
        return Condition.parse(given).resolved(self._numeric_columns, self.metrics)

    def columns(
        self, *, bonuses: bool, words: bool, also: Iterable[str] = ()
    ) -> tuple[Column, ...]:
        """Return the columns of a run with these settings, and `also` any optional ones named."""
        tags, asked = [tag.name for tag in self.rules.tags], [*(self.draft[COLUMNS] or ()), *also]
        return with_weights(columns_for(tags, asked, bonuses=bonuses, words=words), self.rules.tags)

    def note_fit(self, source: Source) -> None:
        """Warn of letters that the words have and the source's tiles lack, or the other way."""
        self.resolver.sources.note_fit(source, self.rules)

    def word_list(self, lists: WordLists) -> WordList:
        """Read lists of blocked words, and return their union."""
        options = ListOptions(encoding=self.draft[ENCODING], is_blocklist=True)
        return self.resolver.rules.words.tagged(self.draft, lists, options)

    @property
    def _numeric_columns(self) -> list[str]:
        return numeric_columns(tag.name for tag in self.rules.tags)


def check_playable(source: Source, rules: Rules) -> None:
    """Refuse rules that have no meaning on a source's boards."""
    rules.topology(source.shape)
    rules.require_values(source.tiles)
    if source.has_bonuses and not rules.letter_values:
        raise InputError(
            "Bonuses multiply the values of letters, and these have none. "
            'Set rules.letter_values, such as to "ruzzle".'
        )


def board_count(count: int | None, source: Source) -> int:
    """Return how many boards a variant has. Only a file of boards may leave the count out."""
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
