"""Models that the real code trains on a few examples, in a cache of the tests' own."""

import pytest

from empathy_audit.locations import cache_folder


@pytest.fixture(scope="session")
def tiny_cache(tmp_path_factory):
    """The usual cache, less what is fine-tuned."""
    folder = tmp_path_factory.mktemp("cache")
    for name in ("fingerprints", "layers", "memo", "scorers"):
        (usual := cache_folder() / name).mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to(usual)
    return folder


@pytest.fixture(scope="module")
def own_cache(tiny_cache):
    """For the rest of the module, this process and the commands that it starts use that cache.

    The cache's keys come from the source, so a model that is trained here with a patched reader
    is the one that a workflow then finds.
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EMPATHY_AUDIT_CACHE", str(tiny_cache))
        yield tiny_cache


@pytest.fixture(scope="module")
def tiny_labeller(own_cache, data):
    """`trained_labeller`, on a few examples. Call it before a command that needs the labeller."""
    from empathy_audit.studies.moves.training import trained_labeller

    return trained_labeller
