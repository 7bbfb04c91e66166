"""Errors whose message is written for the user. The command line shows them without a traceback."""


class PointSpectrumError(Exception):
    """Base of the errors below."""


class InputError(PointSpectrumError, ValueError):
    """A file, array or setting that cannot be used. The message names the cause and the fix."""


class TrainingError(PointSpectrumError, RuntimeError):
    """A fit that could not finish, such as one whose loss turned NaN."""
