"""Each fault hits real processes. The same command must then give an undisturbed run's rows."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pyarrow.parquet as pq
import pytest

from tests.runner.runs import (
    assert_same,
    is_gone,
    process,
    run,
    shards,
    started,
    state,
    wait_for,
    workers_of,
)
from tests.support import COMMAND, bogglelab

pty = pytest.importorskip("pty", reason="needs POSIX signals and terminals")
resource = pytest.importorskip("resource")

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("gate")]

TWO = ("--workers", 2)


@pytest.fixture
def resume(long_config, out, undisturbed):
    def resume():
        assert {len(pq.read_table(path)) for path in shards(out)} <= {1_000}
        run(long_config, out)
        assert_same(out, undisturbed)
        assert [*out.glob("_tmp/*"), *out.glob("_live/*")] == []

    return resume


def under_way(out, count=2):
    wait_for(lambda: len(shards(out)) >= count)


def test_after_kill_9_no_worker_stays_and_the_run_resumes(long_config, out, resume):
    with started(long_config, out, *TWO) as parent:
        under_way(out)
        workers = workers_of(parent)
        assert len(workers) == 2
        os.killpg(parent.pid, signal.SIGKILL)
        wait_for(lambda: all(map(is_gone, workers)), seconds=30)
        assert state(out) == "stopped"
        resume()


def test_a_killed_workers_shard_is_retried_and_the_run_goes_on(long_config, out, gate, undisturbed):
    with started(long_config, out, *TWO) as parent:
        for count in (2, 12):
            gate.allow(count)
            under_way(out, count)
            workers_of(parent)[0].kill()
        gate.allow()
        _, notes = parent.communicate(timeout=120)
    assert parent.returncode == 0, notes
    assert "A worker died" in notes
    assert "Traceback" not in notes
    assert_same(out, undisturbed)
    assert list(out.glob("_tmp/*")) == []


def test_workers_that_keep_dying_end_the_run_with_one_message(long_config, out, resume):
    def has_ended():
        with suppress(psutil.Error):
            for worker in workers_of(parent):
                worker.kill()
        return parent.poll() is not None

    with started(long_config, out, *TWO) as parent:
        wait_for(has_ended)
        notes = parent.stderr.read()
    assert parent.returncode == 1
    assert "Error: Workers died 5 times" in notes
    assert "Traceback" not in notes
    resume()


@pytest.mark.parametrize(
    ("number", "send", "workers"),
    [
        (signal.SIGINT, os.killpg, 2),  # as a terminal sends Ctrl-C
        (signal.SIGINT, os.killpg, 1),
        (signal.SIGTERM, os.kill, 2),
        (signal.SIGTERM, os.killpg, 2),  # as Slurm ends a job
    ],
)
def test_a_signal_stops_the_run_and_says_how_to_resume(
    long_config, out, resume, number, send, workers
):
    with started(long_config, out, "--workers", workers) as parent:
        under_way(out)
        children = workers_of(parent)
        send(parent.pid, number)
        _, notes = parent.communicate(timeout=60)
        assert all(map(is_gone, children))
    assert parent.returncode == 128 + number
    assert notes.endswith("To resume, run the same command again.\n")
    assert "Traceback" not in notes
    assert "Interrupted" in next(out.glob("logs/*")).read_text()
    assert state(out) == "stopped"
    resume()


@pytest.mark.parametrize(("delay", "presses"), [(0, 2), (0.25, 1)])
def test_ctrl_c_while_workers_start_leaves_no_traceback(long_config, out, delay, presses):
    with started(long_config, out, *TWO) as parent:
        wait_for(lambda: workers_of(parent))
        time.sleep(delay)
        for _ in range(presses):
            os.killpg(parent.pid, signal.SIGINT)
            time.sleep(0.02)
        _, notes = parent.communicate(timeout=60)
    assert parent.returncode == 130
    assert "Traceback" not in notes


@pytest.mark.parametrize("workers", [1, 2])
def test_a_full_disk_gives_one_message(long_config, out, resume, workers):
    def limit_files():  # to more than the manifest needs, and less than a shard
        resource.setrlimit(resource.RLIMIT_FSIZE, (15_000, 15_000))

    done = bogglelab("run", long_config, "--out", out, "--workers", workers, preexec_fn=limit_files)
    assert done.returncode == 1
    [message] = [line for line in done.stderr.splitlines() if "Error" in line]
    assert message.startswith(f"Error: There is no room left for {out}")
    assert list(out.glob("_tmp/*")) == []
    resume()


def test_a_run_outlives_the_readers_of_its_output(long_config, out, gate, undisturbed):
    with started(long_config, out, *TWO) as parent:
        parent.stdout.close()
        parent.stderr.close()
        gate.allow()
        assert parent.wait(timeout=120) == 128 + signal.SIGPIPE
    assert_same(out, undisturbed)


@pytest.mark.parametrize("hangup", ["SIG_DFL", "SIG_IGN"])
def test_a_terminal_shows_a_bar_and_closing_it_damages_nothing(
    long_config, out, gate, resume, hangup
):
    on_terminal = (
        f"import os, signal, sys; signal.signal(signal.SIGHUP, signal.{hangup});"
        "os.login_tty(os.dup(2)); os.execv(sys.argv[1], sys.argv[1:])"
    )
    command = [sys.executable, "-c", on_terminal, *COMMAND, "run", long_config, "--out", out, *TWO]
    ours, theirs = pty.openpty()
    with process(command, stderr=theirs, env=os.environ | {"TERM": "xterm"}) as parent:
        os.close(theirs)
        seen = b""
        while b" left" not in seen:
            seen += os.read(ours, 4096)
        os.close(ours)
        if hangup == "SIG_IGN":
            gate.allow()
        parent.wait(timeout=120)
    assert "━" in seen.decode(errors="replace")
    # A run that goes on fails only at the very end, to print its figures.
    ending = ("complete", 1) if hangup == "SIG_IGN" else ("stopped", 128 + signal.SIGHUP)
    assert (state(out), parent.returncode) == ending
    resume()


def test_a_live_run_refuses_a_second_and_reports_its_pace(long_config, out, gate, undisturbed):
    with started(long_config, out, *TWO) as parent:
        under_way(out)
        second = bogglelab("run", long_config, "--out", out)
        overwriting = bogglelab("run", long_config, "--out", out, "--overwrite")
        wait_for(lambda: json.loads(next(out.glob("_live/*")).read_text())["boards_per_second"])
        status = json.loads(bogglelab("status", out, "--json").stdout)
        gate.allow()
        _, notes = parent.communicate(timeout=120)
    assert (parent.returncode, second.returncode, overwriting.returncode) == (0, 2, 2)
    assert f"in use by process {parent.pid}" in second.stderr
    assert "a live run cannot be overwritten" in overwriting.stderr
    assert status["state"] == "running"
    assert status["seconds_left"] > 0
    assert " of 20,000 boards (" in notes
    assert "\r" not in notes
    assert_same(out, undisturbed)


def test_two_runs_that_start_together_never_corrupt(long_config, out, gate, undisturbed):
    gate.allow()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with (
        started(long_config, out, "--workers", 1, **quiet) as a,
        started(long_config, out, "--workers", 1, **quiet) as b,
    ):
        assert sorted([a.wait(timeout=120), b.wait(timeout=120)]) in ([0, 0], [0, 2])
    assert_same(out, undisturbed)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_time_limit_stops_with_code_3(long_config, out, resume, workers):
    limit = ("--time-limit", "0.01s", "--workers", workers)
    done = bogglelab("run", long_config, "--out", out, "--json", *limit)
    assert done.returncode == 3
    assert "Stopped at the time limit" in done.stderr
    assert json.loads(done.stdout) == {
        "state": "stopped",
        "boards_done": 1_000 * len(shards(out)),
        "boards_total": 20_000,
    }
    resume()
