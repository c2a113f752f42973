"""Whether a word counts on a board, and if not, why not."""

from typing import Literal, NamedTuple

from bogglelab.game.board import Board
from bogglelab.game.rules import Rules
from bogglelab.solver.engine import trace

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
