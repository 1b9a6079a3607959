import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from .grounds import GROUNDS, write_ground


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m test_scenes.level",
        description="Generate a level as FOLDER/canyon.blend, and a Godot project for it.",
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--texture-size", type=int, default=512, choices=(64, 128, 256, 512, 1024))
    parser.add_argument("--side", type=int, default=513, choices=(129, 257, 513), help="vertices across the level")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    with ProcessPoolExecutor() as pool:
        jobs = [pool.submit(write_ground, folder / "textures" / name, name, arguments.texture_size) for name in GROUNDS]
    for job in jobs:
        job.result()
    _save_level(folder, arguments.side, arguments.texture_size)


def _save_level(folder: Path, side: int, texture_size: int) -> None:
    # A process that has loaded Blender cannot start a pool.
    import bpy

    import terrain_splat_addon

    from .build import build_level
    from .godot_project import write_project

    bpy.ops.wm.read_factory_settings(use_empty=True)
    terrain_splat_addon.register()
    build_level(folder / "textures", side, texture_size)
    # Blender does not report a compressed save that fails.
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "canyon.blend"), compress=False)
    write_project(folder / "godot")


if __name__ == "__main__":
    main()
