"""The errors that a user is meant to read."""


class IdresError(Exception):
    """Something the user can put right. The message names the cause and the fix."""


class Cancelled(IdresError):
    """The user stopped a run."""
