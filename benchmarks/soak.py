"""Kill one run again and again at random moments, and compare it with an undisturbed run.

    python benchmarks/soak.py [--kills 100] [--seed 1]

A kill is SIGKILL to everything, to the parent or to one worker. A run that completes between two
kills is extended, so some kills land while the plan grows or the word table is written.
"""

import argparse
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
import pyarrow.parquet as pq
from measuring import COMMAND

CONFIG = """
boards = {seed = 1}
rules = {dictionary = "us"}
output = {shard_size = 50_000}
sweep = {"boards.dice" = ["new", "classic"], "rules.min_length" = [3, 4]}
"""
STEP = 500_000  # boards per variant that each extension adds
WORKERS_GONE_SECONDS = 5


def start(config: Path, out: Path, count: int, *more: str) -> subprocess.Popen:
    command = [*COMMAND, "run", config, "--out", out, "--count", str(count), "--workers", "2"]
    return subprocess.Popen(
        [*command, *more],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def finish(run: subprocess.Popen) -> None:
    _, notes = run.communicate()
    if run.returncode:
        sys.exit(f"A run failed with code {run.returncode}:\n{notes}")


def is_running(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def workers_of(run: subprocess.Popen) -> list[psutil.Process]:
    workers = []
    for child in psutil.Process(run.pid).children():
        with suppress(psutil.Error):
            workers += [child] if "LokyProcess" in " ".join(child.cmdline()) else []
    return workers


def kill(run: subprocess.Popen, victim: str) -> tuple[str, float]:
    """Returns who died, and for how long workers outlived their parent."""
    workers = workers_of(run)
    if victim == "a worker" and workers:
        with suppress(psutil.NoSuchProcess):
            workers[0].kill()
        return victim, 0
    victim = "the parent" if victim == "the parent" else "everything"
    (os.kill if victim == "the parent" else os.killpg)(run.pid, signal.SIGKILL)
    killed = time.monotonic()
    while any(map(is_running, workers)):
        if time.monotonic() - killed > WORKERS_GONE_SECONDS:
            os.killpg(run.pid, signal.SIGKILL)
            sys.exit("Workers outlived their parent.")
        time.sleep(0.01)
    lingered = time.monotonic() - killed
    run.communicate()
    return victim, lingered


def require_whole_files(out: Path, seen: set[Path]) -> None:
    for path in set(out.glob("boards/*")) - seen:
        _, first, end = path.stem.split("-")
        if len(pq.read_table(path)) != int(end) - int(first):
            sys.exit(f"{path} is partial.")
        seen.add(path)


def differences(out: Path, expected: Path) -> list[str]:
    ours, theirs = (
        {path.relative_to(folder) for path in [*folder.glob("boards/*"), folder / "words.parquet"]}
        for folder in (out, expected)
    )
    unequal = {n for n in ours & theirs if pq.read_table(out / n) != pq.read_table(expected / n)}
    return sorted(map(str, (ours ^ theirs) | unequal))


def soak(folder: Path, kills: int, chance: random.Random) -> None:
    config, out, expected = folder / "soak.toml", folder / "disturbed", folder / "undisturbed"
    config.write_text(CONFIG)
    finish(start(config, expected, 100_000))  # compiles
    started = time.monotonic()
    finish(start(config, expected, STEP))
    span = time.monotonic() - started  # kills fall anywhere in the life of a whole start

    victims, seen, longest = Counter(), set(), 0.0
    count, run = STEP, None
    while victims.total() < kills:
        run = run or start(config, out, count)
        with suppress(subprocess.TimeoutExpired):
            run.wait(chance.uniform(0, span))
        if run.poll() is not None:
            finish(run)
            count, run = count + STEP, None
            span *= 0.95  # or a machine that has become quicker would outrun every kill
            continue
        victim, lingered = kill(run, chance.choice(["everything", "the parent", "a worker"]))
        victims[victim] += 1
        span *= 1.02
        longest = max(longest, lingered)
        run = run if victim == "a worker" else None
        require_whole_files(out, seen)
    finish(run or start(config, out, count))
    finish(start(config, expected, count, "--overwrite"))

    print(f"{kills} kills:", ", ".join(f"{n} of {victim}" for victim, n in victims.items()))
    print(f"Workers outlived their parent by at most {longest:.2f} s.")
    if unequal := differences(out, expected):
        sys.exit(f"These differ from the undisturbed run's: {', '.join(unequal)}")
    print(f"All {4 * count:,} rows and the word table equal an undisturbed run's.", flush=True)
    subprocess.run([*COMMAND, "verify", out], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1, help="of the moments and the victims")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        soak(Path(folder), arguments.kills, random.Random(arguments.seed))


if __name__ == "__main__":
    main()
