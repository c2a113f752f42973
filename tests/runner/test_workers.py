"""Worker processes, on every system. `test_faults.py` has the faults that need POSIX."""

from tests.runner.runs import (
    assert_same,
    is_gone,
    run,
    shards,
    started,
    state,
    wait_for,
    workers_of,
)


def test_no_worker_outlives_a_killed_parent_and_the_run_resumes(
    long_config, out, gate, undisturbed
):
    with started(long_config, out, "--workers", 2) as parent:
        wait_for(lambda: len(shards(out)) >= 2, seconds=600)  # an emulator compiles slowly
        workers = workers_of(parent)
        assert len(workers) == 2
        workers[0].parent().kill()  # in a venv on Windows, `parent` is only a launcher
        wait_for(lambda: all(map(is_gone, workers)), seconds=30)
        parent.wait(timeout=30)
    assert state(out) == "stopped"
    gate.allow()
    run(long_config, out, workers=2)
    assert_same(out, undisturbed)
