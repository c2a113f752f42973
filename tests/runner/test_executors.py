"""Every executor gives the same rows, on a local disk and in S3."""

import logging
import os
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from functools import cache

import pytest

from bogglelab import InputError
from bogglelab.errors import RunError
from bogglelab.runner import dispatch
from bogglelab.runner.run_options import Part
from bogglelab.runner.shard import ShardTask, run_shards
from bogglelab.store.locations import storage_at
from tests.runner.runs import (
    assert_same,
    free_port,
    invoke,
    is_listening,
    kill_group,
    process,
    run,
    shards,
    started,
    state,
    wait_for,
)
from tests.support import posix_only

pytestmark = pytest.mark.slow

DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
cached_storage = cache(storage_at)  # connecting to S3 anew is too slow to catch a run under way
SILENT = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@pytest.fixture(params=["local", "s3"])
def place(request, out):
    return str(out) if request.param == "local" else request.getfixturevalue("s3").url + "/run"


def finished(place):
    return len(cached_storage(place).names("boards"))


@contextmanager
def scheduler():
    port = free_port()
    with process([*DASK, "scheduler", "--port", port, *LOOPBACK], **SILENT) as server:
        wait_for(lambda: is_listening(port))
        yield f"tcp://127.0.0.1:{port}", server


def worker(address, **options):
    command = [*DASK, "worker", address, "--nthreads", 1, "--no-nanny", *LOOPBACK]
    return process(command, **SILENT, **options)


def wait_for_workers(address, count):
    from distributed import Client

    with Client(address) as client:
        client.wait_for_workers(count, timeout=60)


def test_joblib_resumes_in_s3_after_a_kill(long_config, s3, gate, undisturbed):
    place = f"{s3.url}/run"
    with started(long_config, place, "--workers", 2) as parent:
        wait_for(lambda: finished(place) >= 2)
        kill_group(parent)
    assert state(place) == "stopped"
    run(long_config, place)
    assert_same(place, undisturbed)


def test_parts_start_together_and_one_is_requeued(long_config, place, undisturbed):
    with ExitStack() as stack:
        parts = [
            stack.enter_context(started(long_config, place, "--workers", 1, "--part", f"{n}/2"))
            for n in (0, 1, 1)
        ]
        notes = [part.communicate(timeout=200)[1] for part in parts]
    assert [part.returncode for part in parts] == [0] * 3, notes
    assert_same(place, undisturbed)


def test_a_dask_cluster_loses_a_worker_and_gains_one(long_config, place, gate, undisturbed):
    with scheduler() as (address, _), worker(address) as first, worker(address) as second:
        wait_for_workers(address, 2)
        with started(long_config, place, "--scheduler", address) as parent:
            wait_for(lambda: finished(place) >= 2)
            first.kill()
            gate.allow(5)
            wait_for(lambda: finished(place) >= 5)
            second.kill()
            gate.allow()
            with worker(address):
                _, notes = parent.communicate(timeout=200)
    assert parent.returncode == 0, notes
    assert "Traceback" not in notes
    assert_same(place, undisturbed)


def test_a_race_on_a_dask_cluster_ends_as_it_does_here(long_config, place, tmp_path):
    race = ["run", long_config, "--count", "1T", "--set", "output.shard_size=20000"]
    race += ["--until-precise", "score=1.2%"]
    with scheduler() as (address, _), worker(address):
        assert invoke(*race, "--out", place, "--scheduler", address).exit_code == 0
    assert "At 20,000 boards" in invoke(*race, "--out", tmp_path / "here", "--workers", 1).stderr
    assert_same(place, tmp_path / "here")


def test_late_dask_workers_that_cannot_do_the_work_write_nothing(
    long_config, out, gate, undisturbed, tmp_path
):
    def worker_with(name, version_module):
        package = tmp_path / name / "bogglelab"
        package.mkdir(parents=True)
        (package / "__init__.py").touch()
        (package / "version.py").write_text(version_module)
        return worker(address, env=os.environ | {"PYTHONPATH": str(package.parent)})

    def wait_for_note(parent, text):
        assert any(text in line for line in parent.stderr)

    with scheduler() as (address, _):
        with started(long_config, out, "--scheduler", address) as parent:
            wait_for_note(parent, "Waiting for workers")
            with worker_with("bare", "raise ImportError('No module named bogglelab')"):
                wait_for_note(parent, "Install bogglelab wherever Dask runs")
                assert (parent.wait(timeout=60), shards(out)) == (1, [])
        with started(long_config, out, "--scheduler", address) as parent, worker(address):
            wait_for(lambda: len(shards(out)) == 2)
            with worker_with("old", "__version__ = '0.9'"):
                wait_for_note(parent, "is left out: It has bogglelab 0.9")
                gate.allow()
                assert parent.wait(timeout=120) == 0
    assert_same(out, undisturbed)


def test_a_run_that_loses_its_dask_scheduler_says_so(long_config, out, gate, undisturbed):
    with (
        scheduler() as (address, server),
        worker(address),
        started(long_config, out, "--scheduler", address) as parent,
    ):
        wait_for(lambda: shards(out))
        server.kill()
        _, notes = parent.communicate(timeout=100)
    assert parent.returncode == 1
    assert notes.endswith(f"Error: The Dask scheduler at {address} has gone.\n")
    assert "Traceback" not in notes
    run(long_config, out)
    assert_same(out, undisturbed)


@posix_only("signals")
def test_a_run_waits_for_dask_workers_and_stops_on_ctrl_c(long_config, out):
    with (
        scheduler() as (address, _),
        started(long_config, out, "--scheduler", address) as parent,
    ):
        assert any(line.startswith("Waiting for workers") for line in parent.stderr)
        parent.send_signal(signal.SIGINT)
        assert parent.wait(timeout=60) == 130
        assert parent.stderr.read().endswith("run the same command again.\n")
    assert state(out) == "stopped"


def test_dask_workers_that_cannot_see_the_folder_are_refused(config, out, monkeypatch):
    # This name means another folder in each process, as a local disk does on each machine.
    if not os.path.isdir("/proc/self/cwd"):  # noqa: PTH112
        pytest.skip("needs /proc")
    out.mkdir()
    with scheduler() as (address, _), worker(address, cwd=out):
        wait_for_workers(address, 1)
        monkeypatch.chdir(out.parent)
        with pytest.raises(InputError, match=r"Dask worker tcp://.* cannot see the run"):
            run(config, "/proc/self/cwd/rows", scheduler=address, workers=None)
    assert list(out.iterdir()) == []
    assert not (out.parent / "rows" / "manifest.json").exists()


def test_a_task_whose_run_has_ended_writes_nothing(config, out):
    manifest = run(config, out, part=Part(0, 3)).folder.manifest
    *_, last = manifest.shards()
    with pytest.raises(RunError, match="cannot see the run"):
        run_shards(ShardTask(str(out), "ended", manifest.output, (), manifest.entries, *last[1:]))
    assert len(shards(out)) == 1


def test_a_scheduler_that_does_not_answer_is_bad_input(config, out, monkeypatch):
    monkeypatch.setattr("bogglelab.runner.dask_executor._CONNECT_SECONDS", 0.2)
    with pytest.raises(InputError, match="no Dask scheduler answers"):
        run(config, out, scheduler=f"tcp://127.0.0.1:{free_port()}", workers=None)
    assert not out.exists()


def test_a_missing_extra_gives_the_command_that_installs_it(config, out, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.setitem(sys.modules, "s3fs", None)
    with pytest.raises(InputError, match=r'pip install "dask\[distributed\]"'):
        run(config, out, scheduler="tcp://127.0.0.1:1", workers=None)
    with pytest.raises(InputError, match="pip install s3fs"):
        run(config, "s3://bucket/run")


def test_a_shard_that_outlasts_the_time_limit_is_abandoned(config, out, gate, monkeypatch):
    monkeypatch.setattr(dispatch, "GRACE_SECONDS", 0)
    gate.allow(0)
    assert run(config, out, time_limit=1e-9).is_out_of_time
    assert [*shards(out), *out.glob("_tmp/*")] == []


def test_a_passing_storage_fault_is_retried(config, out, tmp_path, monkeypatch, caplog):
    faults = [OSError("a draft has gone")] * 2

    def flaky(*arguments):
        if faults:
            raise faults.pop()
        run_shards(*arguments)

    run(config, tmp_path / "expected")
    monkeypatch.setattr("bogglelab.runner.shard.run_shards", flaky)
    with caplog.at_level(logging.INFO):
        run(config, out)
    assert "done again, after this: a draft has gone" in caplog.text
    assert_same(out, tmp_path / "expected")
