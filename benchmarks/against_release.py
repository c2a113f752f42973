"""How this checkout compares with the last release, in speed, start-up and memory.

    python benchmarks/against_release.py RELEASE_PYTHON [--rounds 3] [--only TEXT]

RELEASE_PYTHON is the interpreter of an environment that has the release:

    git worktree add ../release 8802058 && make -C ../release .venv/.installed
    python benchmarks/against_release.py ../release/.venv/bin/python

Each round times both sides in turn, so that a busy spell slows both. Their rows must be equal.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from statistics import median

import psutil
import pyarrow.parquet as pq
from measuring import environment_of, heading, one_core, processor, row, seconds

MAIN_CONFIG = Path(__file__).parents[1] / "configs/dice.toml"
RUZZLE = """bonuses = {DL = 2, TL = 1, DW = 1, TW = 1}
[rules]
letter_values = "ruzzle"
scoring = "ruzzle"
min_length = 2"""
SWEEP = '\n[sweep]\nrules.min_length = [3, 4, 5]\nrules.scoring = ["standard", "length"]'

# A long run less a short one leaves out start-up, which a night's run does not feel either.
JOB = """
import sys, time, tomllib, bogglelab
text, count, out = sys.argv[1:]
def timed(boards):
    config = tomllib.loads(f"[boards]\\nseed = 1\\ncount = {boards}\\n{text}")
    config["output"] = {"shard_size": 2_500_000}
    started = time.perf_counter()
    bogglelab.run(config, out=f"{out}/{boards}", workers=1, progress=False)
    return time.perf_counter() - started
from bogglelab.runner import shard
shard._WORK_TO_SEARCH = 0  # as a night's run would, once. The release has no such search.
timed(60_000)  # compiles
short = timed(65_536)
print(timed(65_536 + int(count)) - short)
"""
# The peak is Linux's VmHWM, since getrusage would give this script's own if that were higher.
FRAME = """
import json, re, time, bogglelab
bogglelab.score_boards(bogglelab.roll(70_000, seed=2))
started = time.perf_counter()
frame = bogglelab.score_boards(bogglelab.roll(5_000_000, seed=1))
seconds = time.perf_counter() - started
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
size = int(frame.memory_usage(deep=True).sum())
print(json.dumps([seconds, peak * 1024, size, int(frame.score.sum())]))
"""


def python(interpreter, *arguments, **variables):
    environment = environment_of(interpreter) | variables
    command = [interpreter, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def rows_of(folder, run=""):
    rows = pq.read_table(folder / run / "boards")
    shutil.rmtree(folder)
    return rows


def job(text, count, interpreter, folder, **variables):
    took = float(python(interpreter, "-c", JOB, text, count, folder, **variables))
    return took, rows_of(folder, str(65_536 + count)), ""


def frame(interpreter, _):
    took, peak, size, total = json.loads(python(interpreter, "-c", FRAME))
    return took, total, f", {peak / 1e6:,.0f} MB for a frame of {size / 1e6:,.0f}"


def peak_memory(interpreter, *arguments, **variables):
    """Run Python, and return the most memory that it and its workers held together."""
    command = [interpreter, *map(str, arguments)]
    environment, peak = environment_of(interpreter) | variables, 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen(command, env=environment, **quiet) as parent:
        while parent.poll() is None:
            with suppress(psutil.Error):  # a worker has just ended
                family = [parent, *parent.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in family))
            time.sleep(0.02)
    if parent.returncode:
        sys.exit(f"{command} failed.")
    return peak


def main_job(interpreter, folder, *options, **variables):
    """What `make run` does once it has installed, on every core."""
    arguments = "-m", "bogglelab", "run", MAIN_CONFIG, "--out", folder, *options
    started = time.perf_counter()
    peak = peak_memory(interpreter, *arguments, **variables)
    return time.perf_counter() - started, rows_of(folder), f", {peak / 1e6:,.0f} MB"


def first_job(interpreter, folder):
    with tempfile.TemporaryDirectory() as cache:
        return main_job(interpreter, folder, BOGGLELAB_CACHE_DIR=cache)


def long_job(interpreter, folder):
    return main_job(interpreter, folder, "--count", "10M")


def start_up(arguments, interpreter, folder):
    """The quickest of five starts of a command that has next to nothing to do."""
    python(interpreter, "-m", "bogglelab", "run", MAIN_CONFIG, "--out", folder, "--count", 1000)
    command = ["-m", "bogglelab", *(folder if part == "RUN" else part for part in arguments)]
    took = min(seconds(python, interpreter, *command) for _ in range(5))
    return took, rows_of(folder), ""


ON_ONE_CORE = {
    "4×4 `new` dice": partial(job, 'dice = "new"', 5_000_000),
    "4×4 uniform letters": partial(job, 'letters = "uniform"', 7_500_000),
    "5×5 `master` dice": partial(job, 'dice = "master"', 1_000_000),
    "Ruzzle": partial(job, RUZZLE, 2_500_000),
    "A sweep of three `min_length`s and two `scoring`s": partial(job, SWEEP, 1_000_000),
    "`roll` and `score_boards`, 5 million boards": frame,
}
ON_EVERY_CORE = {
    "`make run`": main_job,
    "`make run`, with nothing compiled yet": first_job,
    "The same config with 10 million boards": long_job,
    "Start-up of `--help`": partial(start_up, ["--help"]),
    "Start-up of `solve`": partial(start_up, ["solve", "CATS/QuIEN/ROLP/MUGE"]),
    "Start-up of `status`": partial(start_up, ["status", "RUN"]),
    "Start-up of `summary`": partial(start_up, ["summary", "RUN"]),
}
WORK = ON_ONE_CORE | ON_EVERY_CORE


def compare(name, release, folder, rounds):
    before, after = [], []
    for _ in range(rounds):
        with one_core() if name in ON_ONE_CORE else nullcontext():
            old, expected, old_note = WORK[name](release, folder)
            new, found, new_note = WORK[name](sys.executable, folder)
        if found != expected:
            sys.exit(f"{name}: the rows differ from the release's.")
        before.append(old)
        after.append(new)
    gains = sorted(old / new for old, new in zip(before, after, strict=True))
    gain = f"**{median(gains):.2f}×** ({gains[0]:.2f}–{gains[-1]:.2f})"
    row(name, f"{median(before):.2f} s{old_note}", f"{median(after):.2f} s{new_note}", gain)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("release")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", default="", help="Only the work whose name has this text.")
    arguments = parser.parse_args()
    print(f"{processor()}. Medians of {arguments.rounds} rounds.")
    heading("Work", "Release", "This checkout", "Speed")
    with tempfile.TemporaryDirectory() as folder:
        for name in (name for name in WORK if arguments.only in name):
            compare(name, arguments.release, Path(folder, "run"), arguments.rounds)


if __name__ == "__main__":
    main()
