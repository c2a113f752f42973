"""Where a score stands among a run's boards."""

from dataclasses import dataclass

from bogglelab.results.distribution import Distribution
from bogglelab.results.estimates import Estimate, share_interval


@dataclass(frozen=True)
class ScoreRank:
    """Of a run's `boards`, how many score `at_least` as much as some board."""

    boards: int
    at_least: int
    repeats: float = 1  # as in `Distribution`

    @classmethod
    def among(cls, scores: Distribution, score: int) -> "ScoreRank":
        return cls(scores.boards, scores.at_least(score), scores.repeats)

    @property
    def share_below(self) -> Estimate:
        """The share of the boards that score less."""
        below = self.boards - self.at_least
        return share_interval(below / self.repeats, self.boards / self.repeats)

    @property
    def percentile(self) -> float:
        """That share on the usual scale of a percentile, from 0 to 100."""
        return 100 * self.share_below.value

    def to_json(self) -> dict[str, object]:
        counts = {"boards": self.boards, "at_least": self.at_least}
        return self.share_below.scaled(100).to_json("percent") | counts
