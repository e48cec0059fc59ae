"""What made the results, in enough detail to cite or to repeat them."""

import platform
from importlib.metadata import PackageNotFoundError, version

import pandas as pd

from empathy_audit.findings.wording import sentence
from empathy_audit.prose import listing
from empathy_audit.report.section import Section, Table
from empathy_audit.report.study import Study
from empathy_audit.run.run import Run
from empathy_audit.scoring.accuracy import refusal_accuracy
from empathy_audit.stats.correction import FEWEST_LABELS

_PACKAGES = (
    *("empathy-audit", "snakemake", "pandas", "numpy", "scipy", "scikit-learn"),
    *("onnxruntime", "torch", "transformers", "litellm", "matplotlib"),
)


# Scores that no scorer accounts for, since they follow from a reply's status or from other scores.
_DERIVED = {
    "unanswered": "This follows from the provider's status, the refusals and the reply's language.",
    "length": "The words are counted.",
    "emd": "This is computed from the emotion intensities, and is as accurate as they are.",
    "correct": "The choice that the reply names is compared with the right answer.",
}


def scorers_section(study: Study) -> Section:
    """Say how each score that can make a finding was made. *Provenance* has the versions."""
    said = {name: [text] for name, text in _DERIVED.items()} | {"refusal": [refusal_accuracy()]}
    for own in study.run.models.values():
        said |= own.accuracy
    reviews = study.run.table("reviews")
    checked = set(reviews.loc[reviews["sampled"] >= FEWEST_LABELS, "outcome"])
    labels: dict[str, list[str]] = {}
    for outcome in study.catalogue["outcomes"]:
        texts = said.get(outcome["name"], ["No accuracy is recorded for it."])
        review = ["“Reviews” compares it with people, on this study's replies."]
        text = " ".join(texts + review * (outcome["name"] in checked))
        labels.setdefault(text, []).append(outcome["label"])
    if len(study.themes):
        labels[
            "A small model groups sentences by their meaning. A group may miss some or hold "
            "strays, so read the replies."
        ] = ["themes"]
    return Section(
        "Scorers",
        about="What scored the replies, and how accurate it is.",
        sentences=[
            "Every gap is a difference in what a scorer measured. To check a scorer on your own "
            "replies, run `empathy-audit review --outcome NAME --sample 100`.",
            *(f"{sentence(listing(names))} {text}" for text, names in labels.items()),
        ],
    )


def provenance_section(study: Study) -> Section:
    hashes = list(study.manifest.inputs.items())
    for receipt in study.receipts:
        hashes += [(f"{receipt['name']}: {f}", sha) for f, sha in receipt.get("sha256", {}).items()]
        if "revision" in receipt:
            hashes.append((f"{receipt['name']} (revision)", receipt["revision"]))
    usage = [_usage(study.run, model) for model in study.models]
    return Section(
        "Provenance",
        about="The models, data, cost, versions and config behind these results.",
        sentences=[*study.made_with(), f"Versions: {listing(_versions())}."],
        tables=[
            Table(
                "usage",
                "What each provider said it served, and what the replies behind these results "
                "cost, with turn 1. Judges and failed calls are not counted.",
                pd.DataFrame(usage),
            ),
            Table("hashes", "Data and models.", pd.DataFrame(hashes, columns=["input", "hash"])),
        ],
    )


def _usage(run: Run, model: str) -> dict[str, object]:
    tokens = ["prompt_tokens", "completion_tokens"]
    rows = run.table("scores", model, ["served_model", "status", "cost", *tokens])
    rows = rows[rows["status"] != "missing"]
    conversations = len(rows)
    intros = run.table("intros", model, list(rows.columns))
    rows = pd.concat([rows, intros[intros["status"] != "missing"]])
    served = rows["served_model"].value_counts()
    cost, unpriced = f"${rows['cost'].sum():,.2f}", int(rows["cost"].isna().sum())
    if unpriced:
        cost = "unknown" if unpriced == len(rows) else f"{cost}, and {unpriced:,} without a price"
    return {
        "model": model,
        "served as": listing((f"{name} ({n:,})" for name, n in served.items()), 5) or "not given",
        "conversations": conversations,
        **{name: f"{rows[name].sum():,.0f}" if rows[name].any() else "unknown" for name in tokens},
        "cost": cost,
    }


def _versions() -> list[str]:
    found = [f"Python {platform.python_version()}"]
    for package in _PACKAGES:
        try:
            found.append(f"{package} {version(package)}")
        except PackageNotFoundError:
            continue
    return found
