"""What an artist does with several terrains."""

import bpy
import numpy as np

from terrain_splat_addon import api
from terrain_splat_addon.blender.preview import follow
from terrain_splat_addon.blender.ui.operators import export
from terrain_splat_addon.export.level.listing import verify_level
from tests.levels.grids import SQUARE, piece, stitched


def _pieces():
    return [api.Terrain(bpy.data.objects[f"r{row}c{column}"]) for row, column in SQUARE]


def _weights():
    return stitched(_pieces())


def joins_terrains_and_paints_across_their_borders(user, folder):
    with user.in_viewport():
        bpy.data.batch_remove(bpy.data.objects)
        for step in SQUARE[::-1]:
            piece(*step, lambda x, y: np.sin(x / 9) + np.cos(y / 7))
        bpy.ops.object.select_all(action="SELECT")
        bpy.ops.terrain_splat.join_level("EXEC_DEFAULT", True)
        bpy.context.object.terrain_splat.active_layer = 1
        bpy.ops.ed.undo_push(message="Layer")
    user.view.view_location, user.view.view_distance = (32, -32, 0), 260
    yield from user.pause()
    before = _weights()

    # The active terrain is the north-western one, which the stroke never meets.
    yield from user.drag((64, 0), (64, -64), (0, -64), release=False)
    stroked = [follow.followed[terrain.object.session_uid].in_stroke for terrain in _pieces()]
    assert stroked == [False, True, True, True], "the previews follow during a stroke"
    yield from user.send("LEFTMOUSE", "RELEASE")
    painted = _weights()
    path = np.concatenate([painted[34:96, 96, 1], painted[96, 34:96, 1]])
    assert path.min() > 0.8 and not painted[:80, :80, 1].any(), path.round(2)
    yield from user.tap("Z", ctrl=True)
    assert np.array_equal(_weights(), before)
    yield from user.tap("Z", ctrl=True, shift=True)
    assert np.array_equal(_weights(), painted)

    user.brush.mode = "HOLE"
    yield from user.drag((16, 0), (48, 0))
    assert stitched(_pieces(), lambda terrain: terrain.holes())[32, 50:78].all()
    yield from user.tap("Z", ctrl=True)
    assert not any(terrain.holes().any() for terrain in _pieces())

    user.brush.mode = "TINT"
    yield from user.drag((16, 0), (48, 0))
    yield from user.drag((32, 4), (32, 8), shift=True)
    west, east = (terrain.tint()[..., 2] for terrain in _pieces()[:2])
    assert west[:, -1].min() < 0.5 and np.abs(west[:, -1] - east[:, 0]).max() < 0.02

    user.brush.mode = "FILL"
    yield from user.drag((80, -80))
    assert (_weights()[64:, 64:, 1] == 1).all() and not _weights()[:60, :60, 1].any()

    _pieces()[0].object.location.z += 5
    with user.in_viewport():
        bpy.ops.wm.call_panel(name="TERRAIN_SPLAT_PT_level")
    yield from user.tap("ESC")
    with user.in_viewport():
        bpy.ops.terrain_splat.put_back()
    assert len(_pieces()[0].level.terrains) == 4


def exports_a_level_in_the_background(user, folder):
    with user.in_viewport():
        bpy.data.batch_remove(bpy.data.objects)
        api.join([piece(*step) for step in SQUARE])
        bpy.context.view_layer.objects.active = _pieces()[0].object
        started = bpy.ops.terrain_splat.export_level("INVOKE_DEFAULT", directory=str(folder / "out"), ask=False)
    assert started == {"RUNNING_MODAL"}
    yield from user.tap("ESC")
    assert not export.running and not (folder / "out").exists()

    with user.in_viewport():
        assert bpy.ops.terrain_splat.export_level("INVOKE_DEFAULT", ask=False) == {"RUNNING_MODAL"}
    yield from user.wait_until(lambda: not export.running)
    assert len(verify_level(folder / "out")["terrains"]) == 4
    with user.in_viewport():
        bpy.ops.wm.call_panel(name="TERRAIN_SPLAT_PT_level")
    yield from user.tap("ESC")
