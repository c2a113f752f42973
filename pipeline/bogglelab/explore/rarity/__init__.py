"""`rarity`: the probability that a board meets a condition, however rare it is."""
