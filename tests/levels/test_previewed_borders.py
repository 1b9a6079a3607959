"""The preview of each member holds the control maps that its export ships, up to its borders."""

import time

import numpy as np
import pytest

from tests.levels.grids import SIZE, SQUARE, landscape, piece
from tests.levels.test_exported_borders import LOOKS, dress, exported, scribble
from tests.paint.ground import sculpt
from tests.support.exports import read_control, read_manifest


def joined(api, tmp_path, steps, texels, settings):
    pieces = [piece(*step, texels=texels, lift=0.7 * number) for number, step in enumerate(steps)]
    api.join(pieces)
    dress(pieces[0], tmp_path)
    pieces[0].set_shading(**{name: value for name, value in settings.items() if name in LOOKS})
    for each in pieces:
        each.set_export(keep_unused=True, **{name: value for name, value in settings.items() if name not in LOOKS})
    return pieces


def rest(bpy):
    """As the timer would, until no preview has work left."""
    from terrain_splat_addon.blender.preview import follow

    bpy.context.view_layer.update()
    for _ in range(5000):
        if not follow.step():
            return
        bpy.context.view_layer.update()
        time.sleep(0.01)
    pytest.fail("the previews keep one another busy")


def assert_previews_show_exports(pieces, tmp_path):
    from terrain_splat_addon.blender.preview import follow, problem

    for terrain, folder in zip(pieces, exported(pieces, tmp_path), strict=True):
        assert not problem(terrain.object)
        manifest, maps = read_manifest(folder), follow.followed[terrain.object.session_uid].preview.maps
        indices, weights = (half[: maps.shape[0], :, : maps.slots] for half in np.hsplit(maps.picture, 2))
        # The two number their variants differently, so each index is compared by what it names.
        ids = [layer["id"] for layer in manifest["layers"]]
        listed = [(ids[each["layer"]], each["projection"], each["pattern"]) for each in manifest.get("variants", [])]
        exported_names = np.array(listed or [(layer, 0, 0) for layer in ids])
        indices = np.array(maps.varied.shown if maps.varied else [(layer, 0, 0) for layer in maps.view.ids])[indices]
        for tile in manifest["tiles"]:
            shipped = read_control(folder, tile["control"], 0)
            rows, columns = np.array(shipped[0].shape[:2]) - 1
            there = np.s_[tile["row"] * rows :, tile["column"] * columns :]
            assert np.array_equal(indices[there][:rows, :columns], exported_names[shipped[0][:-1, :-1]]), (
                terrain.object.name
            )
            assert np.array_equal(weights[there][: rows + 1, : columns + 1], shipped[1]), terrain.object.name


@pytest.mark.parametrize(
    ("steps", "texels", "settings"),
    [
        ([(0, 0), (0, 1), (1, 1), (0, -1)], 50, LOOKS | {"control_mips": True}),
        (SQUARE, 33, {"slots": 2, "anti_tiling": True, "tiles": (3, 2)}),
        ([(0, 0), (0, 1)], 65, {"slots": "auto"}),
    ],
)
def test_a_refreshed_preview_is_the_export(api, tmp_path, steps, texels, settings):
    from terrain_splat_addon.blender import preview

    pieces = joined(api, tmp_path, steps, texels, settings)
    scribble(pieces[0], 2 * SIZE if len(steps) > 2 else SIZE / 2)
    for each in pieces:
        preview.refresh(each.object)
    assert_previews_show_exports(pieces, tmp_path)


def test_previews_follow_edits_beyond_their_borders(api, bpy, tmp_path):
    """The terrains are wider than an edit reaches, so only a part of each is solved again."""
    west, east = pieces = joined(api, tmp_path, [(0, 0), (0, 1)], 321, LOOKS)
    scribble(west, 1.3 * SIZE)
    rest(bpy)
    # Close to the border, and not on it.
    for name in "moss", "mud", "sand":
        west.paint(name, [(SIZE / 2 - 1.3, -30), (SIZE / 2 - 1.3, -15)], radius=1.2, strength=0.4)
    rest(bpy)
    assert_previews_show_exports(pieces, tmp_path)

    sculpt(east.object, lambda x, y: landscape(x + SIZE, y) - 0.7 + 9 * ((np.abs(x + 28) < 3) & (y > 20)))
    rest(bpy)
    assert_previews_show_exports(pieces, tmp_path)

    east.leave_level()
    rest(bpy)
    assert_previews_show_exports(pieces, tmp_path)


def test_a_stroke_leaves_far_previews_solved(api, bpy, tmp_path):
    from terrain_splat_addon.blender.preview import follow

    row = joined(api, tmp_path, [(0, column) for column in range(4)], 129, {"anti_tiling": False, "cliffs": "off"})
    rest(bpy)
    row[0].paint("sand", [(SIZE / 2 - 5, 0)], radius=3)
    solved_again = set()
    while follow.step():
        solved_again |= {each.object.name for each in row if follow.followed[each.object.session_uid].stale.windows}
        time.sleep(0.01)
    assert solved_again == {"r0c0", "r0c1"}


def test_a_preview_that_a_neighbour_stopped_goes_on_once_that_is_mended(api, bpy, tmp_path):
    from terrain_splat_addon.blender.preview import problem

    west, east = pieces = joined(api, tmp_path, [(0, 0), (0, 1)], 33, {})
    east.object.vertex_groups.new(name="wet").add(range(200), 1, "REPLACE")
    west.set_rule("mud", mask_attribute="wet")
    rest(bpy)
    assert "'r0c0'" in problem(east.object)
    west.object.vertex_groups.new(name="wet").add(range(200), 1, "REPLACE")
    west.paint("sand", [(0, 0)], radius=3)
    rest(bpy)
    assert_previews_show_exports(pieces, tmp_path)
