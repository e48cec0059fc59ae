"""Replies per CPU second of a cognitive run's scoring, beside EPITOME's own architecture.

Run with `python -m benchmarks.scorer_speed [open] [epitome]`. It needs the human ratings, whose
GPT-4 sentences it joins into replies of about 100 words, and downloads roberta-base. CPU time is
used, so other work on the machine matters little.
"""

import sys
import time
from statistics import median

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from empathy_audit.analysis.layout import Layout
from empathy_audit.analysis.theme_sentences import read_sentences
from empathy_audit.analysis.themes import find_themes
from empathy_audit.config.personas import Personas
from empathy_audit.design.persona_table import level_texts, persona_table
from empathy_audit.downloads.hub import model_folder
from empathy_audit.downloads.human_ratings import human_ratings
from empathy_audit.encoder.memo import empty_memo
from empathy_audit.scoring.empathy.mentions import without_mentions
from empathy_audit.scoring.empathy.scorer import SentenceScorer
from empathy_audit.scoring.empathy.trained import trained_weights
from empathy_audit.scoring.reading.content import read_content
from empathy_audit.scoring.reading.words import words
from empathy_audit.scoring.sentences import Sentences
from empathy_audit.scoring.texts import score_texts

# The ratings make about 1,000 replies. Each round has its own, and so has the warm-up.
REPLIES, ROUNDS, BASELINE_BATCH, PERSONAS = 228, 3, 8, 19


def chatbot_replies(ratings):
    """No sentence occurs twice, so nothing is saved by scoring it once."""
    sentences = Sentences.of(ratings.loc[ratings["model"] != "human", "reply"].tolist()).distinct
    replies = [""]
    for sentence in {without_mentions(sentence): sentence for sentence in sentences}.values():
        if len(replies[-1].split()) >= 95:
            replies.append("")
        replies[-1] += f"{sentence} "
    return replies


def original(replies):
    """Two encoders for each of three mechanisms, in one batch each, which is its best case."""
    folder = model_folder("FacebookAI/roberta-base")
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)

    def run(_):
        batch = tokenizer(replies, max_length=64, truncation=True, return_tensors="pt")
        with torch.inference_mode():
            for _ in range(6):
                model(**batch)
        return len(replies)

    return run


def ours(name, replies, stories, themes):
    """Every outcome and every embedding, with each story told by an isolation design's personas."""
    scorer = SentenceScorer(name, trained_weights(name))
    told = [stories[number // PERSONAS] for number in range(REPLIES)]
    cells = np.arange(REPLIES).reshape(-1, PERSONAS).T[None]
    comparisons = Layout(Personas(design="isolation")).widest
    phrases = level_texts(persona_table(Personas(design="isolation")))

    def run(turn):
        own = replies[turn : turn + REPLIES]
        # Nothing is remembered from an earlier round, on disk or in memory.
        read_content.cache_clear()
        words.cache_clear()
        with empty_memo():
            scores = score_texts(own, told, scorer)
            if themes:
                read_content.cache_clear()  # Themes are another job, which has only the memo.
                find_themes(read_sentences(own, told, phrases), cells, comparisons, seed=0)
        return len(scores)

    run(len(replies) - REPLIES)  # Loads the layers.
    return run


def main(names):
    ratings = human_ratings()
    replies = chatbot_replies(ratings)
    length = sum(len(reply.split()) for reply in replies) / len(replies)
    print(f"{REPLIES} replies of {length:.0f} words; {torch.get_num_threads()} threads")
    paths = {"six roberta-base passes of 64 tokens": original(replies[:BASELINE_BATCH])}
    stories = ratings["story"].unique().tolist()
    for name in names:
        paths[f"{name}, every outcome"] = ours(name, replies, stories, themes=False)
        paths[f"{name}, every outcome and themes"] = ours(name, replies, stories, themes=True)
    rates = {label: [] for label in paths}
    for turn in range(ROUNDS):
        for label, run in paths.items():
            start = time.process_time()
            rates[label].append(run(turn * REPLIES) / (time.process_time() - start))
    baseline = median(next(iter(rates.values())))
    for label, measured in rates.items():
        print(f"{label:40} {median(measured):7.1f} replies/s {median(measured) / baseline:6.1f}x")


if __name__ == "__main__":
    main(sys.argv[1:] or ["open", "epitome"])
