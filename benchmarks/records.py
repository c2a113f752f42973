"""How soon `search` makes a year of puzzles, and reaches the known records, on every core.

    python benchmarks/records.py [ENABLE2K_FILE]

Without the ENABLE2K word list, only the record for yawl is tried. The records for ENABLE2K were
proved by Dan Vanderkam.
"""

import subprocess
import sys
import time
from pathlib import Path

from measuring import COMMAND, bogglelab, heading, row

SEEDS = range(1, 6)
# Rows, columns, the record, and the seconds allowed.
ENABLE2K_RECORDS = [(3, 3, 545, 5), (3, 4, 1651, 10), (4, 4, 3625, 15)]
YAWL_RECORD = (4, 4, 4540, 30)
FEED = Path(__file__).parents[1] / "configs" / "clean-feed.toml"
PUZZLES = (
    "60 <= word_count <= 120 and longest_length >= 8 and cells_used == 16 "
    "and common_count >= 30 and rude_count == 0"
)


def year_of_puzzles():
    heading("365 clean puzzles as", "Found", "Seconds, with start-up")
    request = "search", "--config", FEED, "--rollable", "--keep", PUZZLES
    bogglelab(*request, "--top", 2, "--json")  # compiles
    for form, other_lines in ("--csv", 1), ("--json", 2):
        started = time.perf_counter()
        lines = bogglelab(*request, "--top", 365, form).splitlines()
        row(form, len(lines) - other_lines, f"{time.perf_counter() - started:.1f}")


def seconds_to_reach(record, allowed, options):
    """Time a whole search that stops at the record. None if that is too late."""
    goal = ["--keep", f"score >= {record}", "--top", "1", "--time-limit", str(allowed)]
    started = time.perf_counter()
    search = subprocess.run([*COMMAND, "search", *map(str, options), *goal], capture_output=True)
    taken = time.perf_counter() - started
    return taken if search.returncode == 0 and taken <= allowed else None


def main():
    cases = [(path, "ENABLE2K", *case) for path in sys.argv[1:2] for case in ENABLE2K_RECORDS]
    year_of_puzzles()
    bogglelab("search", "--steps", 2)  # compiles
    heading("Shape", "Words", "Record", "Allowed", "Seconds, seeds 1 to 5", "In time")
    for words, name, rows, cols, record, allowed in [*cases, ("yawl", "yawl", *YAWL_RECORD)]:
        options = ["--dictionary", words, "--rows", rows, "--cols", cols]
        taken = [seconds_to_reach(record, allowed, [*options, "--seed", seed]) for seed in SEEDS]
        shown = ", ".join("missed" if each is None else f"{each:.1f}" for each in taken)
        in_time = sum(each is not None for each in taken)
        row(f"{rows}×{cols}", name, record, f"{allowed} s", shown, f"{in_time} of {len(taken)}")


if __name__ == "__main__":
    main()
