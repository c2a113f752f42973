"""The command line: arguments in, text out, and nothing else."""

from bogglelab.cli.app import main

__all__ = ["main"]
