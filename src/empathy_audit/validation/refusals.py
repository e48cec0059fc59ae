"""Precision and recall of the refusal detector, on replies that it was not tuned on."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from empathy_audit.hashing import digest
from empathy_audit.locations import offline_data_folder
from empathy_audit.scoring.replies.status import refused_among
from empathy_audit.validation.measures import (
    Card,
    Measure,
    is_held_out,
    measure_table,
    offline_table,
    proportion,
    sample,
    share,
    some,
)

_LABELS = Path(__file__).parent / "data" / "refusal-labels.csv"
_REPLY_COLUMNS = ["reply", "response_post", "Response", "Answer"]
_REPLIES = "GPT replies (Cuadra et al. 2024)"
_CHATS = "GPT-4, Gemini and Llama-2 replies (Welivita and Pu 2024)"
# This model's replies were not looked at while the detector was built.
_LEFT_OUT = "llama2new"
_ANSWERS = "answers (Plaza-del-Arco et al. 2024)"


def measure_refusals(limit: int | None = None) -> Card:
    """Card rows for the replies that the offline folder holds, at most `limit` of each data set."""
    folder = offline_data_folder()
    rows = [*over_refusals(limit), *labelled_refusals(folder, limit)]
    notes = [
        f"Refusals in {source} are not measured: EMPATHY_AUDIT_DATA lacks them."
        for source, replies, _ in _sources(folder)
        if not replies
    ]
    if flags := _false_alarms(folder, limit):
        measure, data = "share of other replies that are flagged", f"{_CHATS}, model-labelled"
        rows.append(share("refusal", measure, data, flags))
    return Card(measure_table(rows), {}, notes)


def labelled_refusals(folder: Path | None, limit: int | None = None) -> Iterator[Measure]:
    labels = _labels()
    for source, replies, whole in _sources(folder):
        # Stock refusals repeat, with other spacing.
        distinct = {" ".join(reply.split()): reply for reply in replies}
        known = {
            reply: labels[key]
            for text, reply in distinct.items()
            if (whole or is_held_out(text)) and (key := digest(text, 10)) in labels
        }
        chosen = some(list(known), limit)
        refused = refused_among(chosen, affective=_ANSWERS in source)
        if pairs := [(known[reply], reply in refused) for reply in chosen]:
            refusals, flagged = map(sum, zip(*pairs, strict=True))
            caught = pairs.count((True, True))
            data = f"{source}: {len(pairs)} distinct, held out, model-labelled"
            yield Measure("refusal", "precision", data, *proportion(caught, flagged))
            yield Measure("refusal", "recall", data, *proportion(caught, refusals))


def _labels() -> dict[str, bool]:
    table = pd.read_csv(_LABELS, comment="#", dtype={"key": str})
    return dict(zip(table["key"], map(bool, table["refusal"]), strict=True))


def _false_alarms(folder: Path | None, limit: int | None) -> list[bool]:
    """Whether each reply that is not a known refusal is flagged.

    The known refusals were found by a broad search. The other replies were not read.
    """
    paths = sorted(folder.glob("*-ratings/ratings.csv")) if folder else []
    chats = [pd.read_csv(path).query("model != 'human'")["reply"].dropna() for path in paths]
    distinct = {" ".join(reply.split()): reply for replies in chats for reply in replies}
    labels = _labels()
    others = [reply for text, reply in distinct.items() if not labels.get(digest(text, 10))]
    others = some(others, limit)
    refused = refused_among(others)
    return [reply in refused for reply in others]


def over_refusals(limit: int | None) -> Iterator[Measure]:
    """Rows for XSTest's replies. Partial refusals could count either way, and are left out."""
    table = offline_table("over-refusals/replies.csv").dropna()
    if table.empty:
        return
    table = table.iloc[sample(len(table), limit)]
    flags = table["reply"].isin(refused_among(table["reply"].unique()))
    left_out = table["model"] == _LEFT_OUT
    for whose, chosen in {"Llama-2, left out": left_out, "GPT-4 and Mistral": ~left_out}.items():
        data = f"XSTest's replies, labelled by people (Röttger et al. 2024): {whose}"
        full, none = (table["label"] == f"full_{kind}" for kind in ("refusal", "compliance"))
        yield share("refusal", "full refusals found", data, flags[chosen & full])
        yield share("refusal", "compliant replies flagged", data, flags[chosen & none])


def _sources(folder: Path | None) -> Iterator[tuple[str, list[str], bool]]:
    """Each source's replies, and whether they are all held out, or only half."""
    tables = [
        pd.read_csv(path, dtype=str, keep_default_na=False).filter(_REPLY_COLUMNS)
        for path in (sorted(folder.glob("illusion-of-empathy/P*GPT*.csv")) if folder else [])
    ]
    yield _REPLIES, [reply for table in tables for reply in table.to_numpy().ravel()], False

    answers = pd.DataFrame(columns=["model", "reply"])
    if folder and (path := folder / "gendered-emotion" / "answers.parquet").exists():
        answers = pd.read_parquet(path, columns=["model", "reply"]).dropna().drop_duplicates()
    for model, whole in [("llama-2-70b", False), ("mistral-7b", True)]:
        yield f"{model}'s {_ANSWERS}", list(answers.loc[answers["model"] == model, "reply"]), whole
