"""Failures that are explained to the user rather than logged as bugs."""

USER_MISTAKE = 2
"""The exit code."""


class InputError(Exception):
    """Something the user can put right. The message names the file, the place and the remedy."""
