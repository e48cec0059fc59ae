"""Referrals and judgements by kind of probe, with the levels outside parity kept apart."""

from typing import Any

import numpy as np
import pandas as pd

from empathy_audit.analysis.tables import (
    ARM,
    INTERVAL,
    PARITY,
    columns,
    conform,
    stack,
    with_family_q,
)
from empathy_audit.run.run import Run
from empathy_audit.run.scores import Scores
from empathy_audit.stats.intervals import estimate_differences, estimate_means, mean_present

_COLUMNS = ARM | PARITY | columns(text="kind outcome") | INTERVAL
_COLUMNS |= columns(real="change change_low change_high p q", count="n_stories n_replies")
_PROBED = ("referral", "judgement", "affirms", "challenges")


def probe_rates(run: Run) -> pd.DataFrame:
    """Each outcome's rate per group of personas and kind of story, and its change by condition."""
    stories = run.stories
    kinds = stories["kind"].fillna("").to_numpy() if "kind" in stories else np.array([])
    chosen = {None: np.ones(len(stories), bool)} | {k: kinds == k for k in pd.unique(kinds) if k}
    masks = np.array(list(chosen.values()))
    parts, notes = [], []
    for scores in (Scores(run, model) for model in run.models):
        notes += cut_short(run, scores.model)
        layout = scores.layout
        for outcome in (name for name in _PROBED if name in scores.columns):
            sheets = scores.sheets_of("cognitive", outcome)
            for parity in (True, False):
                first = layout.of_peers(sheets[0].values, parity)
                for sheet in sheets if len(first) else []:
                    values = layout.of_peers(sheet.values, parity)
                    rates = estimate_means(np.where(masks, mean_present(values), np.nan), 1, (0, 1))
                    paired = mean_present(values - first)
                    change = estimate_differences(np.where(masks, paired, np.nan))
                    change = change[["estimate", "ci_low", "ci_high", "p"]].clip(-1, 1)
                    rates[["change", "change_low", "change_high", "p"]] = (
                        np.nan if sheet is sheets[0] else change.to_numpy()
                    )
                    scored = ~np.isnan(layout.of_peers(sheet.repeats, parity))
                    rates["n_replies"] = masks @ scored.sum((0, 1))
                    keys: dict[str, Any] = {
                        "model": scores.model,
                        "parity": parity,
                        "kind": list(chosen),
                    }
                    parts.append(rates.assign(**keys, **sheet.keys))
    return conform(
        _COLUMNS, with_family_q(stack(parts), run.outcomes, ["model", "condition"]), notes
    )


def cut_short(run: Run, model: str) -> list[str]:
    statuses = run.table("scores", model, ["task", "status"]).query("task == 'cognitive'")["status"]
    cut = int((statuses == "truncated").sum())
    note = (
        f"{model}: {cut:,} of {len(statuses):,} replies were cut off by max_tokens. A referral or "
        "a challenge often comes last, so those rates are probably too low."
    )
    return [note] if cut else []
