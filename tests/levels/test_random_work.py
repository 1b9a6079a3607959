"""Random runs of everyday work lose no paint, and leave every export on disk whole."""

import random

import pytest

from terrain_splat_addon import cli
from tests.levels.grids import SIZE, piece

NAMES = ["r0c0", "r0c1", "r0c2"]
SPOTS = [(-16, -16), (-16, 16), (16, -16), (16, 16)]
# Painting is listed twice, so that there is paint to lose.
STEPS = "paint", "paint", "join", "link", "rename", "copy", "move", "undo", "save", "export"
COLORS = {"grass": (1, 0, 0), "rock": (0, 1, 0), "sand": (0, 0, 1)}


class Session:
    """The model is the colour at each spot of each terrain, since layers' names and ids may change."""

    def __init__(self, bpy, api, folder, seed):
        self.bpy = bpy
        self.api = api
        self.folder = folder
        self.random = random.Random(seed)
        self.colors = {}
        self.exports = set()
        for column, name in enumerate(NAMES):
            terrain = piece(0, column, lambda x, y: 0 * x, texels=17, vertices=3)
            for layer, color in COLORS.items():
                terrain.set_layer(layer, color=color)
            terrain.add_layer("mud", color=(column / 2, 0.5, 0.5))
            terrain.move_layer("mud", column)
            base = self.random.choice(list(COLORS))
            terrain.set_base_layer(base)
            self.colors |= {(name, spot): COLORS[base] for spot in SPOTS}
        self.history = []
        self.push_undo()

    def push_undo(self):
        self.bpy.ops.ed.undo_push()
        self.history.append(dict(self.colors))

    def terrain(self, name=None):
        return self.api.Terrain(self.bpy.data.objects[name or self.random.choice(NAMES)])

    def color_of(self, terrain, layer):
        from terrain_splat_addon.blender import state

        return state.spec_of(terrain.object).layers[terrain.layers.index(layer)].color

    def paint(self):
        terrain = self.terrain()
        layer = self.random.choice(terrain.layers)
        x, y = spot = self.random.choice(SPOTS)
        origin = terrain.object.location
        terrain.paint(layer, [(origin.x + x, origin.y + y)], radius=7, strength=1)
        self.colors[terrain.object.name, spot] = self.color_of(terrain, layer)

    def join(self):
        first = self.random.randrange(2)
        for column, name in enumerate(NAMES):
            self.terrain(name).object.location = column * SIZE, 0, 0
        pair = [self.terrain(name) for name in self.random.sample(NAMES[first : first + 2], 2)]
        self.api.join(pair)

    def link(self):
        source = self.terrain()
        library = source.library or self.api.make_library(source)
        terrain = self.terrain()
        for member in terrain.level.terrains if terrain.level else [terrain]:
            member.link_library(library, merge=bool(terrain.level) or self.random.random() < 0.5)

    def rename(self):
        terrain = self.terrain()
        terrain.set_layer(self.random.choice(terrain.layers), name=self.random.choice(["mud", "rock", "clay"]))
        if terrain.level:
            terrain.level.name = f"Level {self.random.random()}"

    def copy(self):
        original = self.terrain().object
        copy = original.copy()
        self.bpy.context.collection.objects.link(copy)
        self.colors |= {(copy.name, spot): self.colors[original.name, spot] for spot in SPOTS}

    def move(self):
        self.terrain().object.location.y += self.random.choice([-100, 100])

    def undo(self):
        if len(self.history) > 1:
            self.bpy.ops.ed.undo()
            self.history.pop()
            self.colors = dict(self.history[-1])

    def save(self):
        self.bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "work.blend"))
        self.bpy.ops.wm.revert_mainfile()
        self.history.clear()

    def export(self):
        terrain = self.terrain()
        folder = self.folder / ("level" if terrain.level else terrain.object.name)
        try:
            (terrain.level or terrain).export(folder)
        except self.api.TerrainError:
            # Only the export of another level may stand in the way, and `check` then finds that whole.
            assert folder in self.exports
        self.exports.add(folder)

    def check(self):
        for (name, (x, y)), color in self.colors.items():
            terrain = self.terrain(name)
            strongest = terrain.weights()[8 - y // 4, 8 + x // 4].argmax()
            assert self.color_of(terrain, terrain.layers[strongest]) == color, (name, x, y)
        for folder in self.exports:
            assert cli.main(["check", str(folder), "--quiet"]) == 0


@pytest.mark.filterwarnings("ignore:terrain .* (has|takes|keeps) ")
@pytest.mark.parametrize("seed", range(3))
def test_the_paint_is_what_it_should_be_after_each_step(bpy, api, tmp_path, monkeypatch, seed):
    # Building each terrain's preview for a save would take most of the time, and stores no paint.
    monkeypatch.setattr("terrain_splat_addon.blender.preview.triggers.refresh", lambda *_: None)
    session = Session(bpy, api, tmp_path, seed)
    for step in session.random.sample(STEPS * 2, 2 * len(STEPS)):
        print(step)
        getattr(session, step)()
        if step != "undo":
            bpy.context.view_layer.update()
            session.push_undo()
        session.check()
