"""`prove`: every board that reaches a score, by Dan Vanderkam's branch and bound."""
