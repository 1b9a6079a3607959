import pytest

from test_scenes.valley import write_valley


@pytest.fixture(scope="session")
def valley(tmp_path_factory):
    """The demo scene's recipe, with small textures."""
    return write_valley(tmp_path_factory.mktemp("valley"), texture_size=64)
