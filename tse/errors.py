"""The one exception that commands show as a short message instead of a traceback."""


class InputError(ValueError):
    """A file, column or setting that the user can put right. The message names it."""
