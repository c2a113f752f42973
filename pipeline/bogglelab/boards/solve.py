"""`solve`: the words and the score of one board, or of each board of a file."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, pairwise
from typing import TYPE_CHECKING

from bogglelab.boards.scorers import scorer_for
from bogglelab.boards.typed_boards import apply_bonuses, numbered_batches, read_file, read_tiles
from bogglelab.config.output_keys import COLUMNS
from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.config.settings import Settings
from bogglelab.config.source_keys import COLUMN
from bogglelab.errors import InputError
from bogglelab.game.board import Boards
from bogglelab.messages import command_line
from bogglelab.results.columns import Column
from bogglelab.solver.solution import Solution
from bogglelab.store.open_settings import open_settings

if TYPE_CHECKING:
    from bogglelab.analysis.percentiles import ScoreRank
    from bogglelab.results.scored_batch import ScoredBatch

log = logging.getLogger(__name__)

_BOARDS_AT_ONCE = 4096  # so that the first answers come soon


@dataclass(frozen=True)
class SolveResult:
    """Boards that have been read and checked. Each form of the answer solves them as it goes."""

    config: ResolvedConfig
    chunks: list[Boards]
    is_single: bool  # whether one board was given, rather than a file
    with_paths: bool
    rank: "Callable[[int], ScoreRank] | None"  # places a score among the boards of a run

    def solutions(self) -> Iterator[Solution]:
        return map(scorer_for(self.config.rules).solve, chain.from_iterable(self.chunks))

    def word_lists(self) -> Iterator[list[str]]:
        """Yield each board's words, far more quickly than its solution would."""
        words = self.config.rules.words
        for scored in self._scored(()):
            found = scored.scores.words
            assert found is not None
            spell = (words if len(scored) == 1 else words.words).__getitem__
            for start, stop in pairwise(found.offsets):
                yield list(map(spell, found.ids[start:stop].tolist()))

    def rows(self) -> Iterator[dict[str, object]]:
        from bogglelab.results.scored_batch import flat_rows  # one board's text needs no Arrow

        has_bonuses = any(chunk.bonuses is not None for chunk in self.chunks)
        columns = self.config.columns(bonuses=has_bonuses, words=True)
        for scored in self._scored(columns):
            scores = scored.numbers("score").tolist()
            for row, score in zip(flat_rows(scored.table(columns)), scores, strict=True):
                if self.rank:
                    row["percentile"] = self.rank(score).percentile
                yield row

    def to_json(self) -> dict[str, object] | Iterator[dict[str, object]]:
        records = map(self._record, self.solutions())
        return next(records) if self.is_single else records

    def _record(self, solution: Solution) -> dict[str, object]:
        record = solution.to_json()
        if self.with_paths:
            record["paths"] = solution.paths
        if self.rank:
            rank = self.rank(solution.score)
            record |= {"percentile": rank.percentile, "against": rank.to_json()}
        return record

    def _scored(self, columns: Sequence[Column]) -> "Iterator[ScoredBatch]":
        scorer = scorer_for(self.config.rules, columns)
        for chunk in numbered_batches(self.chunks):
            for batch in chunk.split(_BOARDS_AT_ONCE):
                yield from scorer.with_words(scorer.score(batch))


def solve_boards(
    settings: Settings,
    board: object = None,
    *,
    file: str | None = None,
    against: str | None = None,
    with_paths: bool = False,
) -> SolveResult:
    """Solve one board, or else a file's. `against` is a run to take rules and percentiles from."""
    if against is not None:
        if settings.config is not None:
            raise InputError("--against and --config do not go together. Choose one.")
        settings = replace(settings, config=against)
    config = open_settings(settings, "solve", [COLUMNS] if file is None else [COLUMNS, COLUMN])
    chunks = [Boards.of([read_tiles(config, board)])] if file is None else read_file(config, file)
    chunks = apply_bonuses(config, chunks, deal=False)
    rank = None if against is None else _ranker(against, config, chunks)
    return SolveResult(config, chunks, file is None, with_paths, rank)


def _ranker(run: str, config: ResolvedConfig, chunks: list[Boards]) -> "Callable[[int], ScoreRank]":
    """Build what ranks scores among a run's boards, which must have the same shape and rules."""
    from bogglelab.analysis.percentiles import ScoreRank
    from bogglelab.analysis.run_variants import open_run, variants_of
    from bogglelab.analysis.variant_data import with_boards

    folder = open_run(run)
    data = next(data for data in variants_of(folder) if data.name == config.draft.name)
    theirs = folder.variant(data.entry)
    if config.rules != theirs.rules:
        raise InputError(f"--against uses the run's rules ({theirs.rules}). Leave out the others.")
    for chunk in chunks:
        if (chunk.bonuses is not None) != theirs.source.has_bonuses:
            have = "have bonuses. Give --bonuses" if chunk.bonuses is None else "have no bonuses"
            raise InputError(
                f"The boards of {folder} {have}. To borrow only its rules, use --config."
            )
        if chunk.shape != theirs.source.shape:
            raise InputError(
                f"A {chunk.shape} board has no percentile among the {theirs.source.shape} boards "
                f"of {folder}. To borrow only its rules, use --config."
            )
    scores = with_boards([data])[0].distribution("score")
    may_suggest_rarity = theirs.source.is_random

    @cache
    def rank(score: int) -> ScoreRank:
        nonlocal may_suggest_rarity
        found = ScoreRank.among(scores, score)
        if may_suggest_rarity and not found.at_least:
            may_suggest_rarity = False
            command = ["bogglelab", "rarity", f"score >= {score}", "--config", run]
            if data.name:
                command += ["--variant", data.name]
            log.info(
                "No board of the run scores as much. For how rare that is: %s",
                command_line(*command),
            )
        return found

    return rank
