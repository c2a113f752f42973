"""How many worker processes to start when the user does not say."""

import os

import joblib

MAX_WORKERS = 1024


def usable_cores() -> int:
    """Honours CPU affinity, container quotas and a Slurm allocation."""
    cores: int = joblib.cpu_count()
    allotted = os.environ.get("SLURM_CPUS_PER_TASK", "")
    return min(cores, int(allotted) or cores) if allotted.isdecimal() else cores
