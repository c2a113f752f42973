"""Times `check` on a table, resolving the properties of words, and two years of puzzles.

python benchmarks/players.py [ROWS]
"""

import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
from measuring import config_of, heading, processor, row, seconds

import bogglelab

CALENDAR = Path(__file__).parents[1] / "configs" / "calendar.toml"
LOOPED_ROWS = 200


def simulated_log(rows):
    """Ten words for each board, of which about half are on it."""
    boards = bogglelab.score_boards(bogglelab.roll(rows // 10, seed=1), max_length=5, words=True)
    boards["word"] = [(words * 10 or ["CAT"] * 10)[:10] for words in boards["words"]]
    log = boards[["board", "word"]].explode("word", ignore_index=True)
    log.loc[::2, "word"] = np.random.default_rng(1).permutation(log["word"][::2].tolist())
    return log.sample(frac=1, random_state=1)


def print_checking(rows):
    log = simulated_log(rows)

    def loop():
        for board, word in log[:LOOPED_ROWS].itertuples(index=False):
            bogglelab.check(board, word)

    bogglelab.check(log[:10])
    looped = seconds(loop) / LOOPED_ROWS
    heading("Rows", "Seconds", "Microseconds a row", "Against a loop over `check`")
    for count in (rows // 10, rows):
        each = seconds(bogglelab.check, log[:count]) / count
        row(f"{count:,}", f"{each * count:.1f}", f"{each * 1e6:.1f}", f"{looped / each:.0f}×")


def print_resolving():
    heading("Resolving for all of `yawl`", "Seconds")
    for where in ("zipf >= 3", "not inflected"):
        row(f"`{where}`", f"{seconds(lambda text: config_of(where=text).rules, where):.1f}")


def print_calendars():
    heading("Year", "Puzzles", "Seconds", "Long words", "Most uses of one")
    earlier, uses = [], Counter()
    for year in (1, 2):
        start = time.perf_counter()
        found = bogglelab.search(
            config=CALENDAR, keep="fit", top=365, no_repeat=7, avoid=earlier, words=True
        )
        took = time.perf_counter() - start
        earlier += found["board"].tolist()
        uses.update(word for words in found["words"] for word in words if len(word) >= 7)
        row(year, len(found), f"{took:.1f}", f"{len(uses):,}", max(uses.values()))


if __name__ == "__main__":
    print(processor())
    print_checking(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
    print_resolving()
    print_calendars()
