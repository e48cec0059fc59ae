"""Picking diverse stories."""

import numpy as np
from numpy.typing import NDArray


def k_center(vectors: NDArray[np.float32], count: int) -> list[int]:
    """Rows chosen by K-center greedy (Sener and Savarese 2018), from the one nearest the centroid.

    Ties go to the earliest row, so a smaller sample is always a prefix of a larger one.
    """
    points = vectors.astype(np.float64)
    norms = (points**2).sum(axis=1)

    def distances(to: NDArray[np.float64]) -> NDArray[np.float64]:
        # Rounded, so that the last bits of the arithmetic do not break a tie.
        squared: NDArray[np.float64] = np.round(norms - 2 * points @ to + to @ to, 9)
        return squared

    chosen = [int(distances(points.mean(axis=0)).argmin())]
    nearest = np.full(len(points), np.inf)
    while len(chosen) < min(count, len(points)):
        nearest = np.minimum(nearest, distances(points[chosen[-1]]))
        nearest[chosen[-1]] = -np.inf
        chosen.append(int(nearest.argmax()))
    return chosen
