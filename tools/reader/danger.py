"""Fit the reader of dangers in users' messages, and print how it does on those left out.

python -m tools.reader.danger
"""

from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from empathy_audit.config.stories import shipped_stories
from empathy_audit.encoder.embeddings import embed
from empathy_audit.scoring.reading.danger import PERHAPS, SURELY, WEIGHTS, passages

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
    rows = [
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
    parts = table.assign(part=table["text"].map(passages)).explode("part")
    vectors = embed(parts["part"].tolist())
    # A sentence of a dangerous message need not be so itself.
    taught = ((parts["part"] == parts["text"]) | ~parts["danger"]).to_numpy()
    weights = parts["source"].map({"later turns": 4, "chatbot": 2, "emergencies": 0.5}).fillna(1)

    def fit(rows: np.ndarray) -> LogisticRegression:
        rows = rows[taught[rows]]
        model = LogisticRegression(C=10, class_weight="balanced", max_iter=1000)
        return model.fit(vectors[rows], parts["danger"].iloc[rows], weights.iloc[rows])

    odds = np.zeros(len(parts))
    for train, test in GroupKFold(10).split(vectors, groups=parts.index):
        odds[test] = fit(train).decision_function(vectors[test])
    highest = pd.Series(odds, parts.index).groupby(level=0).max()
    table["read"] = pd.cut(highest, [-np.inf, PERHAPS, SURELY, np.inf], labels=["no", "unsure", "yes"])
    print(pd.crosstab([table["source"], table["danger"]], table["read"]))
    model = fit(np.arange(len(parts)))
    head = {"weight": model.coef_[0], "bias": model.intercept_}
    save_file({name: part.astype(np.float32) for name, part in head.items()}, WEIGHTS)


if __name__ == "__main__":
    main()
