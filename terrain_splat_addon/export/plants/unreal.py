"""Each kind as a model and a Data Table of transforms, which Unreal imports. docs/unreal.md describes them."""

import re

import numpy as np

from ...terrain.ground.transforms import determinants, moved, quaternions_of, sizes_of
from ..handoff.unreal import FOLDER
from ..package import Files
from .placing import Placed
from .scene_file import model_glb

_ROW = (
    '%d,"(Rotation=(X=%.6f,Y=%.6f,Z=%.6f,W=%.6f),Translation=(X=%.2f,Y=%.2f,Z=%.2f),Scale3D=(X=%.5f,Y=%.5f,Z=%.5f))"\n'
)


def add_tables(files: Files, placement: np.ndarray, kinds: list[Placed]) -> None:
    # Unreal's Y runs against Blender's, in the world and in a model that it imports.
    to_world = np.diag([1, -1, 1, 1]) @ placement
    for kind, upright, *_ in kinds:
        assert kind.drawing
        matrices = moved(upright, to_world) * np.array([1, -1, 1, 100], np.float32)
        signs = np.ones((len(matrices), 3), np.float32)
        signs[:, 0] = np.sign(determinants(matrices))
        turns = quaternions_of(matrices[:, :, :3] * signs[:, None])
        rows = np.column_stack([np.arange(len(matrices)), turns, matrices[:, :, 3], sizes_of(matrices) * signs])
        stem = f"{FOLDER}plants/{kind.drawing.id:03}_{re.sub(r'[^a-z0-9]+', '_', kind.model.name.lower())[:40]}"
        files.add(f"{stem}.glb", model_glb(kind.model))
        files.add(f"{stem}_instances.csv", "---,Transform\n" + "".join(_ROW % tuple(row) for row in rows))
