import pytest

from empathy_audit.inference.hosted import faults
from tests.support.server import Server


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder, in which retries hardly wait."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(faults, "FIRST_WAIT", 0.001)
    return tmp_path


@pytest.fixture
def server(folder):
    with Server() as running:
        yield running
