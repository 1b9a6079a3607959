"""Run by Blender, in a folder of its own: paint and export with the installed extension, and tell what was seen."""

import importlib
import json
import sys
from pathlib import Path

import bpy

api = importlib.import_module("bl_ext.user_default.terrain_splat.api")
terrain = api.import_recipe("field/recipe.toml")
terrain.paint("sand", [(0.0, 0.0)], radius=8.0, strength=1.0)
terrain.export("painted", targets=["android", "android-etc2"], layer_size=32, engine="three")
bpy.ops.wm.save_as_mainfile(filepath=str(Path("field.blend").resolve()))
libraries = {name: sys.modules[name].__file__ for name in ("PIL", "astc_encoder", "etcpak", "archspec")}
Path("libraries.json").write_text(json.dumps(libraries), "utf-8")
