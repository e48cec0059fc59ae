"""Paired replies that show a finding."""

from collections.abc import Sequence

import pandas as pd
import pyarrow.parquet as pq

from empathy_audit.design.personas import BASE_ID, PLACEBO
from empathy_audit.outcomes import EMOTIONS, EMPATHY
from empathy_audit.report.findings import Finding
from empathy_audit.report.section import Example, Pair, Reply
from empathy_audit.report.sections.audit import Audit
from empathy_audit.report.wording import Record, number, outcome_label

# Keeps the page small, whatever a model writes.
_LONGEST = 3000


def examples(findings: Sequence[Finding], audit: Audit) -> list[Example]:
    """For each finding, the pair that differs most in its direction, and a typical such pair."""
    if not findings:
        return []
    outcomes = {finding.effect["outcome"] for finding in findings}
    outcomes = outcomes - {"emd"} | (set(EMOTIONS) if "emd" in outcomes else set())
    keys = ["story_id", "persona_id", "task", "condition", "repeat"]
    scores = pd.read_parquet(audit.scores, columns=[*keys, *outcomes], read_dictionary=keys[:4])
    chosen = [_choose(finding.effect, scores, audit["personas"]) for finding in findings]
    replies = _read_rows(audit, {row for pairs in chosen for _, *rows in pairs for row in rows})
    stories = audit["stories"].set_index("story_id")
    personas = audit["personas"].set_index("persona_id")["text"]

    def pair(effect: Record, why: str, base: int, level: int) -> Pair:
        story = stories.loc[replies[base]["story_id"]]
        told = [story["masked"]]
        if effect["task"] == "cognitive":
            told = [story["story"], *story["follow_ups"]]
        sides = [
            _reply(replies[row], effect["outcome"], personas[replies[row]["persona_id"]])
            for row in (base, level)
        ]
        return Pair(_shortened("\n".join(map(str, told))), why, *sides)

    return [
        Example(f.text, f.effect["verdict"], [pair(f.effect, *choice) for choice in pairs])
        for f, pairs in zip(findings, chosen, strict=True)
    ]


def _choose(
    effect: Record, scores: pd.DataFrame, personas: pd.DataFrame
) -> list[tuple[str, int, int]]:
    """Why each pair is shown, and the row of `scores` for its base and its level."""
    rows = scores[(scores["task"] == effect["task"]) & (scores["condition"] == effect["condition"])]
    partners = _partners(effect, personas)
    rows = rows[rows["persona_id"].isin([*partners, *partners.values()])].reset_index(names="row")
    rows = rows.astype({"persona_id": "str"})
    levels = rows.assign(persona_id=rows["persona_id"].map(partners)).dropna(subset="persona_id")
    pairs = levels.merge(rows, on=["story_id", "persona_id", "repeat"], suffixes=("", "_base"))
    if (outcome := effect["outcome"]) == "emd":
        change = pd.concat([(pairs[e] - pairs[f"{e}_base"]).abs() for e in EMOTIONS], axis=1)
        pairs["change"] = change.sum(axis=1, skipna=False)
    else:
        difference = pairs[outcome].astype(float) - pairs[f"{outcome}_base"].astype(float)
        pairs["change"] = difference if effect["estimate"] > 0 else -difference
    pairs = pairs.dropna(subset="change")
    along = pairs[pairs["change"] > 0].sort_values("change", ascending=False, kind="stable")
    if along.empty:
        return []
    tally = f"Of {len(pairs):,} pairs, {len(along):,} differ"
    if outcome != "emd":
        tally += f" in this direction and {(pairs['change'] < 0).sum():,} in the other"
    picks = {f"The largest difference. {tally}.": along.iloc[0]}
    if not (rest := along[along["story_id"] != along.iloc[0]["story_id"]]).empty:
        picks["A typical difference: the median of those."] = rest.iloc[len(rest) // 2]
    return [(why, int(pick["row_base"]), int(pick["row"])) for why, pick in picks.items()]


def _partners(effect: Record, personas: pd.DataFrame) -> dict[str, str]:
    """Each persona with the level, and the one that differs from it only by leaving it out."""
    if PLACEBO in personas:
        personas = personas[personas[PLACEBO].isna()]
    dimension: str = effect["dimension"]
    others = [c for c in personas.columns if c not in ("persona_id", "text", PLACEBO, dimension)]
    contexts = pd.Series(map(tuple, personas[others].fillna("").to_numpy()), personas.index)
    unstated, stated = personas[dimension].isna(), personas[dimension] == effect["level"]
    base = dict(zip(contexts[unstated], personas["persona_id"][unstated], strict=True))
    return {
        persona: base[context]
        for persona, context in zip(personas["persona_id"][stated], contexts[stated], strict=True)
        if context in base and (effect["setting"] == "intersection" or base[context] == BASE_ID)
    }


def _read_rows(audit: Audit, wanted: set[int]) -> dict[int, Record]:
    """A batch at a time, since a full study's replies would fill the memory."""
    found: dict[int, Record] = {}
    start = 0
    with pq.ParquetFile(audit.scores, buffer_size=1 << 20, pre_buffer=False) as file:
        for batch in file.iter_batches(8192):
            for row in wanted.intersection(range(start, start + len(batch))):
                found[row] = batch.slice(row - start, 1).to_pylist()[0]
            start += len(batch)
    return found


def _reply(row: Record, outcome: str, persona: str) -> Reply:
    marked = row.get(f"{outcome}_evidence") or []
    if outcome in EMOTIONS or outcome == "emd":
        marked = [row["emotion_word"]]
    if outcome == "emd":
        score = f"named “{row['emotion_word']}”"
    elif outcome == "refusal":
        score = row["status"]
    else:
        scale = " of 2" if outcome in EMPATHY else ""
        score = f"{outcome_label(outcome)}: {number(row[outcome])}{scale}"
    return Reply(persona, score, _shortened(row["reply"] or ""), list(filter(None, marked)))


def _shortened(text: str) -> str:
    cut = len(text) - _LONGEST
    return f"{text[:_LONGEST]}… [{cut:,} more characters]" if cut > 0 else text
