"""What a solved board yields: its row, and its share of a tally."""
