"""Time and peak memory of `summary`, `compare` and `report` on a large run.

    python benchmarks/answers.py 100M

It solves that many boards twice: as a plain run, and split between the two variants of a paired
experiment. The targets are for 100 million boards, and the exit code is 1 if one is missed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import COMMAND

SECONDS_ALLOWED = {"summary": 3, "compare": 30, "report": 30}
BYTES_ALLOWED = 10**9
SUFFIXES = {"k": "e3", "M": "e6", "B": "e9"}


def make_run(folder: Path, boards: int, dice: list[str]) -> Path:
    sweep = f'sweep = {{"boards.dice" = {dice}}}' if len(dice) > 1 else ""
    config = folder.with_suffix(".toml")
    config.write_text(f"boards = {{count = {boards // len(dice)}, seed = 1}}\n{sweep}")
    subprocess.run([*COMMAND, "run", config, "--out", folder], check=True, stdout=sys.stderr)
    return folder


def measure(command: str, run: Path) -> tuple[float, int]:
    """Seconds and peak bytes of a fresh process, with its start-up."""
    start = time.perf_counter()
    process = subprocess.Popen([*COMMAND, command, run], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{command} failed.")
    return time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def count(text: str) -> int:
    return int(float(text.translate(str.maketrans(SUFFIXES))))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("boards", type=count, help="such as 100M")
    parser.add_argument("--dir", type=Path, help="keep the runs here, for the next time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        parent = options.dir or Path(scratch)
        parent.mkdir(parents=True, exist_ok=True)
        plain = make_run(parent / "plain", options.boards, ["new"])
        paired = make_run(parent / "paired", options.boards, ["new", "classic"])
        cases = [("summary", plain), ("report", plain), *((c, paired) for c in SECONDS_ALLOWED)]
        print(f"{options.boards:,} boards")
        missed = False
        for command, run in cases:
            seconds, peak = measure(command, run)
            met = seconds < SECONDS_ALLOWED[command] and peak < BYTES_ALLOWED
            verdict = f"{'within' if met else 'MISSES'} {SECONDS_ALLOWED[command]} s and 1 GB"
            print(f"{command:8} {run.name:7} {seconds:6.2f} s {peak / 1e6:6.0f} MB  {verdict}")
            missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
