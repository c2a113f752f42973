"""Refusing a DataFrame that would not fit, rather than being killed while building it."""

from contextlib import suppress
from pathlib import Path

import psutil

from bogglelab.errors import InputError
from bogglelab.messages import size

_COPIES = 2  # Arrow's and pandas's, while one is turned into the other
_CGROUP_LIMITS = {"": "memory.max", "memory": "memory.limit_in_bytes"}  # by controller: v2, v1


class MemoryBudget:
    """Holds sizes against the memory that was free when it was made."""

    def __init__(self, advice: str) -> None:
        self._free = free_bytes()
        self._advice = advice

    def check(self, what: str, arrow_bytes: float) -> None:
        if (needed := int(_COPIES * arrow_bytes)) > self._free:
            raise InputError(
                f"Loading {what} needs about {size(needed)} of memory, and "
                f"{size(self._free)} is free. {self._advice}"
            )


def free_bytes() -> int:
    """The machine's free memory, or less under a container's, a batch job's or `ulimit`'s cap."""
    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available, *(cap - used.rss for cap in _cgroup_caps())]
    if hasattr(psutil, "RLIMIT_AS"):
        cap, _ = process.rlimit(psutil.RLIMIT_AS)
        if cap != psutil.RLIM_INFINITY:
            room.append(cap - used.vms)
    return max(int(min(room)), 0)


def _cgroup_caps(
    membership: Path = Path("/proc/self/cgroup"), root: Path = Path("/sys/fs/cgroup")
) -> list[int]:
    """The memory caps of our control group and of each one above it."""
    caps = []
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controller, path = line.split(":", 2)
        if controller in _CGROUP_LIMITS:
            group = Path(path.lstrip("/"))
            for level in (group, *group.parents):
                with suppress(OSError, ValueError):  # no such file, or "max"
                    caps.append(
                        int((root / controller / level / _CGROUP_LIMITS[controller]).read_text())
                    )
    return caps
