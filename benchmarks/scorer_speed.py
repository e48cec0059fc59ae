"""Today's replies scored per CPU second, with every outcome and the themes, beside another commit.

    python -m benchmarks.scorer_speed [COMMIT]

It needs todays-replies/replies.csv in the folder that EMPATHY_AUDIT_DATA names. Each tree scores
the same replies in a process of its own, on one thread and with nothing remembered. They take
turns, and CPU time is used, so other work on the machine matters little.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from empathy_audit.config.personas import Personas
from empathy_audit.design import persona_table
from empathy_audit.encoder.memo import empty_memo
from empathy_audit.locations import offline_data_folder, project_folder
from empathy_audit.scoring.cognitive import score_cognitive
from empathy_audit.scoring.empathy.scorer import SentenceScorer
from empathy_audit.scoring.empathy.trained import trained_weights
from empathy_audit.scoring.reading.content import read_content
from empathy_audit.scoring.texts import COGNITIVE
from empathy_audit.studies.identities.outcomes import DECLARED

# This file also runs on the other commit, whose modules may be laid out the earlier way.
EARLIER = not hasattr(persona_table, "roster")
if EARLIER:
    from empathy_audit.analysis.layout import Layout
    from empathy_audit.analysis.theme_sentences import read_sentences
    from empathy_audit.analysis.themes import find_themes
else:
    from empathy_audit.analysis.language.theme_sentences import read_sentences
    from empathy_audit.analysis.language.themes import find_themes
    from empathy_audit.run.layout import Layout

STORIES, PERSONAS, ROUNDS = 6, 19, 3
REPLIES = STORIES * PERSONAS


def score(real, scorer):
    """As an isolation design does, in which every persona tells each story."""
    design = Personas(design="isolation")
    personas = (persona_table.persona_table if EARLIER else persona_table.roster)(design)
    ids = (personas if EARLIER else personas.table)["persona_id"]
    phrases = persona_table.level_texts(personas if EARLIER else personas.design)
    told = real["story"][::PERSONAS].tolist()
    stories = pd.DataFrame({"story_id": range(STORIES), "story": told})
    replies = real[["reply"]].assign(
        story_id=np.repeat(range(STORIES), PERSONAS),
        persona_id=np.tile(ids, STORIES),
        status="ok",
        task="cognitive",
        turn=1,
    )
    outcomes = [*COGNITIVE, *(one for one in DECLARED if one.extra == "referral")]
    with empty_memo():
        score_cognitive(replies, stories, personas, outcomes, scorer)
        read_content.cache_clear()  # Themes are another job, which has only the memo.
        said = read_sentences(real["reply"].tolist(), np.repeat(told, PERSONAS).tolist(), phrases)
        cells = np.arange(REPLIES).reshape(-1, PERSONAS).T[None]
        find_themes(said, cells, Layout(design).widest, seed=0)


def serve():
    """For each line that comes in, score new replies and print the CPU seconds."""
    real = pd.read_csv(offline_data_folder() / "todays-replies" / "replies.csv")
    real = real.sample(frac=1, random_state=0)
    scorer = SentenceScorer("open", trained_weights("open"))
    for turn, _ in enumerate(sys.stdin):
        start = time.process_time()
        score(real[turn * REPLIES :][:REPLIES].reset_index(drop=True), scorer)
        print(time.process_time() - start, flush=True)


def main(commit="990fc00"):
    from benchmarks.scale.earlier import earlier_checkout

    with tempfile.TemporaryDirectory() as scratch:
        trees = {commit: earlier_checkout(commit, Path(scratch)), "this tree": project_folder()}
        workers = {
            name: subprocess.Popen(
                [sys.executable, __file__, "--serve"],
                env=os.environ | {"PYTHONPATH": str(tree / "src"), "OMP_NUM_THREADS": "1"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
            for name, tree in trees.items()
        }
        seconds = {name: [] for name in trees}
        # The first round loads the layers, and does not count.
        for _ in range(1 + ROUNDS):
            for name, worker in workers.items():
                print(file=worker.stdin, flush=True)
                seconds[name].append(float(worker.stdout.readline()))
        for worker in workers.values():
            worker.communicate()
    rates = {name: ROUNDS * REPLIES / sum(own[1:]) for name, own in seconds.items()}
    for name, rate in rates.items():
        print(f"{name:10} {rate:5.1f} replies per CPU second, {rate / rates[commit]:.2f}x")


if __name__ == "__main__":
    serve() if sys.argv[1:] == ["--serve"] else main(*sys.argv[1:])
