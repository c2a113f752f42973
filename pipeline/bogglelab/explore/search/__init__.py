"""`search`: the best boards, and boards made to order."""
