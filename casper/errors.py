"""The error for what a user can put right."""


class InputError(ValueError):
    """A path, table, model or setting cannot be used. The message is one line and names the cause."""
