"""`play`: one player's game on one board."""

from dataclasses import dataclass, field

from bogglelab.boards.check import Verdict, judge_word
from bogglelab.boards.roll import RolledBoards
from bogglelab.boards.scorers import scorer_for
from bogglelab.boards.typed_boards import read_board
from bogglelab.config.settings import Settings
from bogglelab.game.rules import Rules
from bogglelab.solver.solution import Solution
from bogglelab.store.open_settings import open_settings


@dataclass
class Game:
    """A board's solution, and the words that the player has found so far."""

    solution: Solution
    rules: Rules
    found: dict[str, int] = field(default_factory=dict)  # word to points, as they were entered

    @property
    def score(self) -> int:
        return sum(self.found.values())

    def guess(self, typed: str) -> tuple[Verdict, bool]:
        """Judge a word, and count it if it is valid and new. Also say whether it was counted."""
        verdict = judge_word(self.solution.board, typed, self.rules)
        is_counted = verdict.valid and verdict.word not in self.found
        if is_counted:
            self.found[verdict.word] = verdict.points
        return verdict, is_counted

    def missed(self) -> list[str]:
        """List the words not found, the most valuable first."""
        points = self.solution.points
        return sorted(points.keys() - self.found.keys(), key=lambda w: (-points[w], -len(w), w))

    def to_json(self) -> dict[str, object]:
        return {
            **self.solution.board.to_json(),
            "score": self.score,
            "words": list(self.found),
            "missed": self.missed(),
            "possible_score": self.solution.score,
        }


def start_game(settings: Settings, board: str | None) -> Game:
    """Start a game on the given board, or else on a fresh roll."""
    config = open_settings(settings, "play")
    if board is None:
        config.note_fit(config.random_source)
        [chosen] = next(RolledBoards(config, range(1)).batches()).boards
    else:
        chosen = read_board(config, board, deal=True)
    return Game(scorer_for(config.rules).solve(chosen), config.rules)
