"""Where a score stands among a run's boards."""

from dataclasses import asdict, dataclass

from bogglelab.results.distribution import Distribution
from bogglelab.results.estimates import Estimate, share_interval


@dataclass(frozen=True)
class ScoreRank:
    """Of a run's `boards`, how many score `at_least` as much as some board."""

    boards: int
    at_least: int

    @classmethod
    def among(cls, scores: Distribution, score: int) -> "ScoreRank":
        return cls(scores.boards, scores.at_least(score))

    @property
    def share_below(self) -> Estimate:
        """The share of the boards that score less."""
        return share_interval(self.boards - self.at_least, self.boards)

    @property
    def percentile(self) -> float:
        """That share on the usual scale of a percentile, from 0 to 100."""
        return 100 * self.share_below.value

    def to_json(self) -> dict[str, object]:
        return self.share_below.scaled(100).to_json("percent") | asdict(self)
