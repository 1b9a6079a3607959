"""The one way in which the add-on writes a .blend."""

import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy

from ...errors import TerrainError


def save_blend(path: Path, write: Callable[[str], object]) -> None:
    """Have `write` save to a staging path, and then put that file in place. The old one becomes a .blend1.

    On an error the old file stays whole. `write` must not remap relative paths, as the staging folder is another.
    """
    try:
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise OSError("it is read-only, or not a file")
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".terrain-splat-", dir=path.parent) as staging:
            new = Path(staging) / path.name
            write(str(new))
            _check_whole(new)
            if path.exists():
                path.replace(f"{path}1")
            new.replace(path)
    except (OSError, RuntimeError) as error:
        raise TerrainError(f"{path}: cannot be saved: {cause_of(error)}") from None


def cause_of(error: Exception) -> str:
    """Return the first line of an error that Blender raised, without its prefix."""
    return str(error).strip().partition("\n")[0].removeprefix("Error: ")


def _check_whole(path: Path) -> None:
    """Blender's compressed save reports no failure to write, so the file is read back."""
    try:
        with path.open("rb+") as file:
            os.fsync(file.fileno())
        # This reads the file's table of types, which is written last.
        with bpy.data.temp_data() as scratch, scratch.libraries.load(str(path)):
            pass
    except OSError:
        raise OSError("it was cut short; the disk may be full") from None
