"""What the benchmarks share."""

import os
import platform
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

COMMAND = [sys.executable, "-m", "bogglelab"]


def seconds(function, *arguments, **keywords):
    started = time.perf_counter()
    function(*arguments, **keywords)
    return time.perf_counter() - started


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of the largest process


def cost_of(*command):
    """Run a fresh process, and return what it cost, with its start-up."""
    start, words = time.perf_counter(), list(map(str, command))
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{words} failed.")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)


def bogglelab(*arguments, **environment):
    """Run the command, and return what it printed."""
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def config_of(**keywords):
    """Resolve settings as a public function would."""
    from bogglelab.config.settings import Settings
    from bogglelab.store.open_settings import open_settings

    return open_settings(Settings.from_keywords(None, None, keywords), "benchmark")


def environment_of(python):
    """The variables for an interpreter. A release's must not find this checkout on its path."""
    return {k: v for k, v in os.environ.items() if k != "PYTHONPATH" or python == sys.executable}


@contextmanager
def one_core():
    """Keep this process and its children on one core, where the system can."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def heading(*columns):
    print()
    row(*columns)
    print("|" + "---|" * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def processor():
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    return f"{names[0] if names else platform.processor()}, {os.cpu_count()} cores"
