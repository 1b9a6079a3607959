"""Hands on the mouse and keyboard of a real Blender window. Each `yield` lets Blender handle events and draw."""

import time

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Quaternion, Vector

_MODIFIERS = {"ctrl": "LEFT_CTRL", "shift": "LEFT_SHIFT", "alt": "LEFT_ALT"}


class User:
    def __init__(self):
        self.position, self.held = (0, 0), {}

    @property
    def window(self):
        return bpy.context.window_manager.windows[0]

    @property
    def area(self):
        return next(area for area in self.window.screen.areas if area.type == "VIEW_3D")

    @property
    def view(self):
        return self.area.spaces.active.region_3d

    @property
    def brush(self):
        return self.window.workspace.terrain_splat_brush

    def region(self, kind="WINDOW"):
        return next(region for region in self.area.regions if region.type == kind)

    def in_viewport(self):
        return bpy.context.temp_override(window=self.window, area=self.area, region=self.region())

    def look(self, distance, tilt=0.0):
        self.view.view_perspective, self.view.view_location = "PERSP", (0, 0, 0)
        self.view.view_rotation, self.view.view_distance = Quaternion((1, 0, 0), tilt), distance
        yield from self.pause()

    def pixel(self, point):
        """Where a world point is in the window. Its Z may be left out."""
        region = self.region()
        x, y = location_3d_to_region_2d(region, self.view, Vector((*point, 0)[:3]))
        return round(x + region.x), round(y + region.y)

    def send(self, kind, value, **extra):
        self.window.event_simulate(kind, value, x=self.position[0], y=self.position[1], **self.held, **extra)
        yield

    def move_to_pixel(self, x, y):
        self.position = x, y
        yield from self.send("MOUSEMOVE", "NOTHING")

    def move_to(self, point):
        yield from self.move_to_pixel(*self.pixel(point))

    def hold(self, **modifiers):
        """Press these modifier keys and let go of the others."""
        before, self.held = self.held, modifiers
        for name in before.keys() ^ modifiers.keys():
            yield from self.send(_MODIFIERS[name], "PRESS" if name in modifiers else "RELEASE")

    def tap(self, key, **modifiers):
        yield from self.hold(**modifiers)
        yield from self.send(key, "PRESS")
        yield from self.send(key, "RELEASE")
        yield from self.hold()
        yield from self.pause()

    def drag(self, *points, button="LEFTMOUSE", release=True, steps=4, **modifiers):
        yield from self.move_to(points[0])
        yield from self.hold(**modifiers)
        yield from self.send(button, "PRESS")
        for target in [self.pixel(point) for point in points[1:]]:
            for x, y in np.linspace(self.position, target, steps + 1)[1:].round().astype(int).tolist():
                yield from self.move_to_pixel(x, y)
        if release:
            yield from self.send(button, "RELEASE")
            yield from self.hold()
        yield from self.pause()

    def pause(self):
        yield
        yield

    def wait_until(self, condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "waited in vain"
            yield
