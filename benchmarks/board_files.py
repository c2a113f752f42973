"""What does it cost to take a run's boards from a file, in each way of writing them?

Each run is a fresh process on one core. The aim is at most twice the time of as many rolled boards,
plus a second.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import pandas as pd
from measuring import bogglelab, heading, one_core, processor, row, seconds

from bogglelab.game.alphabet import Alphabet
from bogglelab.readers.board_items import parse_boards

FILES = {
    "stored.parquet": lambda boards: boards,
    "stored.csv": lambda boards: boards,
    "lower-case with qu.csv": lambda boards: boards.str.lower().str.replace("/", ""),
    "spaced tiles.csv": lambda boards: boards.str.replace(r"/?([A-Z])", r" \1", regex=True),
    "JSON rows.csv": lambda boards: boards.str.split("/").map(json.dumps),
    "lists of rows.parquet": lambda boards: boards.str.split("/"),
}


def timed_run(folder: Path, name: str, boards: str) -> float:
    (config := folder / "config.toml").write_text(f"[boards]\n{boards}\n")
    return seconds(bogglelab, "run", config, "--out", folder / f"{name} run", "--workers", 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--boards", type=int, default=1_000_000)
    count = parser.parse_args().boards
    print(processor())
    with tempfile.TemporaryDirectory() as name, one_core():
        folder = Path(name)
        timed_run(folder, "compiling", "count = 100_000\nseed = 1")
        rolled = timed_run(folder, "rolled", f"count = {count}\nseed = 1")
        boards = pd.read_parquet(folder / "rolled run" / "boards", columns=["board"])["board"]
        heading(f"{count:,} boards", "Seconds", "Against rolled")
        row("rolled", f"{rolled:.1f}", "1")
        times = []
        for file, write in FILES.items():
            log = pd.DataFrame({"id": boards.index, "board": write(boards), "player": "Ann"})
            save = log.to_csv if file.endswith(".csv") else log.to_parquet
            save(folder / file, index=False)
            times.append(timed_run(folder, file, f'file = "{file}"\ncarry = ["id"]'))
            row(file, f"{times[-1]:.1f}", f"{times[-1] / rolled:.2f}")
        parsing = seconds(lambda: sum(map(len, parse_boards(boards, Alphabet()))))
        print(f"\nParsing a Series of them in memory takes {parsing:.2f} s.")
    return int(max(times) > 2 * rolled + 1)


if __name__ == "__main__":
    sys.exit(main())
