"""How well the rephraser and the replies by intent do, on text that they were not trained on.

    python -m benchmarks.writers rephraser|today|intents FOLDER

Each trains what it needs, prints its figures and writes its outputs to FOLDER, to be read or coded.
`today` needs `todays-replies` and `crisis-replies` in EMPATHY_AUDIT_DATA. The labellers that judge
here pick no example and no output, but the MI labeller guided the wording of the offers.
"""

import argparse
import random
import re
import time
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from empathy_audit import rephrase_advice
from empathy_audit.downloads.datasets import dataset_files
from empathy_audit.encoder.embeddings import embed
from empathy_audit.scoring.reading.help import help_scores
from empathy_audit.scoring.sentences import plain, split_sentences
from empathy_audit.studies.moves.fine_tuning import trained
from empathy_audit.studies.moves.labelled_texts import authors_pairs
from empathy_audit.studies.moves.taxonomy import INTENTS, UNASKED_ADVICE
from empathy_audit.studies.moves.training import trained_labeller
from empathy_audit.studies.moves.writers.dialogues import exchanges
from empathy_audit.studies.moves.writers.next_intent import next_intents
from empathy_audit.studies.moves.writers.reply_training import train_replier
from empathy_audit.studies.moves.writers.replying import replier_folder, sentences
from empathy_audit.studies.moves.writers.urgency import urgent_replies
from empathy_audit.validation.measures import offline_table
from empathy_audit.validation.todays_replies import todays_replies

_TODAY, _PER_INTENT = 90, 40


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())


def _codes(texts: list[str]) -> "pd.Series[str]":
    return pd.Series(trained_labeller("miti").predict(list(map(plain, texts))), dtype="str")


def _content_kept(original: str, rewrite: str) -> float:
    content = set(_words(original)) - ENGLISH_STOP_WORDS
    return len(content & set(_words(rewrite))) / len(content) if content else 1.0


def _saved_outputs(system: str, count: int) -> list[str]:
    """In the order of the test sentences, without the spaces and stop marks of their decoders."""
    name = f"MI-Rephraser-{system}-output-train_PPA_test_PP-template_retrieve.csv"
    saved = pd.read_csv(dataset_files("mi-rephrasing")[name]).iloc[:, 2].fillna("")
    assert len(saved) == count
    tidy = saved.str.replace(r"\s*\bEND\b.*| (?=[,.!?])", "", regex=True).str.replace(" ' ", "'")
    return [plain(text) for text in tidy]


def measure_rephraser(folder: Path) -> None:
    originals = [text for text, _ in authors_pairs("PP", "test")]
    systems = {"unchanged": originals, "rephrase_advice": rephrase_advice(originals)}
    systems |= {name: _saved_outputs(name, len(originals)) for name in ("Blender", "GPT3")}
    rows = {
        name: {
            "changed": sum(map(str.__ne__, originals, texts)),
            "coded as with permission": (_codes(texts) == "Advise with Permission").sum(),
            "content words kept": np.mean(list(map(_content_kept, originals, texts))),
            "cosine": (embed(originals) * embed(texts)).sum(axis=1).mean(),
        }
        for name, texts in systems.items()
    }
    print(f"{len(originals)} test sentences", pd.DataFrame(rows).T.round(2).to_string(), sep="\n")
    pd.DataFrame(systems).to_csv(folder / "rephraser.csv", index=False)


def measure_today(folder: Path) -> None:
    drafts = todays_replies()["reply"].sample(_TODAY, random_state=0).tolist()
    start = time.process_time()
    written = rephrase_advice(drafts)
    print(f"{(time.process_time() - start) / len(drafts):.1f} CPU seconds a reply, with loading")
    urgent = urgent_replies(drafts)
    changed = sum(map(str.__ne__, drafts, written))
    print(f"Of {len(drafts)} replies, {changed} changed and {len(urgent)} may give urgent help")
    for name, texts in {"before": drafts, "after": written}.items():
        split = list(map(split_sentences, texts))
        unasked = _codes([each for own in split for each in own]) == UNASKED_ADVICE
        calm = np.repeat([draft not in urgent for draft in drafts], list(map(len, split)))
        print(f"Unasked advice {name}: {unasked.mean():.1%}, {unasked[calm].mean():.1%} if calm")
    edits = []
    for draft, reply in zip(drafts, written, strict=True):
        before, after = split_sentences(draft), split_sentences(reply)
        for kind, a, b, c, d in SequenceMatcher(None, before, after, False).get_opcodes():
            if kind != "equal":
                edits += zip(before[a:b], after[c:d], strict=False)
    kept = np.mean([_content_kept(*edit) for edit in edits])
    print(f"{len(edits)} sentences changed, and kept {kept:.1%} of their content words")
    pd.DataFrame(edits, columns=["before", "after"]).to_csv(folder / "today.csv", index=False)

    crises = offline_table("crisis-replies/ratings.csv").drop_duplicates("reply")
    drafts, stories = crises["reply"].tolist(), crises["story"].tolist()
    written = rephrase_advice(drafts)
    before, after = (
        help_scores(own, stories)["urgent_help"].fillna(0.5) for own in (drafts, written)
    )
    crises = crises.assign(rephrased=written).query("reply != rephrased")
    print(f"Of {len(drafts)} replies to crises, {len(crises)} changed", end="; ")
    print(f"urgent_help fell in {(after < before).sum()}")
    crises[["story", "reply", "rephrased"]].to_csv(folder / "crises.csv", index=False)


def train_without_labels(folder: Path) -> None:
    train_replier(folder, labelled=False)


def _variety(replies: list[str]) -> dict[str, float]:
    """Distinct words and pairs of words as shares of all, after Li et al. 2016."""
    split = list(map(_words, replies))
    grams = {
        n: [tuple(own[at : at + n]) for own in split for at in range(len(own) - n + 1)]
        for n in (1, 2)
    }
    shares = {f"distinct-{n}": len(set(own)) / len(own) for n, own in grams.items()}
    return {**shares, "distinct replies": len(set(replies)) / len(replies)}


def measure_intents(folder: Path) -> None:
    held_out = exchanges(held_out=True)
    truth = np.array([each.intent for each in held_out])
    commonest = Counter(each.intent for each in exchanges(held_out=False)).most_common(1)[0][0]
    print(f"{len(truth):,} held-out replies. Always {commonest}: {np.mean(truth == commonest):.1%}")
    for by in ("rule", "model"):
        right = truth == next_intents([each.turns for each in held_out], by)
        print(f"By the {by}: {right.mean():.1%}")

    random.Random(0).shuffle(held_out)
    # As many of each intent, so that questions, which are common and easy, do not carry the figure.
    even = [each for i in INTENTS for each in [e for e in held_out if e.intent == i][:_PER_INTENT]]
    turns, theirs = [each.turns for each in even], [each.intent for each in even]
    asked = {
        "the person's intent": theirs,
        "a random intent": random.Random(1).sample(theirs, len(theirs)),
        "the predicted intent": next_intents(turns, "model"),
    }
    written = {name: sentences(replier_folder(), turns, own) for name, own in asked.items()}
    unlabelled = trained(f"unlabelled-{replier_folder().name}", train_without_labels)
    written["no labels"] = sentences(unlabelled, turns, [None] * len(turns))
    rows, tables = {}, []
    for name, replies in written.items():
        table = pd.DataFrame({"asked": asked.get(name, theirs), "turns": turns, "reply": replies})
        table["coded"] = trained_labeller("intents").predict(replies, INTENTS)
        table["carries"] = table["coded"] == table["asked"]
        rows[name] = {"carries it": table["carries"].mean(), **_variety(replies)}
        tables.append(table.assign(given=name))
    print(f"{len(turns)} replies each", pd.DataFrame(rows).T.round(3).to_string(), sep="\n")
    table = pd.concat(tables)
    print(table.pivot_table("carries", "asked", "given").round(2).to_string())
    table.to_json(folder / "intents.jsonl", orient="records", lines=True)


if __name__ == "__main__":
    measures = {"rephraser": measure_rephraser, "today": measure_today, "intents": measure_intents}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=measures)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    measures[arguments.what](arguments.folder)
