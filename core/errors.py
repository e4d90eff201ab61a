"""The one error that is shown to users without a traceback."""


class ChronopathError(Exception):
    """Something a user can put right. The message names the cause and the remedy."""
