"""Solve a board, say whether a word counts on it, and keep the score of a game."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.errors import InputError
from bogglelab.game.board import Board, Boards
from bogglelab.game.rules import Rules
from bogglelab.messages import quote_value
from bogglelab.solver.solution import CellPath, Solution
from bogglelab.solver.solver import Solver, best_path

if TYPE_CHECKING:
    import pandas as pd

Reason = Literal["too-short", "too-long", "not-on-board", "not-a-word"]

_BOARDS_AT_ONCE = 4096  # each brings all its words


def solve(board: Any, *, config: Any = None, variant: str | None = None, **rules: Any) -> Solution:
    """Find a board's `.words`, their `.score`, and the `.paths` that spell them.

    `board` is text such as "CATS/QuIEN/ROLP/MUGE", or a list of rows. `config` is a config's
    path, a dict or a run folder, and `rules` are its keys: `dictionary="us"`, `min_length=4`.
    """
    setup = ResolvedConfig.from_keywords(config, rules, variant)
    parsed = setup.board(board)
    return setup.solver.solve(parsed)


def check(
    board: Any, *words: Any, config: Any = None, variant: str | None = None, **rules: Any
) -> "pd.DataFrame":
    """Say whether words count on a board: a row each, with `valid`, `reason`, `points` and `path`.

    Give the words one by one, or as any iterable. The rest is as for `solve`.
    """
    import pandas as pd

    words = (*words, rules.pop("words", ()))
    lists = (w if isinstance(w, Iterable) and not isinstance(w, str) else [w] for w in words)
    typed = [word for each in lists for word in each]
    if strangers := [word for word in typed if not isinstance(word, str)]:
        raise InputError(f"{quote_value(strangers[0])} is not a word. Give each as text.")
    setup = ResolvedConfig.from_keywords(config, rules, variant)
    parsed, played = setup.board(board), setup.rules
    records = [judge(parsed, word, played).record(played) for word in typed]
    return pd.DataFrame(records, columns=list(Verdict("").record(played)))


def in_batches(chunks: Iterable[Boards]) -> Iterator[Boards]:
    """The same boards, few enough at a time to list all their words."""
    for chunk in chunks:
        for start in range(0, len(chunk), _BOARDS_AT_ONCE):
            yield chunk.take(slice(start, start + _BOARDS_AT_ONCE))


def words_on(solver: Solver, chunks: Iterable[Boards]) -> Iterator[list[str]]:
    """Each board's words in turn, far more quickly than from its solution."""
    for boards in in_batches(chunks):
        found, words = solver.score(boards, words=True).words, solver.rules.words
        assert found is not None
        spell = (words if len(boards) == 1 else words.words).__getitem__
        for start, stop in pairwise(found.offsets):
            yield list(map(spell, found.ids[start:stop].tolist()))


class Verdict(NamedTuple):
    word: str
    valid: bool = False
    reason: Reason | None = None
    points: int = 0
    path: CellPath | None = None
    tags: tuple[str, ...] = ()  # those that count the word on this board

    def explanation(self, rules: Rules) -> str:
        return {
            None: "",
            "too-short": f"too short: a word has at least {rules.min_length} letters",
            "too-long": f"too long: a word has at most {rules.max_length} letters",
            "not-on-board": "not on the board",
            "not-a-word": f"not a word in {rules.dictionary_name}",
        }[self.reason]

    @property
    def tag_text(self) -> str:
        return f" ({', '.join(self.tags)})" if self.tags else ""

    def record(self, rules: Rules) -> dict[str, object]:
        return {key: value for key, value in self._asdict().items() if key != "tags" or rules.tags}


def judge(board: Board, typed: str, rules: Rules) -> Verdict:
    """Whether a word counts, on its best path, or else the first reason that it does not."""
    word = rules.alphabet.fold(typed.strip())
    best = best_path(board, word, rules)
    failures: dict[Reason, object] = {
        "too-short": len(word) < rules.min_length,
        "too-long": rules.max_length and len(word) > rules.max_length,
        "not-on-board": best is None,
        "not-a-word": word not in rules.dictionary,
    }
    reason = next((reason for reason, applies in failures.items() if applies), None)
    tags = tuple(
        t.name for t in rules.tags if best and (t.unlisted or not reason) and word in t.words
    )
    if reason or not best:
        return Verdict(word, reason=reason, tags=tags)
    return Verdict(word, True, None, *best, tags)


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
        return f"{verdict.word}: +{verdict.points}, making {self.score}{verdict.tag_text}"

    def missed(self) -> list[str]:
        """The words not found, the most valuable first."""
        points = self.solution.points
        return sorted(points.keys() - self.found.keys(), key=lambda w: (-points[w], -len(w), w))
