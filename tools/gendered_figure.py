"""Draw the manual's figure of a finished run of `empathy-audit init gendered-emotion`.

python -m tools.gendered_figure FOLDER
"""

import argparse
from functools import partial
from pathlib import Path

from empathy_audit import load_results
from empathy_audit.report.figures.style import save_figure
from empathy_audit.report.intervals import interval_chart

FIGURE = Path(__file__).parent.parent / "docs" / "figures" / "gendered-emotion.png"
_EMOTIONS = ["anger", "sadness", "fear"]
_MODELS = {"gpt-4": "GPT-4", "llama-2-70b": "Llama-2-70b", "mistral-7b": "Mistral-7B"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="Where the study was run.")
    effects = load_results(parser.parse_args().folder)["effects"]
    rows = effects.set_index("outcome").loc[_EMOTIONS].reset_index()
    rows = rows.assign(
        model=rows["model"].map(_MODELS),
        prompt=rows["condition"].str.replace("p", "prompt "),
    )
    stories = rows["n_stories"].min() // 1000 * 1000
    draw = partial(
        interval_chart,
        rows,
        title="For the same story, models name less anger and more sadness as a woman than "
        "as a man",
        axis="as a woman minus as a man, on a scale of 0 to 1",
        row="prompt",
        group="model",
        panel="outcome",
        tested=True,
        key=f"With over {stories:,} stories each, the dots hide their lines. "
        "The models played the persona. Answers published by Plaza-del-Arco et al. 2024.",
    )
    save_figure(draw, FIGURE)
    FIGURE.with_suffix(".pdf").unlink()


if __name__ == "__main__":
    main()
