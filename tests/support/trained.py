"""Models that the real code trains on a few examples, in a cache of the tests' own."""

import pytest

from empathy_audit.downloads.hub import ENCODER
from empathy_audit.locations import cache_folder
from empathy_audit.studies.moves import training
from empathy_audit.studies.moves.fitting import Example, Recipe
from empathy_audit.studies.moves.taxonomy import ASKED_ADVICE, UNASKED_ADVICE

# All that the tiny labellers learn: each sentence's intent and MI code.
STOCK = {
    "I'm so sorry to hear that.": ("sympathizing", "Support"),
    "What did you do next?": ("questioning", "Open Question"),
    "What happened on day 3?": ("questioning", "Open Question"),
    "Would you like some ideas?": ("questioning", "Closed Question"),
    "You should try talking to a therapist.": ("suggesting", UNASKED_ADVICE),
    "It may be helpful to talk to a friend.": ("suggesting", ASKED_ADVICE),
    "Good luck on day 3!": ("wishing", "Other"),
    "I cried all of day 3.": ("sad", "Self-Disclose"),
    "I am so proud of my daughter!": ("proud", "Self-Disclose"),
}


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


def _examples(column, count=10):
    """Each stock sentence, in `count` wordings."""
    return [
        Example(f"{opening} {text}".strip(), labels[column], earlier=["Well?"][: n % 2])
        for text, labels in STOCK.items()
        for n, opening in enumerate(",Oh,Now,Look,Well,So,And,But,Yes,Hey".split(",")[:count])
    ]


@pytest.fixture(scope="module")
def tiny_labeller(own_cache):
    """`trained_labeller`, on the `STOCK` sentences and two layers of the small encoder.

    Call it before a command that needs the labeller.
    """
    tiny = Recipe(ENCODER, frozen=1, depth=2, epochs=1, rate=1e-3, rank=4)
    replaced = {
        **dict.fromkeys(["_INTENTS", "_MI", "_MOVIES"], tiny),
        "read_intents": lambda part: _examples(0, 5 if part == "train" else 7),
        "read_openings": lambda train, test: [],
        "read_mi": lambda: _examples(1, 5),
        "rephrasing_test": list,
        "read_advice": lambda unwanted: [Example("You should rest.", UNASKED_ADVICE)],
        "read_movies": lambda: (_examples(0), [["Good luck today!", "What happened today?"]]),
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in replaced.items():
            patch.setattr(training, name, value)
        yield training.trained_labeller
