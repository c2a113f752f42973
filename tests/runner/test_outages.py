"""A network file system that stops answering, made by failing the system's calls."""

import errno
import io
import os
import shutil
from types import SimpleNamespace

import pytest

import bogglelab
from bogglelab.errors import RunError
from bogglelab.runner import dispatch
from bogglelab.runner.run_options import Part
from bogglelab.store.heartbeats import Heartbeat
from bogglelab.store.locations import storage_at
from bogglelab.store.storage import AccessError, OutageError
from tests.runner.runs import assert_same, invoke, run, state


@pytest.fixture
def disk(out, monkeypatch):
    """Set `disk.fault` to a function from a path in the run folder to an errno, or None."""
    disk = SimpleNamespace(fault=lambda path: None)

    def failing(call):
        def guarded(path, *arguments, **options):
            named = arguments[0] if call.__name__ == "replace" else path
            named = str(named).replace(os.sep, "/")
            if named.startswith(out.as_posix()) and (code := disk.fault(named)):
                raise OSError(code, os.strerror(code))
            return call(path, *arguments, **options)

        return guarded

    for module, name in [(io, "open"), (os, "stat"), (os, "listdir"), (os, "replace")]:
        monkeypatch.setattr(module, name, failing(getattr(module, name)))
    return disk


@pytest.fixture
def clock(monkeypatch):
    """The clock that a run waits by. It gains ten seconds each time that it is read."""
    clock = SimpleNamespace(now=0, sleep=lambda _: None)

    def monotonic():
        clock.now += 10
        return clock.now

    clock.monotonic = monotonic
    monkeypatch.setattr(dispatch, "time", clock)
    monkeypatch.setattr("bogglelab.parallel.time", clock)
    monkeypatch.setattr(dispatch, "_POLL_SECONDS", 0)
    return clock


def outage(clock, code, begins_at, seconds):
    ends = []

    def fault(path):
        if not ends and begins_at in path:
            ends.append(clock.now + seconds)
        return code if ends and clock.now < ends[0] else None

    return fault


@pytest.mark.parametrize(
    ("code", "begins_at"),
    [
        (errno.ENOTCONN, "_inputs"),
        (errno.ESTALE, "boards/000-00000000000100"),
        (errno.EIO, "run/words.parquet"),
    ],
)
def test_half_an_hours_outage_is_waited_out_and_logged(
    config, out, expected, disk, clock, code, begins_at
):
    disk.fault = outage(clock, code, begins_at, 1800)
    run(config, out)
    assert_same(out, expected)
    log = next(out.glob("logs/*")).read_text(encoding="utf-8")
    assert f"cannot be reached ({os.strerror(code)}). Waiting out the outage" in log
    assert "The outage is over, after 30 min" in log


def test_an_outage_with_no_end_ends_the_run_after_an_hour(config, out, expected, disk, clock):
    disk.fault = outage(clock, errno.ETIMEDOUT, "boards/000-00000000000100", 4000)
    with pytest.raises(RunError, match=r"has not answered for 1 h .* What is finished is safe"):
        run(config, out)
    clock.now += 4000
    shutil.rmtree(out / "_live")  # this process lives on, as that of a real run would not
    assert run(config, out).boards == 150
    assert_same(out, expected)


def test_the_time_limit_holds_during_an_outage(clock):
    def work():
        raise OutageError("It is away")

    with pytest.raises(dispatch.OutOfTimeError):
        dispatch.Outages(dispatch.Deadline(600), print).wait_out(work)
    assert 600 < clock.now < 700


def test_another_parts_heartbeat_that_is_stale_stops_nothing(config, out, disk):
    run(config, out, part=Part(0, 2))
    Heartbeat("other", machine="far", part="0/2").write(storage_at(out))
    disk.fault = lambda path: errno.ESTALE if path.endswith("other.json") else None
    run(config, out, part=Part(1, 2))
    assert state(out) == "complete"


@pytest.mark.parametrize(("code", "kind"), [(errno.EACCES, AccessError), (errno.EIO, OutageError)])
def test_a_shard_that_cannot_be_read_is_not_called_damaged(config, out, disk, code, kind):
    run(config, out)
    disk.fault = lambda path: code if path.endswith("200.parquet") else None
    with pytest.raises(kind):
        bogglelab.load(out)
    done = invoke("verify", out, "--repair")
    assert done.exit_code == 1
    assert os.strerror(code) in done.stderr
    assert not (out / "_damaged").exists()


def test_a_folder_whose_disk_was_unmounted_is_not_made_again(out):
    storage, heartbeat = storage_at(out), Heartbeat()
    heartbeat.write(storage)
    shutil.rmtree(out)
    with pytest.raises(FileNotFoundError):
        heartbeat.write(storage)
    assert not out.exists()
