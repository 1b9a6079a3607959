"""What each engine needs beyond the plain textures."""

from ..errors import TerrainError
from ..export.package import Package


def extend(package: Package) -> None:
    """Add the engine's files to the package, and list them in its manifest."""
    if package.settings.engine != "generic":
        raise TerrainError(f"engine {package.settings.engine} is not supported")
