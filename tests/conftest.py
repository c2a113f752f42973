from hypothesis import settings

# Seeded, so that a failure repeats; with no deadline, because a first call compiles.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
