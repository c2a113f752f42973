"""Where the time goes in one batch of a run, on one core.

python benchmarks/stages.py
"""

import io

import numpy as np
from measuring import config_of, heading, one_core, row, seconds

from bogglelab.game.board import BoardBatch
from bogglelab.generate.roller import Roller
from bogglelab.results.columns import columns_for
from bogglelab.results.scored_batch import ScoredBatch
from bogglelab.results.tally import Tally
from bogglelab.solver.limits import BATCH_SIZE
from bogglelab.solver.solver import Solver
from bogglelab.store.parquet import write_parquet

WORKLOADS = {
    "`new` dice": {"dice": "new"},
    "Uniform letters": {"letters": "uniform"},
    "`master` dice": {"dice": "master"},
}


def nanoseconds_by_stage(settings):
    setup = config_of(**settings)
    roller, solver, columns = Roller(setup.source, 1), Solver(setup.rules), columns_for()
    ids, word_boards = np.arange(BATCH_SIZE), np.zeros(len(setup.rules.words), np.int64)
    boards = roller.boards(0, BATCH_SIZE)
    solver.prepare(boards)
    solver.search_for_trie(boards.shape)
    scores = solver.score(boards)
    table = ScoredBatch(BoardBatch(ids, boards), scores, setup.rules).table(columns)
    stages = {
        "Roll": lambda: roller.boards(0, BATCH_SIZE),
        "Solve": lambda: solver.score(boards, word_boards=word_boards),
        "Build the Arrow table": lambda: ScoredBatch(
            BoardBatch(ids, boards), scores, setup.rules
        ).table(columns),
        "Tally": lambda: Tally.of(
            ScoredBatch(BoardBatch(ids, boards), scores, setup.rules), columns
        ),
        "Encode, compress and checksum": lambda: write_parquet(
            io.BytesIO(), table.schema, [table], {}
        ),
    }
    rounds = [[seconds(stage) for stage in stages.values()] for _ in range(15)]
    return dict(zip(stages, np.median(rounds, axis=0) / BATCH_SIZE * 1e9, strict=True))


def main():
    columns = [nanoseconds_by_stage(settings) for settings in WORKLOADS.values()]
    heading("Nanoseconds a board", *WORKLOADS)
    for stage in columns[0]:
        row(stage, *(f"{c[stage]:,.0f} ({c[stage] / sum(c.values()):.0%})" for c in columns))


if __name__ == "__main__":
    with one_core():
        main()
