"""`odds`: how likely a board is to hold each of some words."""

import logging
import math
import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from bogglelab.chance.work import Work, as_precision
from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.errors import InputError
from bogglelab.explore.design.design_files import destination, save_frame
from bogglelab.explore.odds.karp_luby import KarpLubySampler, KnownPaths
from bogglelab.explore.sampler.evaluator import described
from bogglelab.explore.sampler.supply import Supply
from bogglelab.game.rules import RuleKeys
from bogglelab.game.sources import Source
from bogglelab.game.words import MAX_WORD_LETTERS
from bogglelab.messages import counted, quote_value
from bogglelab.results.estimates import Z

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

_FINEST_IN_ONE_ROUND = 0.01  # finer odds are the mean of several rounds
_MOST_WORDS_IN_A_TASK = 256


class Odds(NamedTuple):
    word: str
    probability: float
    low: float
    high: float
    reason: str | None  # why the word is impossible
    settled: bool  # whether the interval is as narrow as was asked


def word_odds(
    source: Source,
    rules: RuleKeys,
    words: Sequence[str],
    precision: float = 0.1,
    seed: int = 0,
    work: Work | None = None,
) -> list[Odds]:
    """The odds of folded words, in their order. If `work` is cut short, some may be missing.

    Without `work` it runs on one thread, and Ctrl-C is raised as usual.
    """
    job, own_work = _Rounds(Supply(source), rules, words, precision, seed), work or Work(1)
    with own_work:
        job.run(own_work, has_notes=work is not None)
    if work is None and own_work.interrupt:
        raise own_work.interrupt
    return job.odds()


class _Task(NamedTuple):
    round: int
    known: KnownPaths  # shared by a round's tasks
    numbers: list[int]  # of words


class _Rounds:
    """Independent estimates of each word, averaged until they are precise enough."""

    def __init__(
        self, supply: Supply, rules: RuleKeys, words: Sequence[str], precision: float, seed: int
    ) -> None:
        self._supply, self._rules, self._words = supply, rules, words
        self._precision, self._seed = precision, seed
        self._sums = np.zeros((len(words), 3))  # of rounds, their values and their variances
        self._reasons: dict[int, str] = {}
        self._local = threading.local()

    def run(self, work: Work, *, has_notes: bool) -> None:
        precision = max(self._precision, _FINEST_IN_ONE_ROUND)
        planned, done = math.ceil((precision / self._precision) ** 2), 0
        if has_notes:
            work.status = lambda: self._status(planned)
        for rounds in (planned, 2 * planned, 4 * planned):
            tasks = self._tasks(
                range(done, rounds), np.flatnonzero(~self._intervals()[-1]).tolist()
            )
            for task, chances in work.map(lambda t: self._estimate(t, precision, work), tasks):
                self._sums[task.numbers] += [(1, each.value, each.variance) for each in chances]
                reasons = zip(task.numbers, (each.reason for each in chances), strict=True)
                self._reasons.update((n, reason) for n, reason in reasons if reason)
            done = rounds

    def odds(self) -> list[Odds]:
        columns = zip(self._words, *(column.tolist() for column in self._intervals()), strict=True)
        return [
            Odds(word, value, low, high, self._reasons.get(n), settled)
            for n, (word, value, low, high, settled) in enumerate(columns)
            if not math.isnan(value)
        ]

    def _intervals(self) -> tuple[Any, ...]:
        rounds, total, variance = self._sums.T
        with np.errstate(invalid="ignore"):
            value, margin = total / rounds, Z * np.sqrt(variance) / rounds
        ends = np.clip([value, value - margin, value + margin], 0, 1)
        return *ends, margin <= self._precision * value

    def _tasks(self, rounds: range, numbers: list[int]) -> Iterator[_Task]:
        size = min(len(numbers) // _MOST_WORDS_IN_A_TASK + 1, _MOST_WORDS_IN_A_TASK)
        for number in rounds if numbers else ():
            known: KnownPaths = {}
            for start in range(0, len(numbers), size):
                yield _Task(number, known, numbers[start : start + size])

    def _estimate(self, task: _Task, precision: float, work: Work) -> tuple[_Task, list[Any]]:
        local = self._local
        if getattr(local, "round", None) != task.round:
            key, local.round = (self._seed, task.round), task.round
            local.sampler = KarpLubySampler(self._supply, self._rules, key, task.known, work.pause)
        return task, [local.sampler.chance(self._words[n], precision / Z) for n in task.numbers]

    def _status(self, planned: int) -> str:
        done = np.minimum(self._sums[:, 0], planned).sum() / planned / len(self._words)
        return f"{math.floor(100 * done)}% of {counted(len(self._words), 'word')}"


def odds_of(
    setup: ResolvedConfig, words: Iterable[str] | None, precision: object, work: Work
) -> list[Odds]:
    """For words as users type them, or else for all that the rules allow."""
    source, wanted = setup.source, as_precision(precision)
    folded = setup.rules.words.words if words is None else [_folded(w, setup) for w in words]
    found = word_odds(source, setup.rules, folded, wanted, setup.seed, work)
    if len(found) < len(folded):
        log.warning("Stopped after %s of %s.", f"{len(found):,}", counted(len(folded), "word"))
    if loose := [each.word for each in found if not each.settled]:
        others = f" and {counted(len(loose) - 1, 'other word')}" if loose[1:] else ""
        log.warning(
            "The odds of %s%s have not settled, and their intervals are wider.", loose[0], others
        )
    return found


def as_frame(found: list[Odds], setup: ResolvedConfig) -> "pd.DataFrame":
    import pandas as pd

    names = ["word", "probability", "probability_low", "probability_high", "reason", "settled"]
    kinds: dict[str, Any] = dict(
        zip(names, ["string", float, float, float, "string", bool], strict=True)
    )
    frame = pd.DataFrame(found, columns=names).astype(kinds)
    frame.attrs.update(described(setup))
    return frame


def _folded(word: object, setup: ResolvedConfig) -> str:
    folded = setup.alphabet.fold(word.strip()) if isinstance(word, str) else ""
    if not folded.isalpha() or len(folded) > MAX_WORD_LETTERS:
        raise InputError(
            f"{quote_value(word)} is not a word. Give 1 to {MAX_WORD_LETTERS} letters."
        )
    return folded


def odds(
    *words: str | Iterable[str],
    all: bool = False,
    precision: float | str = "2%",
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    config: Any = None,
    variant: str | None = None,
    **settings: Any,
) -> "pd.DataFrame":
    """The chance that a board holds each word, listed or not, or with `all` each listed word.

    `odds("quartz", "banana")` and `odds(["quartz", "banana"])` are the same. An impossible word
    has exactly 0, and a `reason`. `settings` are keys of a config: `dice="big"`, `seed=1`.
    """
    setup = ResolvedConfig.from_keywords(config, settings, variant)
    given: list[Any] = [w for each in words for w in (each if _is_many(each) else [each])]
    if bool(words) == all:
        raise InputError("Give some words, or all=True for the whole word list.")
    path = None if out is None else destination(out, ".parquet", ".csv")
    frame = as_frame(odds_of(setup, None if all else given, precision, Work(workers)), setup)
    if path:
        save_frame(frame, path)
    return frame


def _is_many(words: object) -> bool:
    return isinstance(words, Iterable) and not isinstance(words, str | bytes)
