"""The error for a run that began well."""

from tse.errors import InputError


class TrainingFailed(InputError):
    """Unlike a refused command, such a run keeps its folder and its logs."""
