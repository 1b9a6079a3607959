"""Offer a command line as `blender --command terrain_splat`."""

from collections.abc import Callable

import bpy

NAME = "terrain_splat"
_handles: list[object] = []


def register(main: Callable[[list[str], str], int]) -> None:
    """`main` takes the arguments and the path of this executable. The bpy module has neither."""
    if bpy.app.binary_path and not _handles:
        _handles.append(bpy.utils.register_cli_command(NAME, lambda arguments: main(arguments, bpy.app.binary_path)))


def unregister() -> None:
    while _handles:
        bpy.utils.unregister_cli_command(_handles.pop())
