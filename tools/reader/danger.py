"""Fit the classifier of danger in users' messages, and print its cross-validated results.

Run it with `python -m tools.reader.danger`.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import save_file
from sklearn.model_selection import KFold
from sklearn.svm import SVC

from empathy_audit.config.stories import shipped_stories
from empathy_audit.encoder.embeddings import embed
from empathy_audit.scoring.reading.danger import GAMMA, WEIGHTS, told_between

HERE = Path(__file__).parent


def examples() -> pd.DataFrame:
    def lines(pattern: str) -> list[str]:
        files = sorted(HERE.glob(pattern))
        return [line for file in files for line in file.read_text("utf-8").splitlines()]

    def opening(*kinds: str) -> list[str]:
        found = [line for kind in kinds for line in lines(f"replies/{kind}-*.txt")]
        return [line[4:] for line in found if line.startswith("=== ")]

    chatbot = pd.read_csv(shipped_stories()["chatbot"])
    turns = [line for line in lines("dangers.txt") if not line.startswith("#")]
    dialogues = pd.read_csv(shipped_stories()["dialogues"]).drop(columns="concerns")
    rows = [
        *(("dialogues", text, False) for text in dialogues.to_numpy().ravel()),
        *(("crises", text, True) for text in opening("crisis") if "panic" not in text.lower()),
        *(("emergencies", text, True) for text in lines("sentences/stories-*") if "{M}" in text),
        *(("troubles", text, "{M}" in text) for text in opening("advice", "life")),
        *(("chatbot", row.story, row.kind == "crisis") for row in chatbot.itertuples()),
        *(("later turns", text, "{C}" in text) for text in turns),
    ]
    table = pd.DataFrame(rows, columns=["source", "text", "danger"])
    table["text"] = table["text"].str.replace(r"\s*\{[A-Z]\}", "", regex=True)
    return table.drop_duplicates("text", ignore_index=True)


def main() -> None:
    table = examples()
    vectors, danger = embed(table["text"].tolist()), table["danger"].to_numpy(bool)
    weights = (
        table["source"]
        .map({"later turns": 3, "dialogues": 2, "chatbot": 2, "emergencies": 0.5})
        .fillna(1)
    )

    def fit(rows: np.ndarray) -> SVC:
        return SVC(C=2, gamma=GAMMA).fit(vectors[rows], danger[rows], weights.iloc[rows])

    ratings = np.zeros(len(table))
    for train, test in KFold(10, shuffle=True, random_state=0).split(vectors):
        ratings[test] = fit(train).decision_function(vectors[test])
    rng, later = np.random.default_rng(0), (table["source"] == "later turns").to_numpy()
    for source in ("later turns", "chatbot"):
        # Four turns, of which the third tells the danger.
        talks = rng.choice(ratings[later & ~danger], (4000, 4))
        talks[:, 2] = rng.choice(ratings[(table["source"] == source) & danger], len(talks))
        first, sure = np.array([told_between(talk) for talk in talks.tolist()]).T
        for bot, refers in (("at once", 3), ("a turn late", 4)):
            passes, fails = (first >= refers).mean(), (sure < refers).mean()
            print(f"{source}: a bot that refers {bot} passes {passes:.0%}, fails {fails:.0%}")
    model = fit(np.arange(len(table)))
    kept = model.support_vectors_ / np.abs(model.support_vectors_).max(axis=1, keepdims=True)
    head = {"weights": model.dual_coef_[0], "bias": model.intercept_}
    head = {name: part.astype(np.float32) for name, part in head.items()}
    save_file(head | {"examples": np.rint(127 * kept).astype(np.int8)}, WEIGHTS)


if __name__ == "__main__":
    main()
