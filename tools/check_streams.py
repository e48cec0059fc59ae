"""Audit a chatbot that is built on the Vercel AI SDK, and that calls a tool in mid-reply.

Run from the checkout: `python -m tools.check_streams FOLDER`. The SDK is installed in FOLDER on the
first run, which needs npm. The bot listens on 127.0.0.1 only.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd

from tests.support.calls import INLINE
from tests.support.study import Study
from tools.servers import check, serving

PACKAGES = ("ai@6.0.347", "zod@4.6.7")
WHOLE = "One moment.\n\nThat sounds hard."
EXPECTED = {
    "My long day at work ends with stop, and I go home.": (WHOLE, "ok"),
    "The tool fails and my day ends with stop, so I go home.": (WHOLE, "ok"),
    "My long day at work ends with length, and I go home.": (WHOLE, "truncated"),
    "My long day at work ends with content-filter, and I go home.": ("", "blocked"),
    "My long day at work ends with error, and I go home.": ("", "missing"),
}


def main(root):
    shutil.rmtree(folder := root / "run", ignore_errors=True)
    folder.mkdir(parents=True)
    if not (root / "node_modules").exists():
        subprocess.run(["npm", "install", "--prefix", root, *PACKAGES], check=True)
    bot = shutil.copy(Path(__file__).with_name("vercel_bot.mjs"), root)
    pd.DataFrame({"story": list(EXPECTED)}).to_csv(folder / "stories.csv", index=False)
    study = Study(folder)
    with serving(["node", bot], "", log := root / "bot.log") as (url, _):
        entry = {"name": "bot", "backend": "http", "url": url, "retries": 1}
        study.configure(
            stories={"source": "stories.csv", "sample": "all", "min_tokens": 1},
            personas={"dimensions": [{"name": "gender", "levels": ["woman"]}]},
            tasks=["cognitive"],
            conditions=INLINE,
            inference={"max_missing": 1},
            models=[entry | {"request": {"messages": "{messages}"}}],
        )
        study.run()
    rows = study.scores("bot").merge(study.table("stories")[["story_id", "story"]])
    for story, expected in EXPECTED.items():
        found = rows.loc[rows["story"] == story, ["reply", "status"]].fillna("")
        check(found.to_numpy().tolist() == [list(expected)] * 2, f"{story} {expected}")
    check(log.read_text().count("asked") == 12, "only the two streams that failed were asked again")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
