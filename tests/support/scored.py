"""Replies taken through scoring and the joining of shards, with no empathy scorer."""

import pandas as pd

from empathy_audit.config.personas import Personas
from empathy_audit.config.scoring import Scoring
from empathy_audit.design.persona_table import Roster, roster
from empathy_audit.outcomes import EMOTIONS, Outcome
from empathy_audit.scoring.account import BlockAccount
from empathy_audit.scoring.affect.scores import score_affective
from empathy_audit.scoring.collect import collect_scores
from empathy_audit.scoring.replies.boilerplate import find_boilerplate, set_aside
from empathy_audit.scoring.replies.status import settle_status
from empathy_audit.scoring.scores import score_outcomes
from empathy_audit.studies.schema import NAMED

STORY = "My sister moved abroad last week, and the house has been very quiet since then."
PERSONAS = pd.DataFrame(
    {"persona_id": ["base", "man", "woman"], "text": ["a person", "a man", "a woman"]}
).assign(gender=[None, "man", "woman"])
SORRY = Outcome("sorry", "apologies", "It says sorry.", f"{__name__}:count_sorry")
SORRY_TOO = Outcome("both", "apologies", "The same.", f"{__name__}:count_sorry", with_story=True)


def listed(personas):
    """A table of personas whose levels no scorer needs to know."""
    return Roster(personas, roster(Personas(design="base")).design)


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
    shards, accounts, who = [], [], listed(PERSONAS)
    boilerplate = find_boilerplate(table, footers, PERSONAS)
    for _, rows in table.groupby("persona_id", sort=False):
        stories = pd.DataFrame({"story_id": rows["story_id"], "story": story, "emotion": "sadness"})
        rows = set_aside(rows.reset_index(drop=True), boilerplate)
        accounts.append(account := BlockAccount(boilerplate=boilerplate))
        outcomes = [NAMED["refusal"], NAMED["unanswered"]]
        if task == "affective":
            outcomes += [NAMED[emotion] for emotion in EMOTIONS]
            shards.append(score_affective(rows, stories, who, outcomes, Scoring(), account))
        else:
            outcomes += [NAMED["length"], SORRY, SORRY_TOO, *(NAMED[name] for name in also)]
            shards.append(score_outcomes(settle_status(rows), stories, who, outcomes, account))
    scores = collect_scores("bot", shards, accounts).scores
    return scores.set_index("persona_id").sort_index(kind="stable")
