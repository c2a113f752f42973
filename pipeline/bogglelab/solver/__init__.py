"""The two solvers: the walk for one board, and the sieve for many."""
