"""Boards at hand, with no run folder."""
