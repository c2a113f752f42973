"""Results as text for people: for a terminal, a notebook, a plot or the report."""
