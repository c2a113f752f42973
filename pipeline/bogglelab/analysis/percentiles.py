"""How rare a score is among a run's boards."""

from dataclasses import asdict, dataclass
from typing import Any

from bogglelab.analysis.run_variants import open_variants
from bogglelab.analysis.stored_rows import RunLocation
from bogglelab.analysis.variant_data import variant_named, with_boards
from bogglelab.render import figures
from bogglelab.results.estimates import Estimate, share


@dataclass(frozen=True)
class Percentile:
    boards: int
    at_least: int  # how many of them score as much or more

    @property
    def percent(self) -> float:
        """The percentage of boards that score less."""
        return 100 * self._below.value

    @property
    def ci95(self) -> list[float]:
        return [100 * end for end in self._below.ci95]

    def as_json(self) -> dict[str, Any]:
        return {"percent": self.percent, "ci95": self.ci95, **asdict(self)}

    def __str__(self) -> str:
        percent, interval = figures.percentage(self._below)
        beaten = {0: "every one", self.boards: "none"}.get(self.at_least, percent)
        boards = f"{self.boards:,} board{'s' * (self.boards != 1)}"
        sentence = f"It beats {beaten} of {boards} (95% interval {interval}%)"
        if 0 < (rate := self.at_least / self.boards) < figures.RARE:
            return f"{sentence}; about {figures.odds(rate)} does as well."
        return f"{sentence}."

    @property
    def _below(self) -> Estimate:
        return share(self.boards - self.at_least, self.boards)


def percentile(run: RunLocation, score: int, variant: str | None = None) -> Percentile:
    """Where `score` stands among every finished board of a run, or of one of its variants."""
    (outcome,) = with_boards([variant_named(open_variants(run), variant)])
    return Percentile(outcome.boards, outcome.distribution("score").at_least(score))
