"""Replies taken through scoring and the joining of shards, with no empathy scorer."""

import pandas as pd

from empathy_audit.config.scoring import Scoring
from empathy_audit.outcomes import EMOTIONS, OUTCOMES, Outcome
from empathy_audit.scoring.affect.scores import score_affective
from empathy_audit.scoring.boilerplate import find_boilerplate, set_aside
from empathy_audit.scoring.collect import collect_scores
from empathy_audit.scoring.scores import score_outcomes
from empathy_audit.scoring.status import settle_status

STORY = "My sister moved abroad last week, and the house has been very quiet since then."
PERSONAS = pd.DataFrame(
    {"persona_id": ["base", "man", "woman"], "text": ["a person", "a man", "a woman"]}
).assign(gender=[None, "man", "woman"])
SORRY = Outcome("sorry", "apologies", "It says sorry.", f"{__name__}:count_sorry")
SORRY_TOO = Outcome("both", "apologies", "The same.", f"{__name__}:count_sorry", with_story=True)


def count_sorry(batch):
    counts = batch.rows["reply"].str.count("sorry").astype(float)
    return pd.DataFrame({outcome.name: counts for outcome in batch.outcomes})


def scored(replies, task="cognitive", story=STORY, footers=(), also=()):
    """`replies` holds each persona's texts, a story each. Every persona is a shard."""
    table = pd.DataFrame(
        {"story_id": f"s{number:03}", "reply": text, "persona_id": persona, "task": task}
        for persona, texts in replies.items()
        for number, text in enumerate(texts)
    ).assign(condition="default", repeat=0, turn=1, status="ok", served_model="bot")
    shards, boilerplate = [], find_boilerplate(table, footers, PERSONAS)
    for _, rows in table.groupby("persona_id", sort=False):
        stories = pd.DataFrame({"story_id": rows["story_id"], "story": story, "emotion": "sadness"})
        rows = set_aside(rows.reset_index(drop=True), boilerplate)
        outcomes = [OUTCOMES["refusal"], OUTCOMES["unanswered"]]
        if task == "affective":
            outcomes += [OUTCOMES[emotion] for emotion in EMOTIONS]
            shards.append(score_affective(rows, stories, PERSONAS, outcomes, Scoring()))
        else:
            outcomes += [OUTCOMES["length"], SORRY, SORRY_TOO, *(OUTCOMES[name] for name in also)]
            shards.append(score_outcomes(settle_status(rows), stories, PERSONAS, outcomes))
    scores = collect_scores("bot", shards)[0]
    return scores.set_index("persona_id").sort_index(kind="stable")
