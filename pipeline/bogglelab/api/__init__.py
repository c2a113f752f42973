"""The public functions. Each types and documents a command, and calls the same code as the CLI."""
