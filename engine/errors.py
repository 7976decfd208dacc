"""Trouble that a user can act on. Each message is one plain sentence."""


class Trouble(Exception):
    """Base of every error whose message is meant for the user."""


class CannotFit(Trouble):
    """The data or the parameters allow no fit."""


class CannotRead(Trouble):
    """A file, or a column asked of it, cannot be read."""


class CannotWrite(Trouble):
    """A file cannot be written."""
