"""The `terrain-splat` command. docs/cli.md describes it."""

import io
import sys
from collections.abc import Sequence

from ..errors import TerrainError


def main(arguments: Sequence[str] | None = None, blender: str = "") -> int:
    """Return the exit status. `blender` is the executable that this runs in, if it does."""
    # Registering the add-on imports this file, and should not pay for the rest.
    from . import commands, parser

    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the console cannot show must not fail an export.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        options = parser.parse(arguments, "blender --command terrain_splat" if blender else "terrain-splat")
    except SystemExit as stop:
        return int(stop.code or 0)
    options.blender = blender
    try:
        return commands.COMMANDS[options.command](options)
    except TerrainError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 1
