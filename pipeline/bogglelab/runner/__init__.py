"""From settings to a finished run: the plan, the shard function and who calls it."""
