"""One HTML page that answers the questions a run was made to ask."""
