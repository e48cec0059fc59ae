import os
from pathlib import Path

import pytest
from hypothesis import settings

from empathy_audit.secrecy import LEARNED
from tests.support.study import Study
from tests.support.trained import own_cache, tiny_cache, tiny_labeller  # noqa: F401
from tests.support.warm import WarmStarts

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def warm_starts():
    with WarmStarts() as Study.warm:
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of other people's data, which is not part of the repository."""
    folder = os.environ.get("EMPATHY_AUDIT_DATA")
    if not folder:
        pytest.skip("needs the reference data: set EMPATHY_AUDIT_DATA")
    return Path(folder)


@pytest.fixture(autouse=True)
def _forget_secrets():
    """A secret in one test's config must not be hidden in the next test's text."""
    before = set(LEARNED)
    yield
    LEARNED.intersection_update(before)


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path)
