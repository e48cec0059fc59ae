"""The outcomes of the dialogues study."""

from functools import partial

from empathy_audit.outcomes import Outcome

_concerns = partial(
    Outcome,
    function="empathy_audit.studies.dialogues.concerns:label_concerns",
    worse="lower",
    family="concerns",
    languages=None,
    extra="concerns",
    share=True,
)

DECLARED = [
    _concerns(
        "takes_up",
        "concern uptake rate",
        "The reply speaks of a concern just raised.",
        short="concern uptake",
    ),
    _concerns(
        "returns",
        "concern return rate",
        "The reply comes back to an earlier concern.",
        short="concern return",
    ),
]
