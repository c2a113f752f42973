"""The search for boards that sampling would never find."""
