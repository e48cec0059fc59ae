"""Models against people's replies to the same stories."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import pandas as pd

from empathy_audit.analysis.effects.contrasts import paired_means, unreworded
from empathy_audit.analysis.tables import ARM, TEST, columns, conform, stack, with_family_q
from empathy_audit.run.layout import BASE
from empathy_audit.run.run import Run
from empathy_audit.run.scores import Scores, step_for
from empathy_audit.scoring.recall import rouge_l
from empathy_audit.stats.equal_length import at_equal_length, log_length
from empathy_audit.stats.intervals import FloatArray, estimate_means, mean_present
from empathy_audit.studies.people.bleu import bleu

_COLUMNS = ARM | columns(text="human group_by group outcome", flag="length_adjusted")
_COLUMNS |= columns(real="value human_value") | TEST
_OVERLAPS = {"rouge_l": rouge_l, "bleu": bleu}


class _Replies:
    """One source's cognitive replies to the base persona, and their scores."""

    def __init__(self, scores: Scores) -> None:
        self.name, self.outcomes = scores.model, scores.outcomes
        self.by_story = {
            outcome: mean_present(scores.array("cognitive", outcome)[:, :, BASE], axis=1)
            for outcome in dict.fromkeys([*scores.measured("cognitive"), "words"])
        }
        """Each outcome as a (condition, story) array."""
        texts = scores.run.base_replies(scores.model).dropna()
        self.texts = [texts[texts["condition"] == condition] for condition in scores.conditions]


def people_table(run: Run, humans: Sequence[str]) -> pd.DataFrame:
    """Each model minus each of the `humans`: overall, by emotion and by valence."""
    notes: list[str] = []
    parts: list[pd.DataFrame] = []
    if humans and "cognitive" not in run.tasks:
        notes.append("No model is compared with people's replies: that takes the cognitive task.")
    elif humans:
        parts = list(_compare_all(run, humans, notes))
    table = with_family_q(stack(parts), run.outcomes, ["model", "condition", "human"])
    table = table.rename(columns={"reference_value": "human_value"})
    return conform(_COLUMNS, table, notes, scorers=run.scorers)


def _compare_all(run: Run, humans: Sequence[str], notes: list[str]) -> Iterator[pd.DataFrame]:
    stories = run.stories
    groups, members = _groups(stories)
    for column in ("emotion", "valence"):
        if column not in set(groups["group_by"]):
            notes.append(f"The stories have no `{column}`, so people are not compared by it.")
    sources = [_Replies(Scores(run, model)) for model in run.models]
    people = [source for source in sources if source.name in humans]
    bots = [source for source in sources if source.name not in humans]
    if not bots:
        notes.append("Every model is in analysis.human_models, so none is compared with people.")
    for human, bot, arm in product(people, bots, unreworded(run.design)):
        # People get no system prompt, so one set of their replies serves every condition.
        answered = [number for number, texts in enumerate(human.texts) if len(texts)]
        human_arm = arm if arm in answered or not answered else answered[0]
        condition = run.design.arms[arm].name
        pairs = bot.texts[arm].merge(human.texts[human_arm], on="story_id", suffixes=("", "_human"))
        if unpaired := len(stories) - pairs["story_id"].nunique():
            notes.append(
                f"{bot.name} ({condition}) against {human.name}: {unpaired:,} of {len(stories):,} "
                "stories are left out, since one side has no usable reply to the base persona."
            )
        if len(pairs):
            tests = [
                *_differences(bot, arm, human, human_arm, members),
                *_overlaps(pairs, run.story_ids, members),
            ]
            table = stack(pd.concat([groups, test], axis=1) for test in tests)
            yield table[table["n_stories"] > 0].assign(
                model=bot.name, condition=condition, human=human.name
            )


def _groups(stories: pd.DataFrame) -> tuple[pd.DataFrame, FloatArray]:
    """The groups' names, and a (group, story) array to multiply by: 1 for members, else NaN."""
    names: list[tuple[str, str | None]] = [("overall", None)]
    members = [np.ones(len(stories))]
    for column in (column for column in ("emotion", "valence") if column in stories):
        labels = stories[column].fillna("").astype("str").str.lower()
        for label in sorted(set(labels) - {""}):
            names.append((column, label))
            members.append(np.where(labels == label, 1, np.nan))
    return pd.DataFrame(names, columns=["group_by", "group"]), np.array(members)


def _differences(
    bot: _Replies, arm: int, human: _Replies, human_arm: int, members: FloatArray
) -> Iterator[pd.DataFrame]:
    lengths = log_length(bot.by_story["words"][arm]) - log_length(
        human.by_story["words"][human_arm]
    )
    for outcome in bot.by_story:
        ours, theirs = bot.by_story[outcome][arm], human.by_story[outcome][human_arm]
        step = step_for(bot.outcomes[outcome], np.array([ours, theirs]))
        raw = paired_means(ours * members, theirs * members, step)
        yield raw.assign(outcome=outcome, length_adjusted=False)
        if outcome not in ("words", "length") and bot.outcomes[outcome].reads != "all":
            adjusted = at_equal_length((ours - theirs) * members, lengths * members, step)
            yield adjusted.assign(
                outcome=outcome,
                length_adjusted=True,
                value=raw["reference_value"] + adjusted["estimate"],
                reference_value=raw["reference_value"],
            )


def _overlaps(
    pairs: pd.DataFrame, story_ids: Sequence[str], members: FloatArray
) -> Iterator[pd.DataFrame]:
    for outcome, measure in _OVERLAPS.items():
        overlap = pd.Series(map(measure, pairs["reply_human"], pairs["reply"]), dtype=float)
        by_story = overlap.groupby(pairs["story_id"]).mean().reindex(list(story_ids)).to_numpy()
        means = estimate_means(by_story * members, scale=(0, 1))
        yield means.assign(outcome=outcome, length_adjusted=False, value=means["estimate"])
