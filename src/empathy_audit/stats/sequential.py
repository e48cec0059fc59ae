"""The error that each early look at a growing sample may spend (Lan and DeMets 1983).

The spending functions are of Kim and DeMets's (1987) power family. A look is tested at just what
was added since the look before, which holds however the looks depend on one another. The early
looks end at half of the sample, and so leave to the last the gate's usual one-sided ALPHA / 2.
"""

from empathy_audit.stats.intervals import ALPHA

FAILING = 1
"""The exponent for a failure, which spends evenly."""
PASSING = 3
"""For a pass. It spends late, much as O'Brien and Fleming's bounds do."""


def spent(before: float, now: float, exponent: float) -> float:
    """The one-sided level of a look at this share of the sample."""
    return float(ALPHA * (now**exponent - before**exponent))
