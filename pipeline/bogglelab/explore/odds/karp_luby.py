"""The chance that a board holds a word, by Karp and Luby's estimator.

If N counts the word's paths on a board, P(N ≥ 1) = E[N] × E[1/N | it is planted on a random path].
E[N] is the number of paths times the chance that the dice along one spell it.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.errors import InputError
from bogglelab.explore.odds import karp_luby_kernels
from bogglelab.explore.odds.karp_luby_kernels import FEWEST_SAMPLES, Samples
from bogglelab.explore.odds.paths import PathFinder, PathSample, find_paths
from bogglelab.explore.odds.patterns import OPEN, NumberedCut, Pattern, WordPatterns
from bogglelab.explore.sampler.draws import Ints, RandomState, random_state
from bogglelab.explore.sampler.supply import Supply
from bogglelab.game.rules import RuleKeys
from bogglelab.solver.limits import Pause

# The fields of `RuleKeys` that this method takes into account. It finds paths by itself, without a
# solver, so it refuses any other rule.
ODDS_RULES = frozenset(
    {
        "adjacency",
        "wrap",
        "min_length",
        "max_length",
        "scoring",
        "letter_values",
        "length_multiplier",
        "alphabet",
    }
)

_TABLE_SIZE = 1 << 25  # only the part that is used takes memory
_MOST_TILES = 100
_STEPS_PER_CALL = 40_000_000
# A word gets a few seconds' steps at this error or a finer one, and fewer at a coarser one.
_STEPS_PER_WORD, _FINE_ERROR = 150_000_000, 0.01
_ENTRIES_PER_STEP = 4  # of the table, which take about as long as a step along a path
_MOST_PLAIN_ROLLS, _MOST_PLANTED = 1 << 18, 1 << 40
_PILOT_ERROR = 2  # times the error that is wanted, so that a pilot is a quarter of the size
_COMMON = 3  # paths on an average board, from which on plain rolls are tried first
_ROUGH = 0.16  # a relative error that is enough for a way of spelling that hardly matters
_PATHS_SHARE, _BOARDS_SHARE = 1 / 3, 0.88  # of an error; their squares leave a little to spare
_TINY = 1e-280
_NO_PATH = "no path on this board can spell it"
_NOTHING = np.empty(0, karp_luby_kernels.NEED), np.empty(0, np.int64)

KnownPaths = dict[tuple[bytes, float], PathSample]  # by the cells allowed at each step, and error


class ImpossibleWordError(Exception):
    """A word's probability is exactly 0. The message is the reason."""


class _OutOfStepsError(Exception):
    """A word has had all the work that it may."""


class _PreparedSpelling(NamedTuple):
    """One way to spell a word, ready to be planted."""

    expected: float  # paths on an average board
    paths: PathSample
    needs: NDArray[Any]
    steps: Ints


class KarpLubySampler:
    """Estimates words' probabilities, on one thread. Those with equal keys may share `known`."""

    def __init__(
        self,
        supply: Supply,
        rules: RuleKeys,
        key: object,
        known: KnownPaths,
        pause: Pause,
    ) -> None:
        rules.require_supported(
            ODDS_RULES, "The method that plants words, for `odds` and `rarity`,"
        )
        self._supply, self._key, self._known, self._pause = supply, key, known, pause
        finder = self._finder = PathFinder.on(rules.topology(supply.source.shape))
        self._patterns = WordPatterns(
            supply, rules.alphabet, finder.touching(), finder.is_any_order
        )
        spells, kinds = self._patterns.spells, len(supply.dice)
        rows = np.empty(kinds * _MOST_TILES, karp_luby_kernels.ROW)
        self._buffers = karp_luby_kernels.SamplerBuffers(
            kinds=supply.kinds,
            spells=spells,
            gives=spells @ supply.shows.T,
            open_cells=supply.open_cells,
            left=np.empty(kinds),
            rows=rows,
            table=np.empty(_TABLE_SIZE),
        )
        self._dice = float(supply.kinds.copies.sum())
        self._least = float(supply.shares[supply.shares > 0].min()) / kinds
        self._scratch = self._empty_samples(1)
        self._steps_left = math.inf  # for the word in hand
        self._paid_for: set[tuple[bytes, float]] = set()  # the paths that it has used

    def probability(self, word: str, error: float) -> tuple[float, float]:
        """Estimate a word's probability to a relative standard `error`, in a few seconds at most.

        Return the estimate and its variance, which is infinite if too little was seen. Raise
        ImpossibleWordError if no board can hold the word.
        """
        self._steps_left = _STEPS_PER_WORD * min(_FINE_ERROR / error, 1)
        self._paid_for.clear()
        try:
            return self._probability(word, error)
        except _OutOfStepsError:
            return 0, math.inf
        finally:
            self._steps_left = math.inf

    def _probability(self, word: str, error: float) -> tuple[float, float]:
        if not (cuts := self._patterns.cuts(word)):
            raise ImpossibleWordError(self._patterns.why_not(word))
        ways = self._patterns.ways(word, cuts)
        attempts = [self._prepare(word, way, error if len(ways) == 1 else _ROUGH) for way in ways]
        spellings = {
            way: spelling
            for way, spelling in zip(ways, attempts, strict=True)
            if isinstance(spelling, _PreparedSpelling)
        }
        if not spellings:
            raise ImpossibleWordError(str(attempts[0]) if attempts else _NO_PATH)
        if any(spelling.expected and not len(spelling.steps) for spelling in spellings.values()):
            return 1, 0  # the fixed tiles spell it
        table, random = _table_of(cuts), random_state(self._key, word)
        expected = sum(spelling.expected for spelling in spellings.values())
        if expected >= _COMMON:
            unplanted = _PreparedSpelling(1, PathSample(1, self._scratch.boards), *_NOTHING)
            share, variance = self._mean(table, unplanted, error, _MOST_PLAIN_ROLLS, random)
            if variance <= (error * share) ** 2:
                return share, variance

        value = variance = 0.0
        path_errors = defaultdict[int, float](float)  # ways that share paths share their error
        for way, spelling in spellings.items():
            own_error = error
            if len(ways) > 1:  # in powers of two, so that words can share their paths
                halvings = -math.log2(spelling.expected / expected) if spelling.expected else 0
                own_error = min(error * 2 ** int(halvings / 2), _ROUGH)
                prepared = self._prepare(word, way, own_error)
                assert isinstance(prepared, _PreparedSpelling)
                spelling = prepared
            mean, mean_variance = self._mean(table, spelling, own_error, _MOST_PLANTED, random)
            value += spelling.expected * mean
            variance += spelling.expected**2 * mean_variance if spelling.expected else math.inf
            path_errors[id(spelling.paths)] += (
                spelling.expected * mean * math.sqrt(spelling.paths.variance)
            )
        variance += sum(each**2 for each in path_errors.values())
        return value, variance if math.isfinite(variance) else math.inf

    def boards(self, word: str, count: int, random: RandomState) -> Iterator[Samples]:
        """Yield boards that hold the word. Their values are weights that add up to its chance."""
        cuts = self._patterns.cuts(word)
        ways = self._patterns.ways(word, cuts)
        for way in sorted(ways, key=lambda way: OPEN in way[1]):
            spelling = self._prepare(word, way, _ROUGH)
            if isinstance(spelling, _PreparedSpelling) and spelling.expected:
                samples = self._empty_samples(count)
                self._sample(_table_of(cuts), spelling, 0, count, random, samples)
                if not len(spelling.steps):  # the fixed tiles spell it, so these were plain rolls
                    yield samples._replace(values=samples.values / count)
                    return
                yield samples._replace(values=samples.values * spelling.expected / count)

    def _empty_samples(self, count: int) -> Samples:
        boards = np.tile(self._supply.layout.astype(np.int16), (count, 1))
        return Samples(boards, np.full_like(boards, -1), np.zeros(count))

    def _mean(
        self, cuts: Ints, spelling: _PreparedSpelling, error: float, most: int, random: RandomState
    ) -> tuple[float, float]:
        """Estimate the mean of 1/N where the word is planted, and the variance of that estimate.

        To stop once the error looks small would favour high means. So a pilot sample sets the count
        and the relative error, as in Stein's two-stage method, and a fresh one gives the mean.
        """
        if not spelling.expected:
            return 0, math.inf
        error *= _BOARDS_SHARE
        count, mean, variance = self._sample(
            cuts, spelling, _PILOT_ERROR * error, most, random, self._scratch
        )
        if count < FEWEST_SAMPLES or not mean:
            return mean, math.inf
        spread = count * variance / mean**2  # the variance of one sample, relative to the mean
        wanted = min(max(math.ceil(spread / error**2), FEWEST_SAMPLES), most)
        count, mean, _ = self._sample(cuts, spelling, 0, wanted, random, self._scratch)
        if count < FEWEST_SAMPLES or not mean:
            return mean, math.inf
        return mean, mean**2 * spread * (1 / count + 1 / spelling.paths.effective_size)

    def _sample(
        self,
        cuts: Ints,
        spelling: _PreparedSpelling,
        error: float,
        most: int,
        random: RandomState,
        samples: Samples,
    ) -> tuple[int, float, float]:
        allowed = int(min(_STEPS_PER_CALL, self._steps_left / 2))
        self._finder.steps_left[0] = allowed
        found = karp_luby_kernels.sample(
            self._buffers,
            self._finder,
            cuts,
            spelling.needs,
            spelling.steps,
            spelling.paths.sample,
            float(error),
            most,
            random,
            samples,
        )
        self._spend(allowed - int(self._finder.steps_left[0]))
        return found

    def _spend(self, steps: int) -> None:
        """Count work against the word's bound. Steps, unlike seconds, repeat with the seed."""
        self._pause()
        self._steps_left -= steps
        if self._steps_left < 0:
            raise _OutOfStepsError

    def _prepare(
        self, word: str, way: tuple[NumberedCut, Pattern], error: float
    ) -> _PreparedSpelling | str:
        """Fill the table for this way to spell the word, or say why it cannot happen."""
        cut, pattern = way
        rolled = sorted((piece, n) for n, piece in enumerate(cut) if pattern[n] == OPEN)
        rows, states, first = [], 1, 0
        for piece, count in Counter(piece for piece, _ in rolled).items():
            rows.append((piece, count, states, first, count))
            states, first = states * (count + 1), first + count
        fits = len(cut) <= _MOST_TILES and states < _TABLE_SIZE
        needs = np.array(rows if fits else [], karp_luby_kernels.NEED)
        entries = karp_luby_kernels.tabulate(self._buffers, needs, states) if fits else 0
        if not entries:
            raise InputError(f"{word} has too many different letters to work out its odds.")
        self._spend(entries // _ENTRIES_PER_STEP)
        chance = float(self._buffers.table[states - 1])
        if chance < _TINY and self._least**first / math.factorial(first) < _TINY:
            raise InputError(f"The odds of {word} may be under {_TINY}, too small to work out.")
        if not chance:
            return f"no roll shows {' + '.join(self._never_together(rows, states - 1))}"
        paths = self._paths(pattern, error)
        if not (paths.number or paths.variance):
            return _NO_PATH
        chance *= math.prod(math.factorial(row[1]) for row in rows)
        if self._supply.kinds.depletion:
            chance *= math.prod(self._dice / (self._dice - n) for n in range(first))
        if self._finder.is_any_order:
            chance /= math.prod(map(math.factorial, Counter(cut).values()))
        return _PreparedSpelling(
            chance * paths.number, paths, needs, np.array([n for _, n in rolled], np.int64)
        )

    def _paths(self, pattern: Pattern, error: float) -> PathSample:
        allowed = self._patterns.allowed[list(pattern)]
        key = np.packbits(allowed, axis=1).tobytes(), error
        if key not in self._known:
            random = random_state(self._key, key)
            paths = find_paths(self._finder, allowed, _PATHS_SHARE * error, random, self._pause)
            self._known.setdefault(key, paths)
        # Known paths count too, or a word's odds would depend on the words before it.
        if key not in self._paid_for:
            self._paid_for.add(key)
            self._spend(self._known[key].work)
        return self._known[key]

    def _never_together(self, needs: Sequence[tuple[int, ...]], state: int) -> list[str]:
        """Of pieces that cannot all be shown, a few that are already too many."""
        pieces = []
        for piece, count, stride, *_ in needs:
            for _ in range(count):
                if self._buffers.table[state - stride]:
                    pieces.append(self._patterns.pieces[piece])
                else:
                    state -= stride
        return pieces


def _table_of(cuts: list[NumberedCut]) -> Ints:
    longest = max(map(len, cuts))
    return np.array([(len(cut), *cut, *[0] * (longest - len(cut))) for cut in cuts], np.int64)
