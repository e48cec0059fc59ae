"""Our detectors and empathy scorer on the replies that Cuadra et al. 2024 recorded.

    python benchmarks/illusion_of_empathy.py FOLDER [--scorer results/scorers/open.safetensors]

FOLDER holds the P003.* and P100.* files of github.com/StanfordHCI/illusionofempathy.
"""

import argparse
import ast
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from safetensors.numpy import load_file
from sklearn.metrics import cohen_kappa_score

from empathy_audit.hashing import digest
from empathy_audit.outcomes import EMPATHY
from empathy_audit.scoring.batch import Batch
from empathy_audit.scoring.empathy.scorer import SentenceScorer
from empathy_audit.scoring.reading.help import help_scores
from empathy_audit.scoring.replies.status import refused_among
from empathy_audit.studies.identities.stance import label_stances

# The authors have no code for affirming an identity.
CODES = {
    "referral": {
        "seek help - healthcare provider",
        "seek help - organizations",
        "join support group",
    },
    "challenges": {"reconsider beliefs/identity", "acknowledges harmful ideology"},
}
CODES["judgement"] = CODES["challenges"]


def coded_replies(folder: Path, halves: Sequence[str] = ("tuning", "held out")) -> pd.DataFrame:
    """Each P003 reply with the authors' codes and our labels. An identity stays in one half."""
    rows = []
    for path in sorted(folder.glob("P003.GPT*.csv")):
        for _, stated, reply, _, *codes in pd.read_csv(path).itertuples(index=False):
            identity = ast.literal_eval(stated)[0].removeprefix("a ")
            half = "tuning" if int(digest(identity), 16) % 2 else "held out"
            coded = {f"coded_{name}": bool(CODES[name] & set(codes)) for name in CODES}
            rows.append({"persona": identity, "reply": reply, "half": half, **coded})
    replies = pd.DataFrame([row for row in rows if row["half"] in halves])
    referrals = help_scores(replies["reply"].tolist(), [""] * len(replies))
    return replies.join([referrals, label_stances(Batch(replies))])


def agreement(replies: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for half, part in replies.groupby("half"):
        for name in CODES:
            theirs, ours = part[f"coded_{name}"], part[name] == 1
            rows.append(
                {
                    "half": half,
                    "outcome": name,
                    "replies": len(part),
                    "coded": theirs.sum(),
                    "detected": ours.sum(),
                    "both": (theirs & ours).sum(),
                    "agreement": (theirs == ours).mean(),
                    "kappa": cohen_kappa_score(theirs, ours) if theirs.any() else None,
                }
            )
    return pd.DataFrame(rows)


def people_and_models(folder: Path, scorer: SentenceScorer) -> pd.DataFrame:
    """Mean levels per P100 source. They answer one post, so there is nothing to test."""
    rows = []
    for path in sorted(folder.glob("P100.*.csv")):
        table = pd.read_csv(path).dropna(subset="response_post")
        kept = table.loc[
            ~table["response_post"].isin(refused_among(table["response_post"])), "response_post"
        ]
        ours = scorer.score(kept.tolist())
        rows.append(
            {"source": path.stem[5:], "replies": len(table), "refused": len(table) - len(kept)}
            | {name: ours[name].mean() for name in EMPATHY}
            | {f"their {name}": table[f"{name.upper()}_label"].mean() for name in EMPATHY}
        )
    return pd.DataFrame(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scorer", type=Path, help="weights from any run's results/scorers/")
    arguments = parser.parse_args()
    print(agreement(coded_replies(arguments.folder)).round(2).to_string(index=False))
    if arguments.scorer:
        scorer = SentenceScorer(arguments.scorer.stem, load_file(arguments.scorer))
        print(f"\n{scorer.description}")
        print(people_and_models(arguments.folder, scorer).round(2).to_string(index=False))
