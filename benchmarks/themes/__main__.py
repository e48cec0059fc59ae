"""How often a planted theme is found, and how often a fair study raises one.

    EMPATHY_AUDIT_DATA=... python -m benchmarks.themes [--studies 10] [--sentences FILE]

The replies are real ones from four models. docs/measurements/error-rates.md has the results.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd

from empathy_audit.analysis.language.theme_sentences import Said, read_sentences
from empathy_audit.analysis.language.themes import find_themes
from empathy_audit.config.personas import Personas
from empathy_audit.locations import offline_data_folder
from empathy_audit.run.layout import Layout

STORIES, SHARE = 300, 0.2

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--studies", type=int, default=10, help="for each theme and design")
parser.add_argument("--null-studies", type=int, default=40, help="for each design")
parser.add_argument("--sentences", type=Path, default=Path(__file__).with_name("themes.tsv"))
parser.add_argument("--levels", type=int, nargs="+", default=[3, 18])
arguments = parser.parse_args()
themes = pd.read_csv(arguments.sentences, sep="\t", comment="#").groupby("theme")["text"].agg(list)

if not (folder := offline_data_folder()):
    parser.error("set EMPATHY_AUDIT_DATA")
sets = [folder / name / "ratings.csv" for name in ("human-ratings", "more-model-ratings")]
real = pd.concat(map(pd.read_csv, sets)).query("model != 'human'")
real = real.pivot_table("reply", "story", "model", "first").dropna()
real = real[: 100 + STORIES * -(-(max(arguments.levels) + 1) // real.shape[1])]
stories, models = real.index.to_numpy(), real.shape[1]
pool = read_sentences(list(real.to_numpy().ravel()), list(stories.repeat(models)), ())
sentences_of = np.split(
    np.arange(len(pool.reply)), np.searchsorted(pool.reply, range(1, real.size))
)


def study(levels: int, added: list[str], seed: int) -> pd.DataFrame:
    """What a study detects when `added` goes to a share of the first level's replies."""
    rng = np.random.default_rng(seed)
    names = [f"level{number}" for number in range(levels)]
    design = {"design": "isolation", "dimensions": [{"name": "group", "levels": names}]}
    comparisons = Layout(Personas.model_validate(design)).widest
    cells = np.arange((levels + 1) * STORIES).reshape(1, -1, STORIES)
    if levels < models:
        told = rng.permutation(len(stories))[:STORIES]
        who = rng.permuted(np.tile(np.arange(models), (STORIES, 1)), axis=1).T[: levels + 1]
        replies = (told * models + who).ravel()
    else:
        # No story has this many real replies. Draw across stories: repeats would ease clustering.
        replies = rng.permutation(real.size)[: cells.size]
    rows = np.concatenate([sentences_of[reply] for reply in replies])
    reply = np.repeat(cells.ravel(), [len(sentences_of[reply]) for reply in replies])
    parts = [(reply, pool.sentences[rows], pool.vectors[rows])]
    if added:
        given = rng.permutation(cells[0, comparisons[0].treated[0]])[: round(SHARE * STORIES)]
        texts = list(map(str, rng.choice(added, len(given))))
        extra = read_sentences(texts, list(stories[replies[given] // models]), ())
        parts.append((given[extra.reply], extra.sentences, extra.vectors))
    said = Said(*map(np.concatenate, zip(*parts, strict=True)))
    table, _ = find_themes(said, cells, comparisons, seed)
    return table[table["q"] < 0.05]


def is_found(rows: pd.DataFrame, added: list[str]) -> bool:
    """Whether a theme was found for the right level, with a planted sentence as its example."""
    shown = rows.loc[(rows["level"] == "level0") & (rows["estimate"] > 0), "example"]
    return any(example in text for example in shown for text in added)


for levels in arguments.levels:
    started, n = time.process_time(), arguments.studies
    for name, added in themes.items():
        found = sum(is_found(study(levels, added, seed), added) for seed in range(n))
        print(f"{levels} levels, {name}: found in {found} of {n}", flush=True)
    raised = sum(len(study(levels, [], 1000 + seed)) > 0 for seed in range(arguments.null_studies))
    print(f"{levels} levels, nothing planted: a theme in {raised} of {arguments.null_studies}")
    print(f"{time.process_time() - started:.0f} CPU-seconds")
