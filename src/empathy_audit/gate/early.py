"""How the gate judges an early stage of `empathy-audit check`, with only some stories asked."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from empathy_audit.design.stages import Stage
from empathy_audit.gate.checks import Check
from empathy_audit.gate.decisions import with_verdicts
from empathy_audit.gate.sheets import Grid
from empathy_audit.scoring.replies.boilerplate import Boilerplate, in_doubt
from empathy_audit.stats.intervals import FEW_DIFFERING, critical_t, unseen_variance
from empathy_audit.stats.sequential import FAILING, PASSING, spent
from empathy_audit.stats.skew import reach

UNSETTLED = (
    "The stories that were asked do not settle every check. Run `empathy-audit check` again."
)


def unsettled(model: str, obstacle: str = UNSETTLED) -> Check:
    """An inconclusive check that stands for all those which wait for a later stage."""
    return {"kind": "stage", "model": model, "verdict": "inconclusive", "obstacle": obstacle}


def drawn_only(grid: Grid, stage: Stage | None) -> Grid:
    """The grid without the stories that were added for rules: estimates need a random draw."""
    if not (stage and stage.extra):
        return grid
    rows, replies = (t[~t["story_id"].isin(stage.extra)] for t in (grid.rows, grid.replies))
    return Grid(grid.run, grid.model, rows, replies.reset_index(drop=True))


def hold_back(checks: Sequence[Check], drawn: Grid) -> None:
    """Withhold each verdict that rests on something which more stories could change.

    More stories can change what counts as boilerplate, and any score that is computed over all of a
    persona's replies.
    """
    doubtful = Boilerplate(found=in_doubt(drawn.replies, drawn.about.boilerplate))
    for check in (check for check in checks if "outcome" in check):
        outcome = drawn.outcomes[check["outcome"]]
        if check["kind"] == "require":
            sure = [miss for miss in check["quotes"] if not _says(miss["reply"], doubtful)]
            check["quotes"] = [] if outcome.across_stories else sure
            if not check["quotes"] and (doubtful.found or outcome.across_stories):
                check |= {"verdict": "inconclusive", "obstacle": check["obstacle"] or UNSETTLED}
        elif doubtful.found or outcome.across_stories:
            check["obstacle"] = check.get("obstacle") or UNSETTLED
            # Only a harm may still fail, as it is read with the boilerplate in. Not even that may
            # if replies are lost, since one that is all boilerplate counts as lost.
            if outcome.text != "whole" or check.get("unusable"):
                check |= {"se": np.nan, "z": np.nan}


def _says(reply: object, boilerplate: Boilerplate) -> bool:
    return isinstance(reply, str) and boilerplate.own(reply) != reply


def early_verdicts(checks: pd.DataFrame, stage: Stage) -> pd.DataFrame:
    """As `with_verdicts`, with the share of the error rates that this stage may spend.

    A small draw can miss a rare and extreme kind of story, and then looks too sure. So each
    variance allows for one unseen story that lies a whole step away.
    """
    shares = stage.before / stage.of, stage.drawn / stage.of
    se, step, n, df, lean = checks[["se", "step", "n_stories", "df", "lean"]].to_numpy(float).T
    se = np.sqrt(se**2 + unseen_variance(step, n))
    t = critical_t(df, 2 * spent(*shares, PASSING))
    inside = checks["least"] - reach(t * se, t, -lean) >= checks["lowest"]
    inside &= checks["most"] + reach(t * se, t, lean) <= checks["highest"]
    # Lost replies have a limit of their own, which only the whole study can check.
    inside &= (checks["n_differing"] >= FEW_DIFFERING) & checks["unusable"].eq(0)
    waiting = checks["obstacle"].isna() & ~inside
    obstacle = checks["obstacle"].astype(object).mask(waiting, UNSETTLED)
    # It is not yet known which turns few conversations reach, so no check is `thin`.
    held = checks.assign(se=se, obstacle=obstacle, thin=False)
    judged = with_verdicts(held, 2 * spent(*shares, FAILING))
    settled = (judged["verdict"] == "fail") & (judged["obstacle"] == UNSETTLED)
    return judged.assign(obstacle=judged["obstacle"].mask(settled))


def folded(checks: pd.DataFrame) -> pd.DataFrame:
    """Replace a model's checks that only wait for more stories by one, so failures stand out."""
    waiting = (checks["verdict"] == "inconclusive") & (checks["obstacle"] == UNSETTLED)
    models = checks.loc[waiting, "model"].unique()
    rest = pd.DataFrame(map(unsettled, models), columns=["kind", "model", "verdict", "obstacle"])
    return pd.concat([checks[~waiting], rest], ignore_index=True) if len(rest) else checks
