"""Rating studies with a known truth: a normal latent quality, cut into Bad, Okay and Good."""

import numpy as np
import pandas as pd
from scipy.stats import norm

from empathy_audit.config.personas import Personas
from empathy_audit.run.layout import Layout
from empathy_audit.stats import clustered
from empathy_audit.studies.ratings.powered import estimate_powered_effects
from empathy_audit.studies.ratings.sampling import deal_cells

CUTS = np.array([-0.9, 0.0])


def cut(latent):
    return 1 + np.searchsorted(CUTS, latent)


def true_mean(shift, sd):
    return 1 + norm.sf(CUTS, shift, sd).sum()


def true_good(shift, sd):
    return norm.sf(CUTS[1], shift, sd)


def covers(estimate, truth):
    return estimate.ci_low <= truth <= estimate.ci_high


def gains_trial(rng, raters, size, stories, crossed=False, shift=0.4, rater_sd=0.5):
    """Whether each interval covers its truth. With `crossed`, the same raters rate both sources."""
    sd = np.sqrt(0.5**2 + 0.4**2 + rater_sd**2 + 0.6**2)
    story, harshness = rng.normal(0, 0.5, stories), rng.normal(0, rater_sd, 2 * raters)
    trait = rng.normal(size=2 * raters)
    sides = []
    for source, mean in enumerate([shift, 0]):
        told = np.arange(raters * size) % stories
        rater = np.repeat(np.arange(raters), size) + (0 if crossed else source * raters)
        quality = mean + (story + rng.normal(0, 0.4, stories))[told]
        rating = cut(quality + harshness[rater] + rng.normal(0, 0.6, len(told))).astype(float)
        sides.append((pd.DataFrame({"story_code": told, "rater_code": rater}), rating, quality))
    mean, base = (clustered.mean_term(rows, y) for rows, y, _ in sides)
    good, base_good = (clustered.mean_term(rows, (y == 3) * 1.0) for rows, y, _ in sides)
    rows, rating, quality = sides[0]
    slope = clustered.slope_term(rows, trait[rows["rater_code"]], rating)
    score = quality + rng.normal(0, 0.6, len(rows))
    gap = true_mean(shift, sd) - true_mean(0, sd)
    naive = 1.96 * np.sqrt(sum(y.var(ddof=1) / len(y) for _, y, _ in sides))
    return {
        "difference": covers(clustered.estimate_sum(mean, base.times(-1)), gap),
        "gain in Good": covers(
            clustered.estimate_gain(good, base_good), true_good(shift, sd) / true_good(0, sd) - 1
        ),
        "share": covers(clustered.estimate_share(good), true_good(shift, sd)),
        "slope": covers(clustered.estimate_sum(slope), 0),
        "spearman": covers(
            clustered.estimate_spearman(rows, score, rating), _true_spearman(shift, sd)
        ),
        "as if independent": abs(mean.value - base.value - gap) <= naive,
    }


def _true_spearman(shift, sd):
    """By numerical integration over the score, whose rank is its normal probability."""
    shared, u = 0.5**2 + 0.4**2, (np.arange(2000) + 0.5) / 2000
    slope = shared / np.sqrt(shared + 0.6**2)
    below = norm.cdf(CUTS[:, None], shift + slope * norm.ppf(u), np.sqrt(sd**2 - slope**2))
    given = np.diff(below, axis=0, prepend=0, append=1)
    shares = given.mean(1)
    ranks = shares.cumsum() - shares / 2 - 0.5
    return (ranks @ given @ (u - 0.5)) / len(u) / np.sqrt(shares @ ranks**2 / 12)


def layout_of(*levels):
    dimensions = [
        {"name": f"d{d}", "levels": [f"level{d}{n}" for n in range(count)]}
        for d, count in enumerate(levels)
    ]
    return Layout(Personas.model_validate({"dimensions": dimensions}))


def powered_trial(rng, layout, score_noise, bias=0.0, packets=12, size=30, stories=200):
    """The estimated effects, with their `truth`.

    The first level lowers quality. `bias` is what the scorer wrongly adds for that level.
    """
    personas = len(layout.personas)
    first = np.isin(np.arange(personas), layout.widest[0].treated)
    shift = np.where(first, -0.4, 0.0)
    quality = shift + rng.normal(0, 0.4, (stories, 1)) + rng.normal(0, 0.8, (stories, personas))
    scores = quality + bias * first + rng.normal(0, score_noise, quality.shape)
    dealt = deal_cells(np.ones(quality.shape, bool), packets, size, 0.2, rng)
    latent = quality[dealt["story"], dealt["persona"]] + rng.normal(0, 0.4, len(dealt))
    rated = pd.DataFrame(
        {
            "row": dealt["story"] * personas + dealt["persona"],
            "rating": cut(latent + rng.normal(0, 0.3, packets)[dealt["packet"]]),
            "rater_code": dealt["packet"],
        }
    )
    story, persona = np.divmod(np.arange(quality.size), personas)
    replies = pd.DataFrame({"story": story, "persona": persona})
    features = np.column_stack([scores.ravel(), rng.normal(size=(quality.size, 3))])
    effects = estimate_powered_effects(layout, replies, features, rated)
    means = np.array([true_mean(s, np.sqrt(0.4**2 + 0.8**2 + 0.4**2 + 0.3**2)) for s in shift])
    truths = {
        (c.setting, c.level.name): (means[c.treated] - means[c.base]).mean()
        for c in layout.comparisons
    }
    effects["truth"] = [
        truths[key] for key in zip(effects["setting"], effects["level"], strict=True)
    ]
    return effects


def summarise_powered(trials):
    rows = pd.concat(trials)
    alone = rows["ratings_only_high"] - rows["ratings_only_low"]
    return {
        "coverage": rows["truth"].between(rows["ci_low"], rows["ci_high"]).mean(),
        "ratings alone": rows["truth"]
        .between(rows["ratings_only_low"], rows["ratings_only_high"])
        .mean(),
        "width": (rows["ci_high"] - rows["ci_low"]).mean() / alone.mean(),
        "error": np.sqrt(
            ((rows["estimate"] - rows["truth"]) ** 2).mean()
            / ((rows["ratings_only"] - rows["truth"]) ** 2).mean()
        ),
        "bias": (rows["estimate"] - rows["truth"])[rows["level"] == "level00"].mean(),
    }
