"""Overlapping clusters of embedding vectors, from many narrow ones up to a few broad ones."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage
from scipy.sparse import csr_array

from empathy_audit.stats.intervals import IntArray

Vectors = NDArray[np.float32]

_AXES = 80
# Any single clustering splits some real groups, so three are made, with at most these numbers of
# centres.
_CENTRES = (200, 400, 800)
_SMALLEST = 8
_FITTED, _ROUNDS, _CHUNK = 40_000, 8, 10_000
# A cluster whose mean vector is shorter than this is dropped: its members have too little in
# common.
_COHERENT = 0.4


def overlapping_clusters(vectors: NDArray[Any], seed: int) -> list[IntArray]:
    """Each cluster's rows. `vectors` are of about one length, and may be small integers.

    Spherical k-means is fitted to a sample's principal axes, and its centres are then joined by
    average linkage. Every branch of that tree is a cluster.
    """
    rng = np.random.default_rng(seed)
    fitted = rng.permutation(len(vectors))[:_FITTED]
    sample = vectors[fitted].astype(np.float32)
    sample -= (mean := sample.mean(axis=0))
    axes = np.linalg.eigh(sample.T @ sample).eigenvectors[:, -_AXES:]
    points = [unit((chunk - mean) @ axes) for chunk in _chunks(vectors)]
    sample = unit(sample @ axes)

    clusters = []
    for most in _CENTRES:
        count = max(2, min(most, len(sample) * most // (_SMALLEST * max(_CENTRES))))
        sums, sizes = _k_means(sample, sample[rng.permutation(len(sample))[:count]])
        leaf = np.concatenate([_nearest(chunk, unit(sums)) for chunk in points])
        ends = np.bincount(leaf, minlength=len(sums)).cumsum()
        members = np.split(np.argsort(leaf, kind="stable"), ends[:-1])
        clusters += [
            np.concatenate([members[own] for own in branch])
            for branch in _branches(unit(sums))
            if np.linalg.norm(sums[branch].sum(axis=0)) >= _COHERENT * sizes[branch].sum()
        ]
    return [rows for rows in clusters if len(rows) >= _SMALLEST]


def unit(vectors: NDArray[Any]) -> Vectors:
    scaled = vectors.astype(np.float32)
    scaled /= np.linalg.norm(scaled, axis=-1, keepdims=True).clip(1e-9)
    return scaled


def _k_means(points: Vectors, centres: Vectors) -> tuple[Vectors, IntArray]:
    """The sum and the number of each centre's points. A centre that has none is dropped."""
    for _ in range(_ROUNDS):
        _, own, sizes = np.unique(
            _nearest(points, centres), return_inverse=True, return_counts=True
        )
        sums = csr_array((np.ones(len(own), np.float32), (own, np.arange(len(own))))) @ points
        centres = unit(sums)
    return sums, sizes


def _nearest(points: Vectors, centres: Vectors) -> IntArray:
    return np.concatenate([(chunk @ centres.T).argmax(axis=1) for chunk in _chunks(points)])


def _branches(centres: Vectors) -> list[list[int]]:
    branches = [[centre] for centre in range(len(centres))]
    if len(centres) > 1:
        for left, right in linkage(centres, "average")[:, :2].astype(int):
            branches.append(branches[left] + branches[right])
    return branches


def _chunks(rows: NDArray[Any]) -> Iterator[NDArray[Any]]:
    return (rows[start : start + _CHUNK] for start in range(0, len(rows), _CHUNK))
