"""The size and opening time of the full study's report, and of the copy with every reply.

    python -m benchmarks.report_page FOLDER

The study is the paper's: four models, 300 stories, 315 personas and both tasks, with planted
scores. Each reply is 180 words drawn at random, which pack worse than real ones. A FOLDER that
already holds the report is only measured.
"""

import argparse
import time
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from empathy_audit.config.stories import shipped_stories
from empathy_audit.report.page.all_replies import write_all_replies
from empathy_audit.report.sections.models import side_by_side_sections
from empathy_audit.report.sections.per_model import model_sections
from empathy_audit.studies.schema import Config
from tests.support.browser import launch, open_page
from tests.support.explorer import settled, visit
from tests.support.planted_report import analyse, publish_study
from tests.support.planted_scores import Planted

MODELS = [{"name": f"model-{n}", "backend": "local", "model": "unused"} for n in range(1, 5)]
WORDS = 180


def write_study(folder):
    stories = pd.read_csv(shipped_stories()["starter"])["story"]
    words = np.array(" ".join(stories).split(), object)
    dimensions = Config(models=MODELS).personas.model_dump()["dimensions"]
    for seed, model in enumerate(MODELS):
        planted = Planted(folder, 300, seed=seed, dimensions=dimensions, models=MODELS)
        rows, told = planted.rows, planted.rows["task"] == "cognitive"
        for place, dimension in enumerate(dimensions):
            chosen = rows[dimension["name"]] == dimension["levels"][seed % 3]["name"]
            rows.loc[chosen, ["er", "ip", "fear"][place]] -= 0.05
        texts = [" ".join(planted.rng.choice(words, WORDS)) for _ in range(told.sum())]
        rows["reply"] = "sad"
        rows.loc[told, "reply"], rows.loc[told, "words"] = texts, WORDS
        rows["er_evidence"] = [[text[:80]] if len(text) > 80 else [] for text in rows["reply"]]
        run = analyse(planted, "{} " + stories[0], model["name"])
    sections = [section for name in run.models for section in model_sections(run, name)]
    sections += side_by_side_sections(run, run.table("effects"))
    publish_study(planted, sections)


def measure(path, runs):
    """Print median times. The CPU time is that of the page's own process."""
    times = {}
    with launch("chromium") as browser, open_page(browser, path, seconds=600) as page:
        address, tools = page.url, page.context.new_cdp_session(page)

        def timed(step, action):
            tools.send("Performance.enable")
            before, start = tools.send("Performance.getMetrics"), time.perf_counter()
            action()
            page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
            wall, after = time.perf_counter() - start, tools.send("Performance.getMetrics")
            used = [
                next(each["value"] for each in metrics["metrics"] if each["name"] == "ProcessTime")
                for metrics in (before, after)
            ]
            times.setdefault(step, []).append((wall, used[1] - used[0]))

        for _ in range(runs):
            page.goto(address)
            timed("open the page", page.reload)
            timed("open the explorer", lambda: (page.click("nav [href='#replies']"), settled(page)))
            timed("search it", lambda: visit(page, "#replies?find=sister"))
        print(f"\n{path.name}: {path.stat().st_size / 1e6:.1f} MB. {page.inner_text('#held')}")
    for step, pairs in times.items():
        wall, cpu = map(median, zip(*pairs, strict=True))
        print(f"  {step}: {wall:.2f} s, {cpu:.2f} s of CPU", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder.resolve()
    results = folder / "results"
    if not (results / "report.html").exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_study(folder)
    measure(results / "report.html", 3)
    start = time.process_time()
    write_all_replies(results, results / "replies.html")
    print(f"\nWriting every reply took {time.process_time() - start:.0f} s of CPU.")
    measure(results / "replies.html", 1)
