"""The one exception that users see."""


class TerrainError(Exception):
    """Bad input or a refused request. The message names the file or setting, and the cause."""
