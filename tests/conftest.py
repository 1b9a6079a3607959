import pytest
from hypothesis import HealthCheck, settings

from tests.support import SHARED, require

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=25, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    require((SHARED / "corpus").is_dir(), "the corpus in ../shared")
    return SHARED / "corpus"
