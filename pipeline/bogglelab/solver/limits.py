"""The solvers' size limits, for code that plans work without importing Numba."""

BATCH_SIZE = 1 << 16  # boards that the sieve takes at once: a path has 16 bits for its board
SIEVE_CELLS = 64  # larger boards go to the walk
