"""What starting, a second worker, metrics and each further variant cost or gain.

python benchmarks/processes.py [start] [workers] [metrics] [variants]
"""

import io
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles

from measuring import COMMAND, bogglelab, heading, row, seconds

from bogglelab.config.run_config import load_run_config
from bogglelab.runner.board_supply import BoardSupply
from bogglelab.runner.plan import plan
from bogglelab.runner.rows import RowMaker, ShardWriter

BOARDS_PER_WORKER = 5_000_000
ROUNDS = 3
METRICS = {
    "dud": "word_count < 30",
    "long": "longest_length >= 9 and word_count >= 60",
    "worth": "score / word_count",
}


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
    """Boards a second in several runs at once, as they report it: without their start."""

    def run(number):
        out, count = config.with_name(f"run-{number}"), BOARDS_PER_WORKER * workers
        text = bogglelab("run", config, "--out", out, "--workers", workers, "--count", count)
        shutil.rmtree(out)
        return int(re.search(r"([\d,]+) boards/s", text)[1].replace(",", ""))

    with ThreadPoolExecutor(runs) as pool:
        return sum(pool.map(run, range(runs)))


def scaling(config):
    rounds = [(rate(config, 1, 1), rate(config, 2, 1), rate(config, 1, 2)) for _ in range(ROUNDS)]
    gains = [two / one for one, _, two in rounds]
    heading("Two workers", "Boards/s", "Against one worker", "Against two separate runs")
    row(
        "4×4 `new` dice",
        f"{round(median(two for _, _, two in rounds), -3):,.0f}",
        f"{median(gains):.2f}× ({min(gains):.2f}–{max(gains):.2f})",
        f"{median(two / apart for _, apart, two in rounds):.0%}",
    )


def metrics(config):
    """One batch with and without them in turn, since they cost less than the machine drifts."""
    settings = load_run_config({"boards": {"count": 65_536, "seed": 1}, "metrics": METRICS})
    manifest, rules = plan(settings, None, ""), settings.variants[0].rules
    [entry], output = manifest.entries, manifest.output
    supply = BoardSupply(entry.settings, None)

    def cpu_seconds(maker):
        started, out = time.process_time(), ShardWriter(io.BytesIO(), output, entry, rules, {})
        with out.rows:
            maker.write([out], supply.batch(0, entry.count))
        return time.process_time() - started

    measuring, plain = (RowMaker([rules], output, each) for each in (manifest.tallied, ()))
    ratios = [cpu_seconds(measuring) / cpu_seconds(plain) for _ in range(61)][1:]
    low, middle, high = quantiles(ratios)
    heading("Metrics", "Time from ids to Parquet, against none", "Quartiles")
    row(len(METRICS), f"{middle:.3f}×", f"{low:.3f}–{high:.3f}")


def variants(config):
    """From the difference between 200 variants and 8, with so few boards that they cost nothing."""

    def cpu_seconds(shortest, longest):
        sweep = [f'sweep."rules.min_length"={shortest}', f'sweep."rules.max_length"={longest}']
        command = [*COMMAND, "run", config, "--count", "100", "--workers", "1"]
        command += ["--out", config.with_name("variants"), "--overwrite"]
        command += [part for setting in sweep for part in ("--set", setting)]
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(command, capture_output=True, check=True)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    heading("Variants that differ only in word lengths", "CPU seconds each")
    few = min(cpu_seconds([3, 4], [8, 9, 10, 11]) for _ in range(2))
    many = cpu_seconds([*range(1, 9)], [*range(8, 33)])
    row("200 against 8", f"{(many - few) / 192:.3f}")


def main():
    parts = {"start": start_up, "workers": scaling, "metrics": metrics, "variants": variants}
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "dice.toml")
        config.write_text("boards = {count = 1_000_000, seed = 1}")
        for name in sys.argv[1:] or parts:
            parts[name](config)


if __name__ == "__main__":
    main()
