"""The text file that each start of `run` writes in logs/."""

import logging
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from bogglelab.errors import InputError, RunError
from bogglelab.store.claim import LOGS
from bogglelab.store.storage import Storage

log = logging.getLogger(__name__)

_REPEAT_SECONDS = 0.5


class RunLog:
    """This start's file in logs/. A log that cannot be written never stops a run."""

    def __init__(self, storage: Storage, owner: str) -> None:
        self._storage = storage
        self._name = f"{LOGS}/{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{owner}.log"
        self._unwritten = ""  # kept through an outage, and until the folder is a run's
        self._is_open = False
        self._last_note = ("", 0.0)

    def record(self, text: str) -> None:
        self._unwritten += f"{datetime.now(UTC):%Y-%m-%d %H:%M:%SZ} {text}\n"
        with suppress(OSError, RunError):
            if self._is_open:
                self._storage.append(self._name, self._unwritten.encode(errors="replace"))
                self._unwritten = ""

    def note(self, text: str) -> None:
        """Record a line and show it, but only once when one fault hits many shards."""
        last_text, last_time = self._last_note
        self._last_note = text, time.monotonic()
        if text != last_text or time.monotonic() - last_time > _REPEAT_SECONDS:
            log.info("%s", text)
            self.record(text)

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Write to the folder from here on, and record a failure or an interruption."""
        self._is_open = True
        try:
            yield
        except Exception as error:
            is_expected = isinstance(error, InputError | RunError | OSError)
            self.record(f"Failed: {error if is_expected else traceback.format_exc()}")
            raise
        except BaseException:
            self.record("Interrupted.")
            raise
