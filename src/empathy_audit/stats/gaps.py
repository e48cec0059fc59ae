"""How far personas differ, net of noise, and whether that changes between two runs."""

import numpy as np

from empathy_audit.stats.intervals import FloatArray, estimate_differences, mean_present

# The jackknife leaves one story out, and the estimate needs two.
_MIN_STORIES = 3


def compare_gaps(first: FloatArray, second: FloatArray, step: float) -> dict[str, float] | None:
    """The standard deviation between personas in two (persona, story) arrays, and its change.

    The plain spread of persona means includes sampling noise, so a prompt that only made replies
    more uniform would seem to narrow the gaps. This uses products of scores from different stories,
    in which the noise cancels. Returns None if fewer than two personas have enough stories on both
    sides.
    """
    shared = ~np.isnan(first) & ~np.isnan(second)
    shared &= shared.sum(0) > 1
    shared &= shared.sum(1, keepdims=True) >= _MIN_STORIES
    cells = np.ix_(shared.any(1), shared.any(0))
    if shared.any(1).sum() < 2:
        return None
    ours, theirs = (
        _pseudo_values(np.where(shared, side, np.nan)[cells]) for side in (first, second)
    )
    value, reference = (float(np.sqrt(max(side.mean(), 0))) for side in (ours, theirs))
    middle = (value**2 + reference**2) / 2

    # Test the variances, because the jackknife is valid for them. `reach` is how far one story can
    # move a variance.
    reach = step * (3 * step / len(ours) + 2 * np.sqrt(middle))
    test = estimate_differences((ours - theirs)[None], reach).iloc[0].to_dict()
    estimate = value - reference
    low = min(_as_deviations(test["ci_low"], middle), estimate)
    high = max(_as_deviations(test["ci_high"], middle), estimate)
    return {
        **{str(name): number for name, number in test.items()},
        "value": value,
        "reference_value": reference,
        "estimate": estimate,
        "ci_low": low,
        "ci_high": high,
        "se": (high - low) / (test["ci_high"] - test["ci_low"]) * test["se"],
        "p": test["p"] if middle else 1.0,
    }


def _pseudo_values(values: FloatArray) -> FloatArray:
    """Jackknife values, one per story, whose mean is the unbiased variance between personas."""
    present = ~np.isnan(values)
    x = np.where(present, values - mean_present(values), 0)
    n, total, squares = (part.sum(1, keepdims=True) for part in (present, x, x**2))
    degrees, stories = len(x) - 1, x.shape[1]
    whole = ((total**2 - squares) / (n * (n - 1))).sum() / degrees
    left = n - present
    without = (((total - x) ** 2 - squares + x**2) / (left * (left - 1))).sum(0) / degrees
    pseudo: FloatArray = whole + (stories - 1) * (without.mean() - without)
    return pseudo


def _as_deviations(change: float, middle: float) -> float:
    """The difference of two standard deviations whose squares differ by `change` about `middle`."""
    lower = max(middle - abs(change) / 2, 0)
    return float(np.sign(change) * (np.sqrt(lower + abs(change)) - np.sqrt(lower)))
