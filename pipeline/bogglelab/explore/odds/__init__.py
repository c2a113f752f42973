"""`odds`: the probability that a board holds a word, however rare it is."""
