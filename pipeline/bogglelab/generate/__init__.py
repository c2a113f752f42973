"""The random stream, and boards made from it."""
