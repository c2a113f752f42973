import os
import subprocess
import sys
import time

import psutil
import pytest

from bogglelab.store.heartbeats import Heartbeat, beating, clear_leftovers, live_heartbeats
from bogglelab.store.locations import storage_at
from tests.runner.runs import is_gone, process, wait_for
from tests.support import posix_only

HOUR_AGO = time.time() - 3600


def test_a_local_process_is_live_until_the_moment_that_it_dies():
    with process([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as child:
        heartbeat = Heartbeat(pid=child.pid)
        assert heartbeat.is_live
        watched = psutil.Process(child.pid)
        child.kill()
        wait_for(lambda: is_gone(watched))
        assert not heartbeat.is_live
    assert not heartbeat.is_live


@posix_only("to see that a process is suspended, which Wine cannot")
def test_a_silent_process_is_live_only_if_it_is_suspended(monkeypatch):
    monkeypatch.setattr("bogglelab.store.heartbeats._SILENCE_SECONDS", 0)
    with process([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as child:
        heartbeat = Heartbeat(pid=child.pid)
        assert not heartbeat.is_live
        psutil.Process(child.pid).suspend()
        wait_for(lambda: heartbeat.is_live, seconds=10)
        heartbeat.updated = HOUR_AGO  # before it was born, so another process had its number
        assert not heartbeat.is_live


def test_a_process_on_another_machine_is_live_while_it_beats():
    assert Heartbeat(machine="far", pid=-1).is_live
    assert not Heartbeat(machine="far", updated=HOUR_AGO).is_live


def test_only_the_drafts_of_the_dead_are_cleared(tmp_path):
    storage = storage_at(tmp_path)
    live, dead, starting, forgotten = (digit * 12 for digit in "1234")
    drafts = {owner: f"{owner}.{'0' * 32}" for owner in (live, dead, starting, forgotten)}
    with process([sys.executable, "-c", ""]) as ended:
        ended.wait()
    Heartbeat(live).write(storage)
    Heartbeat(dead, pid=ended.pid).write(storage)
    storage.write("_live/garbled.json", b"[")
    for draft in drafts.values():
        (tmp_path / "_tmp" / draft).touch()
    os.utime(tmp_path / "_tmp" / drafts[forgotten], (HOUR_AGO, HOUR_AGO))
    clear_leftovers(storage)
    assert storage.names("_tmp") == [drafts[live], drafts[starting]]
    assert [heartbeat.owner for heartbeat in live_heartbeats(storage)] == [live]
    assert not storage.exists(f"_live/{dead}.json")


def test_a_heartbeat_ends_with_its_work_however_that_ends(tmp_path):
    storage = storage_at(tmp_path)
    with pytest.raises(KeyboardInterrupt), beating(storage, Heartbeat()):  # noqa: PT012
        assert len(live_heartbeats(storage)) == 1
        raise KeyboardInterrupt
    assert storage.names("_live") == []
