"""`odds`, `rarity` and `design` on every core, against known answers.

    python benchmarks/chances.py [words] [all] [sums] [rarity] [records] [design]

`sums`, `rarity` and `records` need ENABLE2K, in the folder BOGGLELAB_REFERENCE_DATA. Times are
those of whole commands with their code already compiled, except for single words.
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import bogglelab, heading, processor, row, seconds

import bogglelab as package

ENABLE = Path(os.environ.get("BOGGLELAB_REFERENCE_DATA", "."), "enable2k.txt.gz")


def timed(*arguments):
    started = time.perf_counter()
    printed = bogglelab(*arguments, "--seed", 1)
    return printed, f"{time.perf_counter() - started:.0f} s"


def interval(low, high):
    return f"{low:.3g} to {high:.3g}"


def words():
    heading("Word", "Dice", "Odds", "95% interval", "Time")
    package.odds("warm", seed=1)
    for dice, word in [
        *(("new", word) for word in ["QUARTZ", "UNCOPYRIGHTABLE", "INCONSEQUENTIALLY"]),
        *(("master", word) for word in ["INTERNATIONALIZATIONS", "ELECTROENCEPHALOGRAPH"]),
    ]:
        package.odds("warm", dice=dice, seed=1)
        took = seconds(package.odds, word, dice=dice, seed=1)
        _, value, low, high, *_ = package.odds(word, dice=dice, seed=1).iloc[0]
        row(word, dice, f"{value:.3g}", interval(low, high), f"{took:.2f} s")


def every_word(dictionary):
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "odds.parquet")
        options = ["--precision", "5%", "--dictionary", dictionary, "--out", out]
        _, took = timed("odds", "--all", *options)
        table = pd.read_parquet(out)
    points = np.array([0, 1, 1, 1, 1, 2, 3, 5, 11])[table.word.str.len().clip(upper=8)]
    sums = f"{table.probability.sum():.2f}", f"{table.probability @ points:.2f}"
    heading("List", "Words", "Impossible", "Not settled", "Sum", "Sum of points", "Time")
    counts = len(table), table.reason.notna().sum(), (~table.settled).sum()
    row(Path(dictionary).name, *(f"{count:,}" for count in counts), *sums, took)


def tails(*cases):
    heading("Boards", "Condition", "Estimate", "95% interval", "Exact", "Boards solved", "Time")
    for name, condition, exact, options in cases:
        printed, took = timed("rarity", condition, "--dictionary", ENABLE, "--json", *options)
        found = json.loads(printed)
        estimate = "none found" if found["probability"] is None else f"{found['probability']:.3g}"
        if not found["settled"]:
            estimate += ", not settled"
        exact = exact and f"{exact:.3g}"
        row(
            name,
            condition,
            estimate,
            interval(*found["ci95"]),
            exact,
            f"{found['boards_solved']:,}",
            took,
        )


def rarity():
    tails(("`new` dice", "score >= 2500", "", []))


def records():
    """Vanderkam's exhaustive searches found 33 and 32 such boards, in 4 and 8 orientations."""
    uniform, smaller = ["--letters", "uniform", "--time-limit"], ["--rows", 3, "--cols", 4]
    tails(
        ("3×4 uniform", "score >= 1500", 33 * 4 / 26**12, [*uniform, "55s", *smaller]),
        ("4×4 uniform", "score >= 3500", 32 * 8 / 26**16, [*uniform, "85s"]),
    )


def design():
    heading("Changes", "Boards under 30 words, before", "After", "95% interval", "Time")
    options = ["--minimize", "word_count < 30", "--changes", 4, "--dictionary", "us", "--json"]
    printed, took = timed("design", *options)
    found = json.loads(printed)
    changes = ", ".join(f"{change['from']}→{change['to']}" for change in found["changes"])
    before, after = found["before"], found["after"]
    ends = " to ".join(f"{end:.2%}" for end in after["ci95"])
    row(changes, f"{before['mean']:.2%}", f"{after['mean']:.2%}", ends, took)


PARTS = {
    "words": words,
    "all": lambda: every_word("yawl"),
    "sums": lambda: every_word(ENABLE),
    "rarity": rarity,
    "records": records,
    "design": design,
}

if __name__ == "__main__":
    print(processor())
    bogglelab(
        "rarity", "score >= 130", "--rows", 2, "--cols", 4, "--precision", "100%", "--time-limit", 1
    )
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
