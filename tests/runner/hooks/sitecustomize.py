"""Loaded by the processes that a test starts, to hold their run at a known point. See `Gate`."""

import os
import sys
import time
from pathlib import Path

if "resource_tracker" not in " ".join(sys.orig_argv):
    from bogglelab.runner import shard

    def require_owner(storage, owner, check=shard.require_owner):
        while len(storage.names("boards")) >= int(Path(os.environ["GATE"]).read_text()):
            time.sleep(0.05)
        check(storage, owner)

    shard.require_owner = require_owner
