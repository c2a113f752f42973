"""The walk: a depth-first search of one board at a time. See docs/sieve.md."""
