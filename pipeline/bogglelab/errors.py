"""The failures that users are told about in one message, with no traceback."""


class InputError(ValueError):
    """Bad input. The message says what was found, where, and what to do."""


class RunError(RuntimeError):
    """The input was fine, but the work failed: a full disk, a damaged file, a lost cluster."""
