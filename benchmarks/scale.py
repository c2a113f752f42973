"""Do the rate and the memory hold as a run grows, and do many shards slow a folder down?

    python benchmarks/scale.py [--boards 50M 500M] [--keep] [--shards 10000] [--dir FOLDER]

500 million boards take 12 GB unless --keep is given. Give --boards with no sizes, or --shards 0,
to leave that half out.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from measuring import COMMAND, bogglelab, seconds

SAMPLE_SECONDS = 0.1
BOARDS_PER_SMALL_SHARD = 100


def peak_bytes(process: psutil.Process) -> int:
    """Linux keeps the true peak. Elsewhere, the highest of our samples has to do."""
    with suppress(OSError):
        for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
            if line.startswith("VmHWM:"):
                return int(line.split()[1]) * 1024
    return process.memory_info().rss


def measure_run(arguments: list[str]) -> tuple[int, float, int, int, float]:
    """Boards, seconds, the peak bytes of the parent and of a worker, and the parent's CPU time."""
    peaks, cpu = {}, 0.0
    started = time.monotonic()
    run = psutil.Popen([*COMMAND, "run", *arguments, "--json"], stdout=subprocess.PIPE)
    while run.poll() is None:
        with suppress(psutil.Error):
            cpu = sum(run.cpu_times()[:2])
            for process in [run, *run.children()]:
                peaks[process.pid] = max(peaks.get(process.pid, 0), peak_bytes(process))
        time.sleep(SAMPLE_SECONDS)
    taken = time.monotonic() - started
    if run.returncode:
        sys.exit(run.returncode)
    parent = peaks.pop(run.pid)
    boards = json.load(run.stdout)["boards_done"]
    return boards, taken, parent, max(peaks.values(), default=parent), cpu


def growth(config: Path, sizes: list[str], settings: list[str]) -> None:
    out = config.with_name("large")
    print("| Boards | Time | Boards/s | Worker's peak | Parent's peak | Parent's CPU | Disk |")
    print("|---|---|---|---|---|---|---|")
    for size in sizes:
        arguments = [str(config), "--out", str(out), "--count", size, *settings]
        boards, taken, parent, worker, cpu = measure_run(arguments)
        disk = sum(path.stat().st_size for path in out.rglob("*"))
        shutil.rmtree(out)
        print(
            f"| {boards:,} | {taken:.1f} s | {boards / taken:,.0f} | {worker / 1e6:.0f} MB "
            f"| {parent / 1e6:.0f} MB | {cpu:.1f} s | {disk / 1e9:.2f} GB |",
            flush=True,
        )


def many_shards(config: Path, shards: int) -> None:
    out = config.with_name("many")
    run = ["run", config, "--out", out, "--set", f"output.shard_size={BOARDS_PER_SMALL_SHARD}"]
    run += ["--count", shards * BOARDS_PER_SMALL_SHARD]
    seconds(bogglelab, *run[:-1], (shards - 20) * BOARDS_PER_SMALL_SHARD)
    seconds(bogglelab, *run, "--part", "0/2")
    print(f"\n| On a folder of {shards:,} shards | Time |\n|---|---|")
    for what, arguments in [
        ("`status`, ten shards short", ["status", out]),
        ("`summary`, ten shards short", ["summary", out]),
        ("`run`, which solves the ten and completes it", run),
        ("`run`, with nothing left", run),
        ("`status`, complete", ["status", out, "--require-complete"]),
    ]:
        print(f"| {what} | {seconds(bogglelab, *arguments):.1f} s |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--boards", nargs="*", default=["50M", "500M"], metavar="COUNT")
    parser.add_argument("--keep", action="store_true", help="write only scores of 1000 and more")
    parser.add_argument("--shards", type=int, default=10_000)
    parser.add_argument("--dir", help="where to write; else the system's temporary folder")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.dir) as folder:
        config = Path(folder) / "scale.toml"
        config.write_text("boards = {count = 100_000, seed = 1}")
        seconds(bogglelab, "run", config, "--out", config.with_name("warm-up"))  # compiles
        if arguments.boards:
            keep = ["--set", 'output.keep={score="1000.."}'] if arguments.keep else []
            growth(config, arguments.boards, keep)
        if arguments.shards:
            many_shards(config, arguments.shards)


if __name__ == "__main__":
    main()
