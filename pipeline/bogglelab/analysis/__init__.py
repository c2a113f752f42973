"""Answers from a finished or unfinished run, each with its uncertainty."""
