"""Alpha spending: the test level of each early look at a growing sample (Lan and DeMets 1983).

The spending functions are from Kim and DeMets's (1987) power family. Each look is tested at the
alpha added since the previous look, which is valid however the looks are correlated. The early
looks stop at half of the sample, which leaves the gate's usual one-sided ALPHA / 2 for the last
look.
"""

from empathy_audit.stats.intervals import ALPHA

FAILING = 1
"""The exponent for stopping with a failure. It spends alpha evenly."""
PASSING = 3
"""The exponent for stopping with a pass. It spends late, like O'Brien and Fleming's bounds."""


def spent(before: float, now: float, exponent: float) -> float:
    """The one-sided level of a look at the share `now` of the sample, after a look at `before`."""
    return float(ALPHA * (now**exponent - before**exponent))
