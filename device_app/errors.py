"""Errors whose message is one line that tells the user what to do."""


class DragomanError(Exception):
    """Shown to the user as it is, without a traceback."""


class InputError(DragomanError):
    """A file, option or text from the user cannot be used."""


class PackError(DragomanError):
    """A language pack or one of its models is missing, damaged or cannot be installed."""
