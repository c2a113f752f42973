"""How far a run with a stopping rule has got towards its answer, as its manifest records it."""

from dataclasses import dataclass

from bogglelab.config.stored import Json
from bogglelab.results.expressions import MAX_EXPANDED_LENGTH, Expression
from bogglelab.results.metrics import Metric
from bogglelab.results.stopping_rule import StoppingRule


@dataclass(frozen=True)
class RaceState:
    """A stopping rule, and what the looks so far have found.

    Until the race is over, the manifest plans just the boards that the next look needs.
    """

    rule: StoppingRule
    ceilings: tuple[int, ...]  # the most boards that each variant may get
    # The variants that are not ruled out, the leader first; or those that are not yet precise.
    contenders: tuple[int, ...]
    looks: int = 0  # taken so far
    is_over: bool = False
    shard_size: int | None = None  # if one was given, for the looks to come

    @property
    def is_decided(self) -> bool:
        return len(self.contenders) == (1 if self.rule.seeks_best else 0)

    def to_json(self) -> Json:
        metric = self.rule.metric
        return {
            "metric": metric.name,
            "value": metric.expression.written,
            "better": metric.better,
            "precision": self.rule.precision,
            "ceilings": self.ceilings,
            "contenders": self.contenders,
            "looks": self.looks,
            "over": self.is_over,
            **({"shard_size": self.shard_size} if self.shard_size else {}),
        }

    @classmethod
    def from_json(cls, data: Json) -> "RaceState":
        value = Expression.parse(data["value"], MAX_EXPANDED_LENGTH)
        rule = StoppingRule(Metric(data["metric"], value, data["better"]), data["precision"])
        ceilings, contenders = tuple(data["ceilings"]), tuple(data["contenders"])
        return cls(rule, ceilings, contenders, data["looks"], data["over"], data.get("shard_size"))
