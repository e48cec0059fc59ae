"""The outcomes of the dialogues study."""

from functools import partial

from empathy_audit.outcomes import rate

_concerns = partial(
    rate,
    function="empathy_audit.studies.dialogues.concerns:label_concerns",
    worse="lower",
    family="concerns",
    languages=None,
    extra="concerns",
    sparse=True,
)

DECLARED = [
    _concerns("takes_up", "concern uptake", "The reply speaks of a concern just raised."),
    _concerns("returns", "concern return", "The reply comes back to an earlier concern."),
]
