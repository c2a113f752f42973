"""Searched orders, kept beside the compiled code so that a machine searches for each only once.

Any order gives the same words, so a file that is damaged, stale or unwritable costs only time.
"""

import hashlib
import os
import time
from collections.abc import Callable
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from bogglelab.cache_files import cache_folder, read_cached, write_cached
from bogglelab.solver.sieve.growth import Order

# An order suits tiles if under this share of their cells would have to change. Sampling moves about
# 1%, as does a new face on one die.
_MOST_DISTANCE = 0.05
_LONGEST_SEARCH_SECONDS = 120  # after which a claim was left by a process that died


class KeptOrders:
    """The orders of one list of words in one game, for tiles of about these frequencies."""

    def __init__(self, game: object, frequencies: NDArray[np.float64]) -> None:
        self._prefix = f"order-{hashlib.sha256(repr(game).encode()).hexdigest()[:24]}"
        self._frequencies = frequencies

    def find(self) -> Order | None:
        """Read the order that was searched for the nearest frequencies, if any are near enough."""
        least, nearest = _MOST_DISTANCE, None
        with suppress(OSError):
            for path in cache_folder().glob(f"{self._prefix}-{'?' * 8}"):
                if content := read_cached(path):
                    theirs = np.frombuffer(content, np.float64, len(self._frequencies))
                    if (distance := np.abs(theirs - self._frequencies).sum() / 2) < least:
                        least = distance
                        nearest = np.frombuffer(content, np.uint32, offset=theirs.nbytes)
        return nearest

    def search_once(self, search: Callable[[], Order]) -> Order | None:
        """Search and keep the result. Return None at once if another process is at it."""
        claim = cache_folder() / f"{self._prefix}.searching"
        with suppress(OSError):
            if abs(time.time() - claim.stat().st_mtime) > _LONGEST_SEARCH_SECONDS:
                claim.unlink()
        try:
            claim.parent.mkdir(parents=True, exist_ok=True)
            claim.touch(exist_ok=False)
        except OSError:
            if os.path.exists(claim):  # noqa: PTH110 (Path's raises in a forbidden folder)
                return None
        try:
            order = self.find()  # which another may have kept just now
            if order is None:
                order, frequencies = search(), self._frequencies.tobytes()
                name = f"{self._prefix}-{hashlib.sha256(frequencies).hexdigest()[:8]}"
                write_cached(claim.with_name(name), frequencies + order.tobytes())
            return order
        finally:
            with suppress(OSError):
                claim.unlink()
