"""Terrain Splat: paint terrain in Blender and export it for phones.

Scripts use `terrain_splat_addon.api`. Every other module is internal.
"""

__version__ = "0.3.0"


def register() -> None:
    """Add the add-on's data, operators and panels to the running Blender."""
    from . import blender, cli
    from .blender import command

    blender.register()
    command.register(cli.main)


def unregister() -> None:
    """Take them away again. Terrains keep their paint and settings."""
    from . import blender
    from .blender import command

    command.unregister()
    blender.unregister()
