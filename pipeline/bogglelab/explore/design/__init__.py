"""`design`: the dice, weights or bag that make a metric's mean best."""
