"""One player's game on one board."""

from dataclasses import dataclass, field

from bogglelab.adhoc.judging import judge
from bogglelab.game.rules import Rules
from bogglelab.solver.engine import Solution


@dataclass
class Game:
    solution: Solution
    rules: Rules
    found: dict[str, int] = field(default_factory=dict)  # word to points, as they were entered

    @property
    def score(self) -> int:
        return sum(self.found.values())

    def enter(self, typed: str) -> str:
        """Count a word if it counts, and say what became of it."""
        verdict = judge(self.solution.board, typed, self.rules)
        if not verdict.valid:
            return f"{verdict.word}: {verdict.explanation(self.rules)}"
        if verdict.word in self.found:
            return f"{verdict.word}: already found"
        self.found[verdict.word] = verdict.points
        return f"{verdict.word}: +{verdict.points}, making {self.score}"

    def missed(self) -> list[str]:
        """The best first."""
        points = self.solution.points
        return sorted(points.keys() - self.found.keys(), key=lambda w: (-points[w], -len(w), w))
