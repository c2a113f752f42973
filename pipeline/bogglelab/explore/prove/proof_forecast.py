"""What a proof will cost, from the search of a few of its classes."""

import math
import time
from contextlib import closing
from typing import NamedTuple

import numpy as np
import psutil

from bogglelab.config.stored import Json
from bogglelab.explore.prove.chunk_task import Searcher
from bogglelab.explore.prove.class_search import ClassSearch
from bogglelab.explore.prove.classes import BoardClass
from bogglelab.explore.prove.findings import Findings
from bogglelab.explore.search.goal import Goal
from bogglelab.messages import counted
from bogglelab.parallel import Deadline
from bogglelab.progress import Progress, ProgressDisplay
from bogglelab.store.proof_folder import ProofPlan

_NOISE = 1.25  # by which a machine's speed may differ from one minute to the next
_BYTES_PER_SORTED_TERM = 18


class ProofForecast(NamedTuple):
    """What a dry run expects. Each range is a low and a high end."""

    goal: Goal
    threshold: int
    classes: int
    sampled: int  # classes that were searched to their end
    workers: int
    cpu_seconds: tuple[float, float]
    bytes_per_worker: tuple[int, int]

    def to_json(self) -> Json:
        return {
            "at_least": self.threshold,
            "classes": self.classes,
            "classes_sampled": self.sampled,
            "workers": self.workers,
            "cpu_seconds": self.cpu_seconds,
            "bytes_per_worker": self.bytes_per_worker,
        }


class _Cost(NamedTuple):
    seconds: float
    share_searched: float  # of the class's boards
    most_bytes: int


def forecast_proof(
    goal: Goal, plan: ProofPlan, threshold: int, workers: int, memory: int, seconds: float
) -> ProofForecast:
    """Search classes in their scrambled order for so many seconds, and scale up what they cost."""
    searcher, findings = Searcher(goal, plan, memory), Findings(plan.top, threshold)
    classes, costs = searcher.classes, list[_Cost]()
    sample = filter(None, map(classes.at, range(classes.positions)))
    small = tuple(buckets[0][:2] for buckets in classes.buckets)
    _cost_of(small, searcher, Findings(1, 0), Deadline(0))  # which compiles
    at_rest = psutil.Process().memory_info().rss
    deadline = Deadline(seconds)
    with closing(ProgressDisplay()) as display:
        for board_class in sample:
            costs.append(_cost_of(board_class, searcher, findings, deadline))
            display.show(
                Progress(f"Timed {len(costs):,} of {counted(classes.count, 'class', 'classes')}")
            )
            if deadline.has_passed:
                break

    sampled = sum(cost.share_searched == 1 for cost in costs)
    used = max(cost.most_bytes for cost in costs)
    most = used if sampled == classes.count else memory
    bytes_range = at_rest + used, int(_NOISE * at_rest) + most
    workers = min(workers, len(plan.starts))
    seconds_range = _seconds_range(costs, classes.count)
    return ProofForecast(
        goal, threshold, classes.count, sampled, workers, seconds_range, bytes_range
    )


def _cost_of(
    board_class: BoardClass, searcher: Searcher, findings: Findings, deadline: Deadline
) -> _Cost:
    started, pending, most_bytes = time.thread_time(), [board_class], 0
    while pending:
        search = ClassSearch(searcher.prover, pending.pop(), findings.threshold)
        searcher.step(search, findings)
        while not (search.is_over or deadline.has_passed):
            searcher.step(search, findings)
        pending += search.remainder()
        nodes = searcher.prover.arena.bytes_of_nodes if search.is_built else 0
        most_bytes = max(most_bytes, _BYTES_PER_SORTED_TERM * search.terms + nodes)
        if deadline.has_passed:
            break
    whole = _boards_in(board_class)
    searched = (whole - sum(map(_boards_in, pending))) / whole
    return _Cost(time.thread_time() - started, searched, most_bytes)


def _boards_in(board_class: BoardClass) -> int:
    return math.prod(map(len, board_class))


def _seconds_range(costs: list[_Cost], classes: int) -> tuple[float, float]:
    """Scale up a sample of costs that have a long tail.

    A few classes cost a hundred times the usual one, and a small sample has probably missed them.
    So the high end lies further from the mean than the low end, and more so the smaller the sample.
    """
    spent = np.array([cost.seconds for cost in costs])
    scaled = spent / np.maximum([cost.share_searched for cost in costs], 0.001)
    unseen, doubt = classes - len(costs), 1 / math.sqrt(len(costs))
    low = spent.sum() + unseen * spent.mean() / (1 + 4 * doubt)
    high = scaled.sum() + unseen * scaled.mean() * (1 + 12 * doubt)
    return float(low / _NOISE), float(high * _NOISE)
