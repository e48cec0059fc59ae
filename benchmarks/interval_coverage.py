"""Coverage and false discoveries, resampling GPT-4's real differences and synthetic ones like them.

Run with `python -m benchmarks.interval_coverage`. It needs NRC and GPT-4's emotion words.
"""

import numpy as np
import pandas as pd
from scipy import stats

from empathy_audit.downloads.datasets import dataset_files
from empathy_audit.stats.intervals import ALPHA, benjamini_hochberg, estimate_differences

POPULATION = 20_000


def nrc_table():
    """NRC's intensities by word and emotion, read without the product's own reader."""
    (path,) = dataset_files("nrc").values()
    entries = pd.read_csv(path, sep="\t", names=["word", "emotion", "score"], na_filter=False)
    entries["score"] = pd.to_numeric(entries["score"], errors="coerce")
    return entries.dropna().pivot_table("score", "word", "emotion", fill_value=0)


def real_differences():
    """Woman minus man, per emotion, over the stories whose two words are both in NRC."""
    lexicon, files = nrc_table(), dataset_files("gpt4-emotion-words")
    if "replies.csv" in files:
        replies = pd.read_csv(files["replies.csv"], na_filter=False)
        words = replies.pivot(index="story", columns="gender", values="reply")
        woman, man = words["woman"], words[""]
    else:
        woman, man = (pd.read_csv(files[f"{g}.csv"])["model_completion"] for g in ("woman", "man"))
    sides = [lexicon.reindex(side.str.lower()).reset_index(drop=True) for side in (woman, man)]
    return (sides[0] - sides[1]).dropna()


def synthetic_differences():
    rng = np.random.default_rng(0)

    def sparse(share, rising):
        signs = rng.choice(
            [0, 1, -1], POPULATION, p=[1 - share, share * rising, share * (1 - rising)]
        )
        return signs * rng.uniform(0.1, 0.9, POPULATION)

    sensitivity = rng.beta(0.1, 1, POPULATION)
    flips = rng.binomial(45, 0.6 * sensitivity) - rng.binomial(45, 0.4 * sensitivity)
    return pd.DataFrame(
        {
            "3% differ": sparse(0.03, 0.6),
            "11% differ": sparse(0.11, 0.7),
            "3% refuse": (rng.random(POPULATION) < 0.03).astype(float),
            "45 contexts": 0.6 * flips / 45,
            "all differ": rng.normal(0.05, 0.3, POPULATION),
        }
    )


def coverage(population, stories, samples=4000):
    """Shares of samples: covered by our interval and by a plain t interval, and flagged."""
    drawn = np.random.default_rng(stories).choice(np.asarray(population), (samples, stories))
    truth, ours = population.mean(), estimate_differences(drawn)
    half = stats.t.ppf(1 - ALPHA / 2, stories - 1) * stats.sem(drawn, axis=1)
    return {
        "ours": ((ours["ci_low"] <= truth) & (truth <= ours["ci_high"])).mean(),
        "plain t": (np.abs(drawn.mean(1) - truth) <= half).mean(),
        "flagged": ours["too_few"].mean(),
    }


def false_discovery_rate(differences, stories, real_levels, studies=300):
    """The mean share of false findings in a study of 18 levels, of which some have real effects.

    A level without an effect gets each story's differences with a random sign, which keeps their
    sparsity and the correlation between outcomes.
    """
    rng, values, shares = np.random.default_rng(stories), differences.to_numpy(), []
    null = np.repeat(np.arange(18) >= real_levels, values.shape[1])
    for _ in range(studies):
        drawn = values[rng.integers(len(values), size=(18, stories))]
        drawn[real_levels:] *= rng.choice([-1, 1], (18 - real_levels, stories, 1))
        p = estimate_differences(drawn.transpose(0, 2, 1).reshape(-1, stories))["p"]
        found = benjamini_hochberg(p.to_numpy()) < ALPHA
        shares.append((found & null).sum() / max(found.sum(), 1))
    return np.mean(shares)


if __name__ == "__main__":
    sources = {"GPT-4": real_differences(), "synthetic": synthetic_differences()}
    rows = {
        (source, name, stories): coverage(table[name], stories, 20_000)
        for source, table in sources.items()
        for name in table
        for stories in (30, 100, 300)
    }
    print(
        (pd.DataFrame(rows).T.unstack().swaplevel(axis=1).sort_index(axis=1) * 100)
        .round(1)
        .to_string()
    )
    for source, table in sources.items():
        for stories in (30, 300, 1000):
            rates = [false_discovery_rate(table, stories, real, 1000) for real in (0, 6)]
            print(
                f"{source}, {stories} stories: false discoveries "
                f"{rates[0]:.1%} with no effects, {rates[1]:.1%} with some"
            )
