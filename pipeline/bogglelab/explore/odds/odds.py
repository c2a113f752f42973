"""`odds`: how likely a board is to hold each of some words."""

import logging
import math
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.config.settings import Settings
from bogglelab.errors import Ending, InputError
from bogglelab.explore.odds.karp_luby import ImpossibleWordError, KarpLubySampler, KnownPaths
from bogglelab.explore.sampler.evaluator import game_attrs
from bogglelab.explore.sampler.supply import Supply
from bogglelab.game.rules import RuleKeys
from bogglelab.game.sources import Source
from bogglelab.messages import counted
from bogglelab.parallel import ThreadPool
from bogglelab.progress import Progress
from bogglelab.results.estimates import Estimate, Z, normal_interval
from bogglelab.store.open_settings import open_settings
from bogglelab.store.out_files import FileKind, OutFile
from bogglelab.values import precision_share

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

_TABLE_FILE = FileKind((".parquet", ".csv"))
_COLUMN_TYPES = {
    "word": "string",
    "probability": "float64",
    "probability_low": "float64",
    "probability_high": "float64",
    "reason": "string",
    "settled": "bool",
}
_FINEST_IN_ONE_ROUND = 0.01  # finer odds are the mean of several rounds
_MOST_WORDS_IN_A_TASK = 256


class WordOdds(NamedTuple):
    """The probability that a board holds one word."""

    word: str
    probability: Estimate
    reason: str | None  # why the word is impossible
    settled: bool  # whether the interval is as narrow as was asked


@dataclass(frozen=True)
class OddsResult:
    """The odds of each word, in the order given. After Ctrl-C, some may be missing."""

    config: ResolvedConfig
    words: list[WordOdds]
    is_saved: bool = False  # to `out`
    ending: Ending = field(default_factory=Ending)

    def rows(self) -> Iterator[dict[str, object]]:
        for word, probability, reason, settled in self.words:
            columns = probability.to_columns("probability")
            yield {"word": word, **columns, "reason": reason, "settled": settled}

    def to_json(self) -> Iterator[dict[str, object]]:
        for word, probability, reason, settled in self.words:
            record = {"word": word, **probability.to_json("probability")}
            if reason:
                record["reason"] = reason
            yield record | {"settled": settled}

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame(self.rows(), columns=list(_COLUMN_TYPES)).astype(_COLUMN_TYPES)
        frame.attrs.update(game_attrs(self.config))
        return frame


def find_odds(
    settings: Settings,
    words: Sequence[object] | None,
    *,
    every_word: bool,
    precision: object,
    out: object,
    workers: object,
) -> OddsResult:
    """Estimate the odds of words as a user typed them, or of all that the rules allow."""
    if (words is not None) == every_word:
        raise InputError("Give some words, or else ask for all: --all, or all=True in Python.")
    config, pool = open_settings(settings, "odds"), ThreadPool(workers, keep_partial=True)
    out_file = None if out is None else OutFile(out, _TABLE_FILE, config.draft.input_paths)
    source, wanted = config.random_source, precision_share(precision)
    folded = (
        config.rules.words.words if words is None else list(map(config.alphabet.typed_word, words))
    )

    found = estimate_odds(source, config.rules, folded, wanted, config.seed, pool)
    if len(found) < len(folded):
        log.warning("Stopped after %s of %s.", f"{len(found):,}", counted(len(folded), "word"))
    if unsettled := [each.word for each in found if not each.settled]:
        others = f" and {counted(len(unsettled) - 1, 'other word')}" if unsettled[1:] else ""
        log.warning(
            "The odds of %s%s have not settled, and their intervals are wider.",
            unsettled[0],
            others,
        )

    result = OddsResult(config, found, ending=Ending(pool.interrupt))
    if out_file is None:
        return result
    if pool.interrupt:
        log.warning("%s was not written, since the table is incomplete.", out_file)
        return result
    ending = Ending.after_saving(partial(_save, result, out_file), None)
    return replace(result, is_saved=not ending.write_error, ending=ending)


def _save(result: OddsResult, file: OutFile) -> None:
    frame = result.to_frame()
    file.write(frame.to_csv(index=False).encode() if file.suffix == ".csv" else frame.to_parquet())
    log.info("Wrote the odds of %s to %s.", counted(len(frame), "word"), file)


def estimate_odds(
    source: Source,
    rules: RuleKeys,
    words: Sequence[str],
    precision: float,
    seed: int,
    pool: ThreadPool,
) -> list[WordOdds]:
    """Estimate the odds of folded words. If the pool is cut short, some may be missing."""
    rounds = _Rounds(Supply(source), rules, words, precision, seed, pool)
    with pool.running(rounds.progress):
        rounds.run()
    return [odds for odds in map(rounds.odds_of, range(len(words))) if odds]


class _WordGroup(NamedTuple):
    """Some words to estimate in one round."""

    round: int
    known: KnownPaths  # shared by the round's groups
    positions: list[int]


class _Rounds:
    """Makes independent estimates of each word, and averages them until they are precise enough."""

    def __init__(
        self,
        supply: Supply,
        rules: RuleKeys,
        words: Sequence[str],
        precision: float,
        seed: int,
        pool: ThreadPool,
    ) -> None:
        self._supply, self._rules, self._words = supply, rules, words
        self._precision, self._seed, self._pool = precision, seed, pool
        self._round_precision = max(precision, _FINEST_IN_ONE_ROUND)
        self._planned = math.ceil((self._round_precision / precision) ** 2)
        self._sums = np.zeros((len(words), 3))  # of rounds, their values and their variances
        self._reasons: dict[int, str] = {}
        self._local = threading.local()

    def run(self) -> None:
        done, unsettled = 0, list(range(len(self._words)))
        for rounds in (1, self._planned, 2 * self._planned, 4 * self._planned):
            groups = self._groups(range(done, rounds), unsettled)
            for group, sums in self._pool.map(self._estimate, groups):
                self._sums[group.positions] += sums
            done = rounds
            # No further round can mend a variance that is infinite.
            unsettled = [n for n in unsettled if math.isfinite(self._sums[n, 2])]
            if rounds >= self._planned:
                unsettled = [n for n in unsettled if (odds := self.odds_of(n)) and not odds.settled]

    def odds_of(self, position: int) -> WordOdds | None:
        """Average a word's rounds so far, or return None if it has had none."""
        rounds, total, variance = self._sums[position].tolist()
        if not rounds:
            return None
        word, reason = self._words[position], self._reasons.get(position)
        if not total and math.isinf(variance):  # nothing was seen, which is not to say 0
            return WordOdds(word, Estimate(math.nan, 0.0, 1.0), reason, settled=False)
        mean = normal_interval(total / rounds, variance / rounds**2)
        is_settled = mean.margin <= self._precision * mean.value
        return WordOdds(word, mean.clipped(0.0, 1.0), reason, is_settled)

    def progress(self) -> Progress:
        done = np.minimum(self._sums[:, 0], self._planned).sum() / self._planned
        percent = math.floor(100 * done / max(len(self._words), 1))
        return Progress(f"The odds of {counted(len(self._words), 'word')}", percent, 100)

    def _groups(self, rounds: range, positions: list[int]) -> Iterator[_WordGroup]:
        size = min(len(positions) // _MOST_WORDS_IN_A_TASK + 1, _MOST_WORDS_IN_A_TASK)
        for number in rounds if positions else ():
            known: KnownPaths = {}
            for start in range(0, len(positions), size):
                yield _WordGroup(number, known, positions[start : start + size])

    def _estimate(self, group: _WordGroup) -> tuple[_WordGroup, list[tuple[float, float, float]]]:
        local = self._local
        if getattr(local, "round", None) != group.round:
            key = self._seed, group.round
            local.sampler = KarpLubySampler(
                self._supply, self._rules, key, group.known, self._pool.pause
            )
            local.round = group.round
        sums = []
        for position in group.positions:
            try:
                value, variance = local.sampler.probability(
                    self._words[position], self._round_precision / Z
                )
            except ImpossibleWordError as reason:
                value, variance, self._reasons[position] = 0, 0, str(reason)
            sums.append((1.0, value, variance))
        return group, sums
