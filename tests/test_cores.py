import pytest

from bogglelab.parallel import usable_cores


@pytest.mark.parametrize(("allotted", "cores"), [("3", 3), ("64", 8), ("", 8), ("0", 8), ("x", 8)])
def test_a_slurm_allocation_limits_the_cores(monkeypatch, allotted, cores):
    monkeypatch.setattr("joblib.cpu_count", lambda: 8)
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", allotted)
    assert usable_cores() == cores
