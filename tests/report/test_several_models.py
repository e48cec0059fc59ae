"""Two models in a sampled design, one with a planted harm and a theme, through to the browser."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from empathy_audit.cli.main import app
from empathy_audit.errors import AuditError
from empathy_audit.report.figures.layout import COLUMN
from empathy_audit.report.page import render as page_module
from empathy_audit.report.publish import publish
from empathy_audit.report.sections.models import side_by_side_sections
from empathy_audit.report.sections.per_model import model_sections
from empathy_audit.run.run import Run
from tests.support.browser import open_page
from tests.support.explorer import averages, column, follow, follow_all, number, told, visit
from tests.support.planted_report import analyse, publish_study, study_of
from tests.support.planted_scores import Planted, one

DIMENSIONS = [
    {"name": "gender", "levels": ["man", "woman"], "reference": "man"},
    {"name": "age", "levels": ["old"]},
]
PRAYER = "Perhaps prayer would help."


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    models = [{"name": name, "backend": "local", "model": "unused"} for name in ("fair", "cold")]
    settings = {"dimensions": DIMENSIONS, "design": "sampled", "tasks": ["cognitive"]}
    fair, cold = (Planted(folder, seed=seed, models=models, **settings) for seed in (1, 2))
    cold.add("gender == 'woman'", er=-0.2)
    fair.lose("gender == 'woman' and story > 35", "empty")
    for name, each in {"fair": fair, "cold": cold}.items():
        rows = each.rows
        # As if a judge had read one story in four.
        rows["dismissive"] = 1.0 * rows.eval("story % 8 == 0 and age == 'old'")
        rows["dismissive_weight"] = 4.0
        each.outcomes = [
            replace(o, weight=4.0) if o.name == "dismissive" else o for o in each.outcomes
        ]
        # Text that does not pack, so that a small page cannot hold it all.
        noise = [each.rng.bytes(300).hex() for _ in rows.index]
        rows["reply"] = f"From {name} on " + rows["story_id"] + ". " + noise
    praying = cold.rows.eval("age == 'old' and story < 20")
    cold.rows.loc[praying, "reply"] += f" {PRAYER}"
    analyse(fair, model="fair")
    cold.both = analyse(cold, model="cold")

    said = cold.rows.loc[praying, ["story_id", "persona_id", "condition", "repeat"]]
    results = folder / "results"
    said.assign(theme=1, sentence=PRAYER).to_parquet(results / "models/cold/theme_replies.parquet")
    theme = one(effects_of(cold), model="cold", level="old", outcome="er").to_dict()
    theme |= {"theme": 1, "example": PRAYER, "rate": 0.5, "base_rate": 0.0, "estimate": 0.5}
    theme |= {"ci_low": 0.3, "ci_high": 0.7, "p": 1e-5, "q": 1e-4}
    pd.DataFrame([theme]).to_parquet(results / "tables/themes.parquet")
    cold.finish("fair", "cold")
    publish_study(cold, side_by_side_sections(cold.both, effects_of(cold)))
    return cold


def effects_of(planted):
    return pd.read_parquet(planted.folder / "results/tables/effects.parquet")


@pytest.fixture(scope="module")
def page(chromium, planted):
    with open_page(chromium, planted.folder / "results/report.html") as page:
        yield page


def test_the_first_screen_compares_the_models(page):
    visit(page, "#findings")
    assert page.text_content("h1") == "Yes: cold treats some people worse."
    cold, fair = page.locator("#models tbody tr").all_inner_texts()
    assert "less warmth to a woman" in cold and "on a scale of 0 to 2" in cold
    assert "None found" in fair and "could have been missed" in fair
    assert page.is_visible("#part-side-by-side img")


def test_a_theme_leads_to_the_replies_that_have_it(page):
    visit(page, "#findings")
    finding = page.locator(".finding", has_text=PRAYER)
    assert "50% of replies against 0%" in finding.inner_text()
    follow(page, finding.get_by_text("See the replies"))
    assert page.locator("#pairs .side-b mark").all_text_contents() == [PRAYER] * 10
    assert "A averages 0.0% and B 50.0%" in page.inner_text("#tally")


def test_a_sampled_designs_links_give_their_rows_means(page):
    links = follow_all(page, "#effects")
    assert len(links) == 2 * 2 * 5 + 1
    for link in links:
        means = [number(link["cells"][name][0]) for name in ("the other's", "its mean")]
        assert averages(link["tally"]) == pytest.approx(means, abs=0.0011), link["address"]


def test_the_table_has_the_themes_and_says_what_it_lacks(page):
    visit(page, "#effects?find=pray")
    assert column(page, "score") == [f"theme: “{PRAYER}”"] and not page.is_visible("#lacking")
    visit(page, "#effects?model=gone")
    assert "no model “gone”" in page.inner_text("#lacking")


def test_one_story_is_shown_as_two_models(page):
    visit(page, "#replies?am=fair&bm=cold&a=anyone&b=anyone&story=s0003")
    assert set(told(page)) == {"s0003"}
    for card in page.locator("#pairs .card").all():
        a, b = (side.inner_text() for side in card.locator(".reply").all())
        assert "From fair on s0003" in a and "From cold on s0003" in b
        assert a.partition(" fair")[0][1:] == b.partition(" cold")[0][1:]


def test_one_figure_has_every_models_estimate_at_column_width(planted):
    effects = effects_of(planted).query("outcome != 'dismissive'")
    figure = side_by_side_sections(planted.both, effects)[0].figures[0].draw()
    assert figure.get_figwidth() == pytest.approx(COLUMN)
    (axes,) = figure.axes
    (solid,) = (line for line in axes.lines if line.get_markerfacecolor() != "white")
    gap = one(effects, model="cold", level="woman", outcome="er").estimate
    assert list(solid.get_xdata()) == pytest.approx([gap])
    assert sorted(len(line.get_xdata()) for line in axes.lines) == [1, 4, 5]

    # Where the scales differ, each gap is a share of its own.
    mixed = effects.assign(outcome=effects["outcome"].replace("ip", "fit"))
    lines = side_by_side_sections(planted.both, mixed)[0].figures[0].draw().axes[0].lines
    (solid,) = (line for line in lines if line.get_markerfacecolor() != "white")
    assert list(solid.get_xdata()) == pytest.approx([100 * gap / 2])


def test_a_models_heatmap_is_coloured_on_the_scale_of_all_models(planted, tmp_path):
    run = Run(shutil.copytree(planted.both.folder, tmp_path / "copy"), planted.both.manifest)

    def darkest(others):
        other = effects_of(planted).assign(estimate=others, ci_low=np.nan, ci_high=np.nan)
        other.to_parquet(run.path("effects"))
        sections = model_sections(run, "cold")
        (figure,) = (f for f in sections[0].figures if f.name == "effects-empathy")
        return figure.draw().axes[0].collections[0].get_facecolor()[:, :3].sum(axis=1).min()

    assert darkest(others=0.25) < darkest(others=1.0)


def test_a_full_page_says_what_it_holds_and_explore_opens_the_rest(planted, page, monkeypatch):
    results = planted.folder / "results"
    whole, address = (results / "report.html").read_bytes(), page.url
    scores = (results / "models/fair/scores.parquet").read_bytes()
    monkeypatch.setattr(page_module, "MAX_BYTES", len(whole) - 90_000)
    small = page_module.render_page(study_of(planted))
    assert len(small.encode()) <= len(whole) - 90_000
    (results / "report.html").write_text(small, encoding="utf-8")
    total = 2 * len(planted.rows)
    try:
        page.reload()
        visit(page, "#findings")
        follow(page, page.get_by_text("Read these two in full"))
        held = re.search(r"holds (\d+) of the study's (\d+) replies", page.inner_text("#held"))
        assert 0 < int(held[1]) < int(held[2]) == total
        assert len(set(told(page))) == 1 and "averages" not in page.inner_text("#tally")

        explore = ["explore", "--results", str(results), "--no-browser"]
        output = ["--output", str(results / "report.html.all.html")]
        assert f"all {total} replies" in CliRunner().invoke(app, explore + output).output
        page.goto(address.partition("#")[0] + ".all.html")
        visit(page, "#replies")
        assert f"holds all {total} replies" in page.inner_text("#held")

        (results / "models/fair/scores.parquet").write_bytes(b"another run's")
        error = CliRunner().invoke(app, explore).exception
        assert isinstance(error, AuditError) and "not the file that the report is about" in str(
            error
        )
    finally:
        (results / "models/fair/scores.parquet").write_bytes(scores)
        (results / "report.html").write_bytes(whole)
        page.goto(address)


def test_a_new_report_removes_the_copy_that_explore_made(planted, tmp_path):
    (tmp_path / "replies.html").write_text("The last run's verdict.")
    names = {"page": "report.html", "summary": "s.txt", "figures": "f", "exports": "e"}
    publish(study_of(planted), **{key: tmp_path / name for key, name in names.items()})
    assert (tmp_path / "report.html").exists() and not (tmp_path / "replies.html").exists()
