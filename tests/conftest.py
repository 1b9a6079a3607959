import importlib.util

import pytest
from hypothesis import HealthCheck, settings

import terrain_splat_addon
from tests.support import SHARED, require

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=25, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    require((SHARED / "corpus").is_dir(), "the corpus in ../shared")
    return SHARED / "corpus"


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TERRAIN_SPLAT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def bpy():
    """Blender with an empty file and the add-on registered."""
    require(importlib.util.find_spec("bpy"), "Blender")
    import bpy

    terrain_splat_addon.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    return bpy
