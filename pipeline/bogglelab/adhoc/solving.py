"""Boards and their words."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from bogglelab.adhoc.setup import Setup
from bogglelab.game.board import Boards
from bogglelab.solver.engine import Solution, Solver

_BOARDS_AT_ONCE = 4096  # each brings all its words


def solve(board: Any, *, config: Any = None, variant: str | None = None, **rules: Any) -> Solution:
    """Find a board's `.words`, their `.score`, and the `.paths` that spell them.

    `board` is text such as "CATS/QuIEN/ROLP/MUGE", or a list of rows. `config` is a config's
    path, a dict or a run folder, and `rules` are its keys: `dictionary="us"`, `min_length=4`.
    """
    setup = Setup.from_keywords(config, rules, variant)
    parsed = setup.board(board)
    return setup.solver.solve(parsed)


def solve_all(solver: Solver, chunks: Iterable[Boards], *, paths: bool) -> Iterator[Solution]:
    """Each board's solution in turn. Without `paths` they are left empty, which is far quicker."""
    for boards in _in_batches(chunks, _BOARDS_AT_ONCE):
        if paths or len(boards) == 1:
            yield from map(solver.solve, boards)
            continue
        found = solver.score(boards, words=True).words
        assert found is not None
        spellings, points = solver.rules.words.words, solver.rules.points
        for board, (start, stop) in zip(boards, pairwise(found.offsets), strict=True):
            words = (spellings[word_id] for word_id in found.ids[start:stop].tolist())
            yield Solution(board, {word: points[len(word)] for word in words}, {})


def _in_batches(chunks: Iterable[Boards], size: int) -> Iterator[Boards]:
    for chunk in chunks:
        for start in range(0, len(chunk), size):
            yield chunk.take(slice(start, start + size))
