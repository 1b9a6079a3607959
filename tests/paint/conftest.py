import pytest

from tests.paint.ground import plain_terrain


@pytest.fixture
def api(bpy):
    from terrain_splat_addon import api

    return api


@pytest.fixture
def field(bpy):
    """Level grass, 64 m across with a texel every half metre."""
    return plain_terrain()


@pytest.fixture
def ramp(bpy):
    """Level at height 0 to the west of the origin, and rising at 45 degrees to its east."""
    return plain_terrain(lambda x, y: x.clip(min=0))
