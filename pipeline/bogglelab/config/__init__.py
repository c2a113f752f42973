"""From config text to resolved, frozen settings."""
