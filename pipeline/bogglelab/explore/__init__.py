"""Questions that no stored run can answer. Each command has a folder of its own."""
