"""Questions that sampling alone cannot answer. See docs/beyond-sampling.md."""
