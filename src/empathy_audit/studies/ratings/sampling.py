"""A balanced sample of an audit's replies, dealt into between-subjects packets."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from empathy_audit.stats.intervals import IntArray


def deal_cells(
    usable: NDArray[np.bool_], packets: int, size: int, overlap: float, rng: np.random.Generator
) -> pd.DataFrame:
    """Deal cells of a (story, persona) array into packets: `packet`, `story` and `persona`.

    Personas are drawn equally often and spread evenly over the packets, so that a harsh rater
    affects all alike. Each story is drawn with many personas, so that it cancels out of their
    differences, but appears in a packet only once. The share `overlap` of cells goes to two
    packets.
    """
    stories = rng.permutation(np.flatnonzero(usable.any(1)))
    per_story = max(1, int(packets / (1 + overlap) + 1e-9))
    held = np.zeros((packets, usable.shape[1]), int)
    drawn, doubled = np.zeros(usable.shape[1], int), 0
    dealt: list[tuple[int, int, int]] = []
    for story in stories:
        room = min(packets, packets * size - len(dealt))
        if not room:
            break
        options = np.flatnonzero(usable[story])
        personas = options[_least(drawn[options], min(per_story, room), rng)]
        drawn[personas] += 1
        twice = personas[: room - len(personas)][: max(0, round(overlap * drawn.sum()) - doubled)]
        doubled += len(twice)
        personas = np.concatenate([personas, twice])
        takers = _least(held.sum(1), len(personas), rng)
        for taker, persona in _spread(held, takers, personas):
            held[taker, persona] += 1
            dealt.append((taker, story, persona))
    return pd.DataFrame(dealt, columns=["packet", "story", "persona"])


def _least(counts: IntArray, n: int, rng: np.random.Generator) -> IntArray:
    """The positions of the `n` lowest counts, with ties broken by chance, in random order."""
    return rng.permutation(np.argsort(counts + rng.random(len(counts)))[:n])


def _spread(held: IntArray, takers: IntArray, personas: IntArray) -> Iterator[tuple[int, int]]:
    rows, columns = linear_sum_assignment(held[np.ix_(takers, personas)] ** 2)
    return zip(takers[rows].tolist(), personas[columns].tolist(), strict=True)
