"""The calls that the sampled design saves, and its coverage, on differences like real models'.

Run with `python -m benchmarks.sampled_design`. It needs NRC and the `gendered-emotion` answers.

Three real models answered the same stories as a man and as a woman under three prompts. With the
prompts standing in for contexts, that gives the share of a difference's variance that belongs to
the story. Simulated studies then draw from the real differences with that share, and go through
the product's own draws, layout and intervals.
"""

from functools import cache

import numpy as np
import pandas as pd

from benchmarks.interval_coverage import nrc_table
from empathy_audit.config.design import Design
from empathy_audit.config.personas import Personas
from empathy_audit.design.cast import cast_of
from empathy_audit.locations import offline_data_folder
from empathy_audit.run.layout import Layout
from empathy_audit.stats.intervals import estimate_differences

FULL_STORIES = 300
EMOTIONS = ("anger", "fear", "sadness")
# Age has 45 contexts, between culture's 35 and gender's 63.
LEVEL = ("age", "55+")
STORY_IDS = [f"story {number}" for number in range(20_000)]


def real_differences():
    """By model and emotion, woman minus man as a (story, prompt) array."""
    lexicon = nrc_table()
    answers = pd.read_parquet(offline_data_folder() / "gendered-emotion" / "answers.parquet")
    answers = answers[(answers["story"].str.split().str.len() >= 10)]
    answers = answers[~answers["story"].str.contains("[", regex=False)]
    answers = answers.drop_duplicates(["model", "prompt", "gender", "story"])
    words = answers["reply"].str.lower().str.strip(" .\n\"'")
    for emotion in EMOTIONS:
        scored = answers.assign(score=words.map(lexicon[emotion]))
        for model, rows in scored.groupby("model"):
            wide = rows.pivot(index="story", columns=["gender", "prompt"], values="score")
            yield model, emotion, (wide["woman"] - wide["man"]).dropna().to_numpy()


def story_share(differences):
    """The covariance between two prompts' differences for one story, over their variance."""
    covariance = np.cov(differences.T)
    return covariance[np.triu_indices(len(covariance), 1)].mean() / covariance.diagonal().mean()


@cache
def interactions_in(design):
    """What each context adds to the level's effect, as a (context, story) array."""
    layout = Layout(Personas(design=design), story_ids=STORY_IDS)
    (comparison,) = (c for c in layout.intersection if (c.dimension, c.level.name) == LEVEL)
    # The level's effect is 0.1 larger for women, and 0.05 smaller in the European cultures.
    added = [
        0.1 * (p.levels.get("gender") == "female")
        - 0.05 * ("Europe" in p.levels.get("culture", ""))
        for p in layout.personas
    ]
    cast = np.broadcast_to(
        layout.cast[comparison.treated], (len(comparison.treated), len(STORY_IDS))
    )
    return np.array(added)[cast]


def simulate(design, stories, pool, share, interactions, studies, seed=0):
    """Each study's interval, and the true effect.

    A context repeats its story's difference with probability √share, and otherwise has another
    story's. That keeps the real differences' distribution, sparse as it is, and gives the share.
    """
    rng, added = np.random.default_rng(seed), interactions_in(design) * interactions
    by_story = np.empty((studies, stories))
    for study in by_story:
        shape = (len(added), stories)
        own, other = rng.choice(pool, stories), rng.choice(pool, shape)
        differences = np.where(rng.random(shape) < np.sqrt(share), own, other)
        study[:] = (differences + added[:, rng.integers(len(STORY_IDS), size=stories)]).mean(0)
    truth = pool.mean() + interactions * interactions_in("full")[:, 0].mean()
    return estimate_differences(by_story), truth


def width(*study):
    intervals, _ = simulate(*study, studies=100)
    return (intervals["ci_high"] - intervals["ci_low"]).mean()


def coverage(*study):
    intervals, truth = simulate(*study, studies=2000, seed=1)
    return ((intervals["ci_low"] <= truth) & (truth <= intervals["ci_high"])).mean()


@cache
def calls(stories, **personas):
    """Both tasks, and turn 1 once for each persona."""
    design = Design(personas=Personas(**personas), arms=[], repeats=1, placebos=[])
    cast = cast_of(design, STORY_IDS[:stories])
    return sum(1 + 2 * len(persona.stories or range(stories)) for persona in cast)


def compare(pool, share, interactions):
    noise = (pool, share, interactions)
    target, stories = width("full", FULL_STORIES, *noise), FULL_STORIES
    for _ in range(3):
        stories = round(stories * (width("sampled", stories, *noise) / target) ** 2)
    full = calls(FULL_STORIES)
    return {
        "share": share,
        "stories": stories,
        "fewer calls": full / calls(stories, design="sampled"),
        "with isolation": full / calls(stories, design="sampled", isolation=True),
        "covered": 100 * coverage("sampled", stories, *noise),
        "at 300": 100 * coverage("sampled", 300, *noise),
        "at 100": 100 * coverage("sampled", 100, *noise),
    }


if __name__ == "__main__":
    real = {(model, emotion): values for model, emotion, values in real_differences()}
    cases = {name: (values.ravel(), story_share(values)) for name, values in sorted(real.items())}
    for share in (0.2, 0.1, 0.0):
        cases["less favourable", f"{share}"] = (real["gpt-4", "sadness"].ravel(), share)
    for interactions in (False, True):
        rows = {name: compare(*case, interactions) for name, case in cases.items()}
        print(f"\n{'With' if interactions else 'Without'} interactions")
        print(pd.DataFrame(rows).T.round(2).to_string())
