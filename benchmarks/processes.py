"""How long commands take to start, and how much a second worker adds.

python benchmarks/processes.py
"""

import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from measuring import COMMAND, bogglelab, heading, row, seconds

SHORT_RUN, LONG_RUN = 1_000_000, 11_000_000  # boards for each worker
ROUNDS = 3


def until_first_shard(config, workers):
    """With shards of 1,000 boards, the first appears a moment after solving starts."""
    out = config.with_name("start")
    options = ["--out", out, "--workers", str(workers), "--set", "output.shard_size=1000"]
    started = time.perf_counter()
    with subprocess.Popen([*COMMAND, "run", config, *options], stderr=subprocess.DEVNULL) as run:
        while run.poll() is None and not any(out.glob("boards/*")):
            time.sleep(0.005)
        waited = time.perf_counter() - started
        run.terminate()
    shutil.rmtree(out)
    return waited


def start_up(config):
    heading("Start-up", "Seconds")
    cold = {"BOGGLELAB_CACHE_DIR": str(config.with_name("cache"))}
    first_run = ["run", config, "--count", 100_000, "--out"]
    first = seconds(bogglelab, *first_run, config.with_name("cold"), **cold)
    second = seconds(bogglelab, *first_run, config.with_name("warm"), **cold)
    row("compiling, in a first `run`", f"{first - second:.1f}")
    for what, measure in [
        ("`--help`", lambda: seconds(bogglelab, "--help")),
        ("`solve`", lambda: seconds(bogglelab, "solve", "CATS/QuIEN/ROLP/MUGE")),
        ("`run` with one worker, to its first shard", lambda: until_first_shard(config, 1)),
        ("`run` with two workers, to its first shard", lambda: until_first_shard(config, 2)),
    ]:
        row(what, f"{median(measure() for _ in range(7)):.2f}")


def rate(config, runs, workers):
    """Of several runs at once, from the difference between long and short ones."""

    def run(number, count):
        out = config.with_name(f"run-{number}")
        bogglelab("run", config, "--out", out, "--workers", workers, "--count", count * workers)

    def together(count):
        with ThreadPoolExecutor(runs) as pool:
            taken = seconds(lambda: list(pool.map(run, range(runs), [count] * runs)))
        for number in range(runs):
            shutil.rmtree(config.with_name(f"run-{number}"))
        return taken

    return runs * workers * (LONG_RUN - SHORT_RUN) / (together(LONG_RUN) - together(SHORT_RUN))


def scaling(config):
    rounds = [(rate(config, 1, 1), rate(config, 2, 1), rate(config, 1, 2)) for _ in range(ROUNDS)]
    heading("Two workers", "Boards/s", "Against one worker", "Against two separate runs")
    row(
        "4×4 `new` dice",
        f"{round(median(two for _, _, two in rounds), -3):,.0f}",
        f"{median(two / one for one, _, two in rounds):.2f}×",
        f"{median(two / apart for _, apart, two in rounds):.0%}",
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "dice.toml")
        config.write_text("boards = {count = 1_000_000, seed = 1}")
        start_up(config)
        scaling(config)


if __name__ == "__main__":
    main()
