"""Making, watching and comparing runs."""

import json
import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import fsspec
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from bogglelab.cli.app import build_app
from bogglelab.config.run_config import load_run_config
from bogglelab.runner.job import Job
from bogglelab.runner.run_options import RunOptions
from bogglelab.store.folder import RunFolder
from bogglelab.store.status import Status
from tests.support import COMMAND

WORDS = (  # noqa: SIM905 (one word a line would fill a screen)
    "A AN AT TO TEN NET TOE TEA EAT ATE SEA SET SIT TIE TON NOT ONE HOT THE HEN RAT ART OAT ION "
    "TENS NEST NOTE TONE TOES SEAT EAST HEAT THEN SITE RATE TEAR QUIT STONE NOTES TONES ONSET "
    "QUITE QUOTE HONEST SENATE STATION"
).split()


def run(config, out, overrides=None, **options):
    """One start of a run, in this process unless `workers` says otherwise."""
    settings = load_run_config(config, {"output.dir": str(out), **(overrides or {})})
    return Job(settings, RunOptions(**{"workers": 1, "progress": False, **options})).run()


def invoke(*arguments):
    """A command, in this process."""
    return CliRunner().invoke(build_app(), [*map(str, arguments)])


def table(path):
    """A Parquet file or a folder of them, read with no help from the product."""
    fs, root = fsspec.url_to_fs(str(path), skip_instance_cache=True, use_listings_cache=False)
    files = sorted(fs.find(root))
    return pa.concat_tables(pq.read_table(pa.BufferReader(fs.cat_file(file))) for file in files)


def assert_same(folder, expected, rows="boards"):
    assert state(folder) == "complete"
    assert table(f"{folder}/{rows}").equals(table(f"{expected}/{rows}"))
    assert table(f"{folder}/words.parquet").equals(table(f"{expected}/words.parquet"))
    ours, theirs = RunFolder.open(folder), RunFolder.open(expected)
    for a, b in zip(map(ours.tally, ours.entries), map(theirs.tally, theirs.entries), strict=True):
        assert (a.sums, a.best) == (b.sums, b.best)
        assert {"score", "word_count", "longest_length"} <= a.histograms.keys()
        assert a.histograms == {name: b.histograms[name] for name in a.histograms}


def state(folder):
    return Status.of(RunFolder.open(folder)).state


def shards(folder):
    return sorted((folder / "boards").glob("*"))


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text())


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            pytest.fail(f"still waiting after {seconds} s")
        time.sleep(0.005)


@contextmanager
def process(command, **options):
    """In a process group of its own, all of which is killed at the end."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(
        [*map(str, command)], start_new_session=True, **(streams | options)
    ) as child:
        try:
            yield child
        finally:
            kill_group(child)


def kill_group(child):
    if os.name == "posix":
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
    elif child.poll() is None:
        for member in [*psutil.Process(child.pid).children(recursive=True), child]:
            with suppress(psutil.NoSuchProcess):
                member.kill()


def started(config, out, *arguments, **options):
    return process([*COMMAND, "run", config, "--out", out, *arguments], **options)


def workers_of(parent):
    workers = []
    for child in psutil.Process(parent.pid).children(recursive=True):
        with suppress(psutil.Error):
            command = " ".join(child.cmdline())
            if "popen_loky" in command:
                workers.append(child)
    return workers


def is_gone(worker):
    try:
        return worker.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as caller:
        return caller.connect_ex(("127.0.0.1", port)) == 0
