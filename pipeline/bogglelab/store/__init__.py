"""The run folder, on a local disk or in object storage. See docs/run-folder.md."""
