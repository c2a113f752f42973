"""From the sieve's log of paths to the scores of a batch.

Whatever is wanted of a set of words, such as a tag's counts, takes one pass over those words' runs.
Sets of rules that want the same pass share it.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, Protocol, TypeVar, cast

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from bogglelab.game.arrays import Integers, ranges
from bogglelab.game.rules import Rules
from bogglelab.solver.scores import LENGTH_CLASSES, ScoreSheet, require_exact_sums
from bogglelab.solver.sieve import log_passes
from bogglelab.solver.sieve.endings import ID_BITS, Endings, WordSet, word_ids
from bogglelab.solver.vocabulary import Mask, Selection

_NO_WEIGHTS = np.zeros(0, np.int64)


class Log(NamedTuple):
    """The paths that reached the end of a word, in runs that each belong to one word."""

    runs: NDArray[Any]
    boards: NDArray[np.uint16]  # these three have an entry for each path
    used: NDArray[Any]
    values: NDArray[np.uint32]

    def keys(self, words: WordSet) -> NDArray[np.uint64]:
        keys = words.take(self.runs["ending"]) | np.arange(len(self.runs), dtype=u64)
        return keys[keys > log_passes.MOST_RUNS]


class _CountPass:
    """Each board's number of words by length, and its highest rank. Each ending's boards."""

    def __init__(self, words: WordSet, longest: int, count: int) -> None:
        self._words, self.rows = words, 0
        self.by_length = np.empty((longest + 1, count), np.uint32)  # cleared as far as is needed
        self.ranks, self.holders = np.zeros(count, np.uint32), np.zeros(len(words), np.uint32)

    def add(self, log: Log) -> None:
        keys, marks = np.sort(log.keys(self._words)), np.zeros_like(self.ranks)
        top_rank = int(keys[-1]) >> 32 if len(keys) else 0
        rows = max(self.rows, 1 + (top_rank >> ID_BITS))
        self.by_length[self.rows : rows], self.rows = 0, rows
        log_passes.count_words(
            keys, log.runs, log.boards, marks, self.by_length, self.ranks, self.holders
        )


class _PointsPass:
    """Each board's score with letter values and, if wanted, its best word."""

    def __init__(
        self,
        words: WordSet,
        rules: Rules,
        count: int,
        wants_best: bool,
        weights: Integers = _NO_WEIGHTS,
    ) -> None:
        self._weights = weights
        ratios = np.array([factor.as_integer_ratio() for factor in rules.multipliers])
        self._words, self._scoring = words, np.column_stack([ratios, rules.points])
        self.scores = np.zeros(count, np.int64)
        self.best = np.zeros(count if wants_best else 0, u64)

    def add(self, log: Log) -> None:
        keys, tops = log.keys(self._words), np.zeros(len(self.scores), np.uint32)
        log_passes.add_points(
            keys,
            log.runs,
            log.boards,
            log.values,
            self._scoring,
            self._weights,
            tops,
            self.scores,
            self.best,
        )


class _WeightsPass:
    """For every weighted tag, the sums of each board's weights, and of those times their points."""

    def __init__(self, endings: Endings, selection: Selection, count: int) -> None:
        rules = self._rules = selection.rules
        self._words = endings.word_set(selection.weighted)
        self._weights = endings.weights(selection)
        self._counts, self._scores = np.zeros((2, len(selection.weights), count), np.int64)
        # Most words get the shortest word's points, so only the others need a second sum.
        self._usual = rules.points[rules.min_length]
        self._surplus = np.array(rules.points) - self._usual
        self._valued = []
        if rules.letter_values:
            self._surplus[:] = 0
            for weights in np.ascontiguousarray(self._weights.T):
                self._valued.append(_PointsPass(self._words, rules, count, False, weights))

    def add(self, log: Log) -> None:
        marks, holders = np.zeros((2, self._counts.shape[1] + 1), np.uint16)
        paths = log.keys(self._words), log.runs, log.boards
        log_passes.add_weights(
            *paths, self._weights, self._surplus, marks, holders, self._counts, self._scores
        )
        require_exact_sums(self._rules, log.values)
        for points in self._valued:
            points.add(log)

    def totals(self) -> tuple[Integers, Integers]:
        """Return both sums, as [weighted tag, board]."""
        if self._valued:
            return self._counts, np.array([points.scores for points in self._valued])
        return self._counts, self._scores + self._usual * self._counts


class _CellsPass:
    def __init__(self, words: WordSet, count: int, dtype: np.dtype[Any]) -> None:
        self._words, self.used = words, np.zeros(count, dtype)

    def add(self, log: Log) -> None:
        log_passes.mark_cells(log.keys(self._words), log.runs, log.boards, log.used, self.used)


class _WordsPass:
    """Each board's words."""

    def __init__(self, endings: Endings) -> None:
        self._endings = endings
        self._runs: list[NDArray[Any]] = []
        self._boards: list[NDArray[np.uint16]] = []

    def add(self, log: Log) -> None:
        self._runs.append(log.runs.copy())
        self._boards.append(log.boards.copy())

    def ids(self, selection: Selection) -> NDArray[np.int32]:
        """Board after board, and ascending within each."""
        runs = np.concatenate(self._runs)
        sizes = runs["stop"].astype(np.int64) - runs["start"]
        ids, counts = self._endings.words_at(runs["ending"])
        order = np.argsort(ids)
        order = order[selection.allowed[ids[order]]]
        chosen = np.repeat(np.arange(len(runs)), counts)[order]
        places = ranges((np.cumsum(sizes) - sizes)[chosen], sizes[chosen])
        boards = np.concatenate(self._boards).take(places)
        ids = np.repeat(selection.own_ids(ids[order].astype(np.int32)), sizes[chosen])
        order = np.argsort(boards, kind="stable")
        boards, ids = boards.take(order), ids.take(order)
        is_new = np.ones(len(ids), np.bool_)
        is_new[1:] = (ids[1:] != ids[:-1]) | (boards[1:] != boards[:-1])
        return ids[is_new].astype(np.int32, copy=False)


class _LogPass(Protocol):
    def add(self, log: Log) -> None: ...


class _SelectionPasses(NamedTuple):
    """The passes behind one selection's scores. Its own words come before each plain tag's."""

    counts: list[_CountPass]
    points: list[_PointsPass]
    best: _CountPass | None  # where points go by length alone
    cells: _CellsPass | None
    weighted: _WeightsPass | None = None


P = TypeVar("P", bound=_LogPass)


class BatchScores:
    """Turns the logs of one batch into its counts and scores."""

    def __init__(
        self, endings: Endings, count: int, sheet: ScoreSheet, dtype: np.dtype[Any]
    ) -> None:
        self._endings, self._count, self._sheet, self._dtype = endings, count, sheet, dtype
        self._passes: dict[object, _LogPass] = {}
        self._plans = [self._plan(selection) for selection in sheet.vocabulary.selections]
        self._words = None
        if "words" in sheet.extras:
            self._words = self._once("words", lambda: _WordsPass(endings))

    def add(self, log: Log) -> None:
        for one_pass in self._passes.values():
            one_pass.add(log)

    def write(self) -> None:
        """Put the finished batch on the sheet."""
        sheet = self._sheet
        for n, selection in enumerate(sheet.vocabulary.selections):
            self._write_totals(n, selection)
            self._write_extras(n, selection)
            if (word_boards := sheet.word_boards[n]) is not None:
                word_boards += (
                    self._plans[n].counts[0].holders.take(self._endings.of(selection.allowed))
                )
            if self._words:
                sheet.word_ids[n].append(self._words.ids(selection))
        sheet.done += self._count

    def _once(self, key: object, make: Callable[[], P]) -> P:
        if key not in self._passes:
            self._passes[key] = make()
        return cast(P, self._passes[key])

    def _plan(self, selection: Selection) -> _SelectionPasses:
        rules, extras, count = selection.rules, self._sheet.extras, self._count
        word_set = self._endings.word_set

        def counts(mask: Mask, grades: tuple[int, ...] = ()) -> _CountPass:
            words, longest = word_set(mask, grades), max(grades, default=self._endings.longest)
            return self._once(id(words), lambda: _CountPass(words, longest, count))

        def points(mask: Mask) -> _PointsPass:
            wants_best = "best" in extras and mask is selection.allowed
            key = id(mask), wants_best, rules.points
            return self._once(key, lambda: _PointsPass(word_set(mask), rules, count, wants_best))

        plain = [mask for k, mask in enumerate(selection.tagged) if k not in selection.weights]
        plan = _SelectionPasses(
            [counts(mask) for mask in (selection.listed, *plain)], [], None, None
        )
        if selection.weights:
            weighted = self._once(selection, lambda: _WeightsPass(self._endings, selection, count))
            plan = plan._replace(weighted=weighted)
        if rules.letter_values:
            plan.points.extend(map(points, (selection.allowed, *plain)))
        elif "best" in extras:
            grades = _grades(rules.points[: self._endings.longest + 1])
            plan = plan._replace(best=counts(selection.allowed, grades))
        if "cells_used" in extras:
            cells = _CellsPass(word_set(selection.allowed), count, self._dtype)
            plan = plan._replace(cells=self._once((id(selection.allowed),), lambda: cells))
        return plan

    def _write_totals(self, n: int, selection: Selection) -> None:
        plan, scores, rules = self._plans[n], self._sheet.scores[n], selection.rules
        place = slice(self._sheet.done, self._sheet.done + self._count)
        if plan.weighted:
            tags = list(selection.weights)
            scores.tag_counts[tags, place], scores.tag_scores[tags, place] = plan.weighted.totals()
        plain = [k for k in range(len(selection.tagged)) if k not in selection.weights]
        counts = [scores.word_count[place], *(scores.tag_counts[k, place] for k in plain)]
        totals = [scores.score[place], *(scores.tag_scores[k, place] for k in plain)]
        for k, found in enumerate(plan.counts):
            # A word gets each rise in points up to its length, and most lengths bring none.
            at_least, shortest = np.zeros(self._count, np.uint32), 1 if k else rules.min_length
            for length in range(found.rows - 1, shortest - 1, -1):
                at_least += (row := found.by_length[length])
                points_below = rules.points[length - 1] if length > shortest else 0
                if rise := rules.points[length] - points_below:
                    totals[k] += at_least * np.int64(rise)
                if not k and length <= LENGTH_CLASSES:
                    scores.by_length[length - 1, place] = (
                        row if length < LENGTH_CLASSES else at_least
                    )
            counts[k][:] = at_least
            if not k and shortest > LENGTH_CLASSES:
                scores.by_length[-1, place] = at_least
        for total, points in zip(totals, plan.points, strict=False):
            total[:] = points.scores
        ranks = plan.counts[0].ranks
        is_long_enough = ranks >> ID_BITS >= min(rules.min_length, 256)
        ranks = np.where(is_long_enough, ranks, 0)
        scores.longest[place] = selection.own_ids(word_ids(ranks))

    def _write_extras(self, n: int, selection: Selection) -> None:
        plan, scores = self._plans[n], self._sheet.scores[n]
        place = slice(self._sheet.done, self._sheet.done + self._count)
        if plan.cells and scores.cells_used is not None:
            bits = np.unpackbits(plan.cells.used.view(np.uint8)).reshape(self._count, -1)
            scores.cells_used[place] = np.einsum("ij->i", bits)
        if scores.best is None or scores.best_points is None:
            return
        if plan.best:
            ids = word_ids(plan.best.ranks)
            lengths = np.append(self._sheet.vocabulary.words.lengths, 0).take(ids)
            scores.best_points[place] = np.take(selection.rules.points, lengths)
        else:
            ids = word_ids(plan.points[0].best)
            scores.best_points[place] = np.maximum(plan.points[0].best >> u64(ID_BITS), 1) - 1
        scores.best[place] = selection.own_ids(ids)


@cache
def _grades(points: tuple[int, ...]) -> tuple[int, ...]:
    """For each length, the place from 1 of its points among all that words can get."""
    return (0, *(np.unique(points[1:], return_inverse=True)[1] + 1).tolist(), *[0] * 255)
