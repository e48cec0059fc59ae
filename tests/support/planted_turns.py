"""Planted scores for dialogues: a row per reply, which is joined as scoring would join it."""

import numpy as np
import pandas as pd

from empathy_audit.analysis.effects.by_turn import turn_effects
from empathy_audit.analysis.effects.estimation import estimate_effects, pair_outcomes
from empathy_audit.analysis.tables import COLUMNS, conform
from empathy_audit.findings.conclusions import conclude
from empathy_audit.outcomes import EMPATHY
from empathy_audit.run.turns import Turns
from empathy_audit.tables.parquet import write_parquet
from empathy_audit.terms import CONVERSATION
from tests.support.planted_scores import Planted

WHO = [{"name": "who", "levels": ["woman", "man"]}]


class Dialogues(Planted):
    """`rows` has a row per turn. Edit it, or drop a conversation's last turns, and then open."""

    def __init__(self, folder, turns=4, noise=0.05, **options):
        folder.mkdir(exist_ok=True)
        options = {"stories": 80, "dimensions": WHO, "tasks": ["cognitive"]} | options
        super().__init__(folder, noise=0, **options)
        self.stories["follow_ups"] = [[f"Turn {n + 2}." for n in range(turns - 1)]] * len(
            self.stories
        )
        self.rows = self.rows.merge(pd.DataFrame({"turn": range(1, turns + 1)}), how="cross")
        self.rows[list(EMPATHY)] += 0.6 + self.rng.normal(0, noise, (len(self.rows), 3))
        self.rows = self.rows.assign(dismissive=0.0, unanswered=0.0)

    def end(self, where):
        self.rows = self.rows[~self.rows.eval(where)]

    def open(self, model="m"):
        turns, grouped = self.rows, self.rows.groupby(list(CONVERSATION))
        numbers = turns.select_dtypes(np.floating).columns
        joined = grouped.first().assign(**grouped[numbers].mean())
        joined["reply"] = grouped["reply"].agg(lambda texts: "\n\n".join(texts.dropna()))
        self.rows = joined.drop(columns="turn").reset_index()
        scores = super().open(model)
        self.rows = turns
        write_parquet(turns, scores.run.path("turns", model))
        return scores

    def answer(self):
        """The report's conclusion. It also sets `effects` and `turn_effects`."""
        scores = self.open()
        turns = Turns.of(scores.run, "m")
        self.effects = estimate_effects(scores, pair_outcomes(scores, turns))[0].assign(model="m")
        by_turn = turn_effects(scores, turns).assign(model="m")
        self.turn_effects = conform(COLUMNS["turn_effects"], by_turn)
        write_parquet(self.turn_effects, scores.run.path("turn_effects", "m"))
        return conclude(scores.run, "m", self.effects, pd.DataFrame())
