import os
import signal

from hypothesis import settings

# Seeded, so that a failure repeats; with no deadline, because a first call compiles.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Or plots would open windows wherever there is a screen.
os.environ["MPLBACKEND"] = "agg"

# A shell starts a background job with Ctrl-C ignored, and the tests of Ctrl-C would then hang.
signal.signal(signal.SIGINT, signal.default_int_handler)
