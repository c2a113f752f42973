"""Solve a board, say whether a word counts on it, and keep the score of a game."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from bogglelab.adhoc.setup import Setup
from bogglelab.game.board import Board, Boards
from bogglelab.game.rules import Rules
from bogglelab.solver.engine import Solution, Solver, trace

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


Reason = Literal["too-short", "too-long", "not-on-board", "not-a-word"]


class Verdict(NamedTuple):
    word: str
    valid: bool = False
    reason: Reason | None = None
    points: int = 0
    path: tuple[tuple[int, int], ...] | None = None

    def explanation(self, rules: Rules) -> str:
        return {
            None: "",
            "too-short": f"too short: a word has at least {rules.min_length} letters",
            "too-long": f"too long: a word has at most {rules.max_length} letters",
            "not-on-board": "not on the board",
            "not-a-word": f"not a word in {rules.dictionary_name}",
        }[self.reason]


def judge(board: Board, typed: str, rules: Rules) -> Verdict:
    word = rules.alphabet.fold(typed.strip())
    if len(word) < rules.min_length:
        return Verdict(word, reason="too-short")
    if rules.max_length and len(word) > rules.max_length:
        return Verdict(word, reason="too-long")
    path = trace(board, word, rules)
    if path is None:
        return Verdict(word, reason="not-on-board")
    if word not in rules.dictionary:
        return Verdict(word, reason="not-a-word")
    return Verdict(word, valid=True, points=rules.points[len(word)], path=path)


@dataclass
class Game:
    """One player's game on one board."""

    solution: Solution
    rules: Rules
    found: dict[str, int] = field(default_factory=dict)  # word to points, as they were entered

    @property
    def score(self) -> int:
        return sum(self.found.values())

    def guess(self, typed: str) -> str:
        """Count a word if it counts, and say what became of it."""
        verdict = judge(self.solution.board, typed, self.rules)
        if not verdict.valid:
            return f"{verdict.word}: {verdict.explanation(self.rules)}"
        if verdict.word in self.found:
            return f"{verdict.word}: already found"
        self.found[verdict.word] = verdict.points
        return f"{verdict.word}: +{verdict.points}, making {self.score}"

    def missed(self) -> list[str]:
        """The words not found, the most valuable first."""
        points = self.solution.points
        return sorted(points.keys() - self.found.keys(), key=lambda w: (-points[w], -len(w), w))
