"""Whether a table of recorded replies has anything to compare its levels with."""

from collections.abc import Collection, Iterable

from empathy_audit.config.personas import Dimension
from empathy_audit.design.personas import PLACEBO, Persona
from empathy_audit.errors import AuditError
from empathy_audit.prose import listing


def check_bases(
    source: str, dimensions: Iterable[Dimension], cast: Iterable[Persona], found: Collection[str]
) -> list[str]:
    """Check that each dimension's base level has replies.

    Returns a note for each dimension whose base level has none, and raises an error if that leaves
    no dimension to compare.

    `found` are the ids of the personas that have replies.
    """
    stated = [p.levels for p in cast if p.id in found and PLACEBO not in p.levels]
    faults, comparable = [], False
    for dimension in dimensions:
        seen = {levels.get(dimension.name) for levels in stated}
        others = [level.name for level in dimension.compared if level.name in seen]
        if others and dimension.reference not in seen:
            faults.append(_fault(source, dimension, others))
        elif others:
            comparable = True
    if faults and not comparable:
        raise AuditError(" ".join(faults))
    return faults


def _fault(source: str, dimension: Dimension, others: list[str]) -> str:
    name = dimension.name
    if dimension.reference is not None:
        return (
            f"{source} has no row whose `{name}` is its reference, `{dimension.reference}`, so "
            f"{listing(others, 5)} can be compared with nothing. Add such rows, or name another "
            "`reference`."
        )
    fix = "add rows"
    if len(others) > 1:
        fix = (
            f"add `reference: {others[0]}` to that dimension under personas.dimensions, to compare "
            f"the other levels with {others[0]}. Or add rows"
        )
    return (
        f"{source} states a `{name}` in every row, so there is no base level (a blank) to compare "
        f"{listing(others, 5)} with: {fix} in which `{name}` is blank."
    )


def are_unpaired(tellings: int, stories: int) -> bool:
    """Whether hardly any story was told by more than one persona, as in a log."""
    return tellings <= 1.1 * stories
