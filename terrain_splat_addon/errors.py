"""The one exception that users see."""

from collections.abc import Iterator
from contextlib import contextmanager


class TerrainError(Exception):
    """Bad input or a refused request. The message names the file or setting, and the cause."""


@contextmanager
def naming(subject: object) -> Iterator[None]:
    """Put `subject` in front of any error's message."""
    try:
        yield
    except TerrainError as error:
        raise TerrainError(f"{subject}: {error}") from None
