"""What the sieve's two kernels share: the job that they are given, and the log that they write."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

# A *run* is the part of the log with the paths of one ending.
RUN = np.dtype([("ending", np.uint32), ("start", np.uint32), ("stop", np.uint32)])
JOB = np.dtype(
    [
        (name, np.int64)
        for name in (
            "shifts",  # how many the topology has
            "splits",  # whether a path with a choice of cells must try each
            "tracks",  # whether to log each path's cells and value, and so take no shortcut
            "most_paths",  # in one call
            "most_logged",
            "next",  # where the kernel has got to, in its own terms
            "paths",  # tested or made so far
        )
    ]
)
FULL = -1

Job = NDArray[Any]  # of one JOB


class Pass(Protocol):
    """Takes a batch of boards through the trie."""

    def first_paths(self, slot: int) -> NDArray[Any]:
        """Return where to write one slot of each board's empty path."""

    def start(self, boards: int, job: Job) -> None:
        """Begin, with the empty paths of so many boards."""

    def go_on(self, runs: NDArray[Any], job: Job) -> int:
        """Work until it is time to pause. Return the number of runs logged, or FULL."""

    def is_done(self, job: Job) -> bool:
        """Say whether the whole trie has been visited."""

    def boards_tested_next(self, job: Job) -> NDArray[Any]:
        """Return the board of each path that the next node draws on."""
