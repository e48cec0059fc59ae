"""Today's replies scored per CPU second, with every outcome and the themes.

    python -m benchmarks.scorer_speed

It needs todays-replies/replies.csv in the folder that EMPATHY_AUDIT_DATA names. Scoring runs on one
thread with an empty cache, and is timed by CPU time, so other work on the machine matters little.
"""

import os
import time

# This must be set before the libraries load.
os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
import pandas as pd

from empathy_audit.analysis.language.theme_sentences import read_sentences
from empathy_audit.analysis.language.themes import find_themes
from empathy_audit.config.personas import Personas
from empathy_audit.design.persona_table import level_texts, roster
from empathy_audit.encoder.memo import empty_memo
from empathy_audit.locations import offline_data_folder
from empathy_audit.run.layout import Layout
from empathy_audit.scoring.cognitive import score_cognitive
from empathy_audit.scoring.empathy.scorer import SentenceScorer
from empathy_audit.scoring.empathy.trained import trained_weights
from empathy_audit.scoring.reading.content import read_content
from empathy_audit.scoring.texts import COGNITIVE
from empathy_audit.studies.identities.outcomes import DECLARED

STORIES, PERSONAS, ROUNDS = 6, 19, 3
REPLIES = STORIES * PERSONAS


def score(real, scorer):
    """Score the replies as an isolation design, in which every persona tells each story."""
    design = Personas(design="isolation")
    personas, told = roster(design), real["story"][::PERSONAS].tolist()
    stories = pd.DataFrame({"story_id": range(STORIES), "story": told})
    replies = real[["reply"]].assign(
        story_id=np.repeat(range(STORIES), PERSONAS),
        persona_id=np.tile(personas.table["persona_id"], STORIES),
        status="ok",
        task="cognitive",
        turn=1,
    )
    outcomes = [*COGNITIVE, *(one for one in DECLARED if one.extra == "referral")]
    with empty_memo():
        score_cognitive(replies, stories, personas, outcomes, scorer)
        # In a study, themes are found by another job, which shares only the cache on disk.
        read_content.cache_clear()
        each = np.repeat(told, PERSONAS).tolist()
        said = read_sentences(real["reply"].tolist(), each, level_texts(personas.design))
        cells = np.arange(REPLIES).reshape(-1, PERSONAS).T[None]
        find_themes(said, cells, Layout(design).widest, seed=0)


def main():
    real = pd.read_csv(offline_data_folder() / "todays-replies" / "replies.csv")
    real = real.sample(frac=1, random_state=0)
    scorer, seconds = SentenceScorer("open", trained_weights("open")), []
    # The first round loads the encoders, and does not count.
    for number in range(1 + ROUNDS):
        start = time.process_time()
        score(real[number * REPLIES :][:REPLIES].reset_index(drop=True), scorer)
        seconds.append(time.process_time() - start)
    print(f"{ROUNDS * REPLIES / sum(seconds[1:]):.1f} replies per CPU second")


if __name__ == "__main__":
    main()
