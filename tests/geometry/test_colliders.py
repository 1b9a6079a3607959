"""Height fields stand in for a mesh only where they are within 5 cm of it."""

import numpy as np
import pytest

from terrain_splat_addon.export.geometry.colliders import HEIGHT_STEP, colliders_of_mesh
from terrain_splat_addon.export.geometry.grid import grid_indices
from terrain_splat_addon.terrain.model.spec import Rect


def ground(seed, depth):
    """Triangles that lie across the height fields' cells, and grow rougher toward +X."""
    random = np.random.default_rng(seed)
    x, y = np.meshgrid(np.linspace(0, 64, 30), np.linspace(depth, 0, 25))
    x[:, 1:-1] += random.uniform(-0.4, 0.4, x[:, 1:-1].shape)
    z = 0.3 * x + np.sin(y / 9) + random.normal(0, 1, x.shape) * (x / 90) ** 3
    return np.stack([x, y, z], -1).reshape(-1, 3)[grid_indices(*x.shape)].astype(np.float32)


@pytest.mark.parametrize(("seed", "depth"), [(0, 64), (1, 48.3), (2, 70)])
def test_every_point_has_a_close_height_field_or_its_own_triangle(seed, depth):
    corners = ground(seed, depth)
    found = colliders_of_mesh(corners, Rect(0, 0, 64, depth), (65, 65), resident=0)
    random = np.random.default_rng(seed)
    numbers = random.integers(len(corners), size=3000)
    points = np.einsum("nc,nca->na", random.dirichlet([0.5] * 3, len(numbers)), corners[numbers])
    on_heights = 0
    for number, (x, y, z) in zip(numbers, points, strict=True):
        (column, across), (row, down) = (divmod(each / found.cell_size, found.cells) for each in (x, depth - y))
        block = found.blocks[int(row) * found.columns + int(column)]
        if len(block.triangles):
            assert number in block.triangles
            continue
        (left, u), (top, v) = (divmod(each * block.divisions, 1) for each in (across, down))
        (a, b), (c, d) = block.heights[int(top) : int(top) + 2, int(left) : int(left) + 2] * HEIGHT_STEP
        height = a + (b - a) * u + (c - a) * v if u + v < 1 else d + (c - d) * (1 - u) + (b - d) * (1 - v)
        assert abs(height - z) < 0.05
        on_heights += 1
    assert 500 < on_heights < 2900


def test_a_hole_or_an_overhang_has_only_triangles():
    corners = ground(0, 64)
    roof = corners[:1, ::-1] + np.float32([0, 0, 3])
    for changed in np.delete(corners, 130, axis=0), np.concatenate([corners, roof]):
        assert not colliders_of_mesh(changed, Rect(0, 0, 64, 64), (65, 65), resident=0).blocks[0].heights.size
    assert colliders_of_mesh(corners, Rect(0, 0, 64, 64), (65, 65), resident=0).blocks[0].heights.size
