"""The sieve: solves tens of thousands of boards at once. See docs/sieve.md."""
