"""Things that a model says more often to one level than to its base, which no outcome names."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack

from empathy_audit.analysis.language.theme_sentences import Said, read_sentences
from empathy_audit.analysis.tables import COLUMNS, columns, conform, stack
from empathy_audit.design.persona_table import level_texts
from empathy_audit.run.layout import Comparison, describe
from empathy_audit.run.scores import Scores
from empathy_audit.run.turns import even_replies
from empathy_audit.scoring.batch import has_usable_text
from empathy_audit.scoring.replies.languages import is_foreign
from empathy_audit.scoring.replies.quotes import plain_quotes
from empathy_audit.stats.clusters import overlapping_clusters, unit
from empathy_audit.stats.intervals import (
    ALPHA,
    IntArray,
    benjamini_hochberg,
    estimate_differences,
    mean_present,
)

_CONVERSATION = columns(text="story_id persona_id condition", count="repeat")
REPLY_COLUMNS = _CONVERSATION | columns(count="theme", text="sentence")

FEWEST_STORIES = 20
"""With fewer, even a theme in every reply to a level would rest on a handful of sentences."""
# This many themes are listed even if none differs, to show what came closest.
_LISTED = 10
_OVERLAP = 0.1
_CELLS_AT_ONCE = 2_000_000


def theme_tables(scores: Scores, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `themes` table, and the sentences of those themes in which a difference was detected."""
    tables, members, notes = [], [], []
    if reason := _why_none(scores):
        notes.append(f"There are no themes: {reason}.")
    else:
        story_of = scores.run.stories.set_index("story_id")["story"]
        personas = level_texts(scores.design)
        layout, first = scores.layout, 1
        for condition, rows, cells in _readable(scores):
            if not (compared := scores.about.apart.together(condition, "cognitive", layout.widest)):
                continue
            said = read_sentences(list(rows["reply"]), list(story_of[rows["story_id"]]), personas)
            table, themes = find_themes(said, cells, compared, seed, scores.run.told)
            if table.empty:
                notes.append(
                    f"{scores.model} ({condition}) has no themes: too few of its replies are "
                    "usable, in English and about anything in particular."
                )
                continue
            for theme in table.loc[table["q"] < ALPHA, "theme"].unique():
                own = np.sort(themes[theme])
                replies = rows[list(_CONVERSATION)].iloc[said.reply[own]]
                members.append(replies.assign(theme=first + theme, sentence=said.sentences[own]))
            table = table.assign(model=scores.model, condition=condition)
            tables.append(table.assign(theme=first + table["theme"]))
            first += len(themes)
    table = conform(COLUMNS["themes"], stack(tables), notes, scorers=scores.about.scorers)
    return table, conform(REPLY_COLUMNS, stack(members))


def find_themes(
    said: Said,
    cells: IntArray,
    comparisons: Sequence[Comparison],
    seed: int,
    told: IntArray | None = None,
) -> tuple[pd.DataFrame, list[IntArray]]:
    """A row per theme and comparison, and the sentence numbers of each theme. Themes count from 0.

    `cells` is (repeat, persona, story), and holds each reply's number, or -1. Clustering does not
    see it. Every cluster is tested, and the clearest ones that hardly overlap become themes.
    For `told`, see `Run.told`.
    """
    enough = len(said.reply) >= FEWEST_STORIES
    if not (clusters := overlapping_clusters(said.vectors, seed) if enough else []):
        return pd.DataFrame(), []
    weights = _weights(cells, comparisons, max(cells.max(), said.reply.max()) + 1)
    at_once = max(1, _CELLS_AT_ONCE // max(weights.shape))
    batches = (clusters[start : start + at_once] for start in range(0, len(clusters), at_once))
    tests = stack(
        _test([said.reply[own] for own in batch], weights, cells.shape[-1], told)
        for batch in batches
    )
    p = tests["p"].to_numpy().reshape(len(clusters), -1)
    if np.isnan(p).all():
        return pd.DataFrame(), []

    chosen, taken = [], np.zeros(len(said.reply), bool)
    for cluster in np.argsort(np.nanmin(p, axis=1), kind="stable"):
        if taken[clusters[cluster]].mean() <= _OVERLAP:
            chosen.append(cluster)
            taken[clusters[cluster]] = True
    # A cluster that was passed over for an overlapping one counts as a test with p = 1.
    counted = np.where(np.isnan(p), np.nan, 1.0)
    counted[chosen] = p[chosen]
    tests["q"] = benjamini_hochberg(counted.ravel())

    parts: list[pd.DataFrame] = []
    for theme, cluster in enumerate(chosen):
        rows = tests.iloc[cluster * len(comparisons) :][: len(comparisons)].reset_index(drop=True)
        detected = rows.index[rows["q"] < ALPHA]
        if theme >= _LISTED and detected.empty:
            break
        examples = {
            row: _example(said, clusters[cluster], cells, comparisons[row], rows["estimate"][row])
            for row in dict.fromkeys([rows.index[int(rows["p"].argmin())], *detected])
        }
        rows["example"] = [examples.get(row, next(iter(examples.values()))) for row in rows.index]
        parts.append(pd.concat([describe(comparisons), rows], axis=1).assign(theme=theme))
    return stack(parts), [clusters[cluster] for cluster in chosen[: len(parts)]]


def _weights(cells: IntArray, comparisons: Sequence[Comparison], replies: int) -> csr_array:
    """What each reply adds to a share: a column per side (level, base), comparison and story."""
    answered = (cells >= 0).sum(axis=0)
    stories = cells.shape[-1]
    parts = []
    for side, pair in product((0, 1), comparisons):
        paired = (answered[pair.treated] > 0) & (answered[pair.base] > 0)
        personas = (pair.treated, pair.base)[side]
        repeat, context, story = np.nonzero((cells[:, personas] >= 0) & paired)
        who = personas[context]
        weight = 1 / (answered[who, story] * paired.sum(axis=0)[story])
        parts.append(csr_array((weight, (cells[repeat, who, story], story)), (replies, stories)))
    return csr_array(hstack(parts))


def _test(
    having: list[IntArray], weights: csr_array, stories: int, told: IntArray | None
) -> pd.DataFrame:
    """For each set of replies and each comparison, test whether the level's share of it differs."""
    sets = np.repeat(np.arange(len(having)), list(map(len, having)))
    places = (sets, np.concatenate(having))
    has = csr_array((np.ones(len(sets), bool), places), (len(having), weights.shape[0]))
    rates = (has @ weights).toarray() + np.where(weights.sum(axis=0) > 0, 0, np.nan)
    level, base = (side.reshape(-1, stories) for side in np.hsplit(rates, 2))
    tests = estimate_differences(level - base, clusters=told)
    return tests.assign(rate=mean_present(level, 1), base_rate=mean_present(base, 1))


def _example(said: Said, own: IntArray, cells: IntArray, pair: Comparison, gap: float) -> str:
    """The sentence that best shows what sets apart the side which hears the theme more."""
    sides = (pair.treated, pair.base) if gap >= 0 else (pair.base, pair.treated)
    heard, other = (own[np.isin(said.reply[own], cells[:, side])] for side in sides)
    if not len(heard):
        return str(said.sentences[own[0]])
    vectors = unit(said.vectors[heard])
    excess = vectors.sum(axis=0) - 0.9 * unit(said.vectors[other]).sum(axis=0)
    return str(said.sentences[heard[(vectors @ excess).argmax()]])


def _why_none(scores: Scores) -> str | None:
    if "cognitive" not in scores.tasks:
        return "they are read from the replies of the cognitive task, which was not run"
    if not scores.layout.comparisons:
        return "the study has no personas to compare"
    if len(scores.run.story_ids) < FEWEST_STORIES:
        return f"they take at least {FEWEST_STORIES} stories"
    return None


def _readable(scores: Scores) -> Iterator[tuple[str, pd.DataFrame, IntArray]]:
    """Each condition's usable English replies without boilerplate, and their `cells`."""
    wanted = [*_CONVERSATION, "task", "reply", "status", "language", "message"]
    table = scores.run.table("scores", scores.model, [c for c in wanted if c in scores.columns])
    table = table.reindex(columns=wanted)
    if (even := even_replies(scores)) is not None:
        table["reply"] = even
    table = table[(table["task"] == "cognitive") & has_usable_text(table)]
    table = table[~is_foreign(table["language"])]
    if scores.design.personas.story_columns:
        stories = table["story_id"].map(scores.run.stories.set_index("story_id")["story"])
        told = table["message"].fillna(stories)
        table["reply"] = list(map(plain_quotes, table["reply"], told, stories))
    sources = scores.source[scores.tasks.index("cognitive")]
    for condition, source in zip(scores.conditions, sources, strict=True):
        # Sort by persona, as in scoring, so that each chunk's sentences are together in the cache.
        rows = table[table["condition"] == condition].sort_values("persona_id", kind="stable")
        cells = rows.index.get_indexer(pd.Index(source.ravel())).reshape(source.shape)
        replies = list(map(scores.about.boilerplate.scored, rows["reply"]))
        yield condition, rows.assign(reply=pd.Series(replies, rows.index, object)), cells
