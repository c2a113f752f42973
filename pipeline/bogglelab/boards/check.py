"""`check`: whether words count on a board, or why not."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from bogglelab.boards.typed_boards import read_board
from bogglelab.config.settings import Settings
from bogglelab.errors import InputError
from bogglelab.game.board import Board, path_names
from bogglelab.game.rules import Rules
from bogglelab.messages import quote_value
from bogglelab.solver.solution import CellPath
from bogglelab.solver.solver import best_path
from bogglelab.store.open_settings import open_settings

Reason = Literal["too-short", "too-long", "not-on-board", "not-a-word"]


class Verdict(NamedTuple):
    """Whether one word counts. If it does, its points and its path are the best that it has."""

    word: str
    valid: bool = False
    reason: Reason | None = None
    points: int = 0
    path: CellPath | None = None
    tags: tuple[str, ...] = ()  # those that count the word on this board


@dataclass(frozen=True)
class CheckResult:
    """The verdict on each word, in the order given."""

    rules: Rules
    verdicts: list[Verdict]

    @property
    def columns(self) -> list[str]:
        return [name for name in Verdict._fields if name != "tags" or self.rules.tags]

    def to_json(self) -> list[dict[str, object]]:
        return [{name: getattr(each, name) for name in self.columns} for each in self.verdicts]

    def rows(self) -> Iterator[dict[str, object]]:
        for verdict, row in zip(self.verdicts, self.to_json(), strict=True):
            row["path"] = path_names(verdict.path or ())
            if self.rules.tags:
                row["tags"] = " ".join(verdict.tags)
            yield row


def check_words(settings: Settings, board: object, words: Iterable[object]) -> CheckResult:
    """Judge each word on a board."""
    config = open_settings(settings, "check")
    parsed, verdicts = read_board(config, board), []
    for word in words:
        if not isinstance(word, str):
            raise InputError(f"{quote_value(word)} is not a word. Give each as text.")
        verdicts.append(judge_word(parsed, word, config.rules))
    return CheckResult(config.rules, verdicts)


def judge_word(board: Board, typed: str, rules: Rules) -> Verdict:
    """Say whether a word counts, or else give the first reason that it does not."""
    word = rules.alphabet.fold(typed.strip())
    best = best_path(board, word, rules)
    reason = reason_against(
        word, rules, is_traced=best is not None, is_listed=word in rules.dictionary
    )
    if best is None:
        return Verdict(word, reason=reason)
    tags = tuple(t.name for t in rules.tags if (t.unlisted or not reason) and word in t.words)
    if reason:
        return Verdict(word, reason=reason, tags=tags)
    points, path = best
    return Verdict(word, True, None, points, path, tags)


def reason_against(word: str, rules: Rules, *, is_traced: bool, is_listed: bool) -> Reason | None:
    """Give the first reason that a folded word does not count, or None if it does."""
    if len(word) < rules.min_length:
        return "too-short"
    if rules.max_length and len(word) > rules.max_length:
        return "too-long"
    if not is_traced:
        return "not-on-board"
    return None if is_listed else "not-a-word"
