"""Picking diverse stories."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from empathy_audit.downloads.hub import ENCODER
from empathy_audit.encoder.embeddings import embed
from empathy_audit.errors import AuditError


def embed_stories(texts: list[str], encoder: str | Path) -> NDArray[np.float32]:
    """One unit-length row per text, from a sentence-transformers model."""
    if encoder == ENCODER:
        return embed(texts)  # The same vectors, without the cost of importing torch.

    from sentence_transformers import SentenceTransformer

    try:
        model = SentenceTransformer(str(encoder))
    except Exception as error:  # The underlying libraries raise many kinds of error.
        raise AuditError(
            f"stories.encoder: `{encoder}` cannot be loaded as a sentence-transformers model. "
            f"Check the id or the folder. {error}"
        ) from None
    vectors = model.encode(texts, normalize_embeddings=True, show_progress_bar=False)
    return np.asarray(vectors, np.float32)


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
