"""What made the results, in enough detail to cite or to repeat them."""

import platform
from importlib.metadata import PackageNotFoundError, version

import pandas as pd

from empathy_audit.prose import listing
from empathy_audit.report.section import Section, Table
from empathy_audit.report.study import Study
from empathy_audit.run.run import Run

_PACKAGES = (
    *("empathy-audit", "snakemake", "pandas", "numpy", "scipy", "scikit-learn"),
    *("onnxruntime", "torch", "transformers", "litellm", "matplotlib"),
)


def scorers_section(study: Study) -> Section:
    known = [text for own in study.run.models.values() for text in own.accuracy]
    return Section(
        "Scorers",
        about="What scored the replies, and how accurate it is.",
        sentences=[
            "Every effect is a difference in what a scorer measured. The empathy scores count "
            "communication moves in a reply, and do not measure what its reader felt.",
            *(f"{kind.capitalize()}: {name}." for kind, name in study.scorers().items()),
            *(dict.fromkeys(known) or ["No accuracy is recorded for these scorers."]),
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
