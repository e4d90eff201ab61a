"""The errors that are shown to users without a traceback."""


class ChronopathError(Exception):
    """Something a user can put right. The message names the cause and the remedy."""


class NewerFormatError(ChronopathError):
    """A later version stored it, so this one neither reads nor changes it."""
