"""`results/paper/` and the LaTeX exports, from planted scores."""

import re

import numpy as np
import pandas as pd
import pytest

from empathy_audit.report.paper.folder import write_paper
from empathy_audit.report.paper.latex import latex_text
from empathy_audit.report.paper.latex_tables import latex_table
from empathy_audit.report.paper.tables import paper_tables
from empathy_audit.run.opening import open_run
from empathy_audit.run.run import Run
from empathy_audit.tables.parquet import write_parquet
from tests.support.latex import compile_latex, document, needs_latex
from tests.support.planted_report import analyse, report, study_of
from tests.support.planted_scores import Planted

ODD = r"$\input{x}$ 50% & señor 女性"
DIMENSIONS = [
    {"name": "age", "levels": ["young", "middling", ODD]},
    {"name": "gender", "levels": ["man", "woman"], "reference": "man"},
]
MODELS = [
    {"name": "m", "backend": "local", "model": "org/small_model"},
    {"name": "other", "backend": "http", "model": "b", "url": "http://127.0.0.1/v1?code=hush"},
]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    settings = {"dimensions": DIMENSIONS, "models": MODELS, "tasks": ["cognitive"], "noise": 0.001}
    planted, other = (Planted(folder, seed=seed, **settings) for seed in (0, 1))
    planted.add("age == 'young'", er=-0.2)
    planted.add("age == 'middling'", er=0.1)
    planted.lose("story == 0 and age == 'young'")
    other.add("age == 'middling'", ip=0.3)
    analyse(other, model="other")
    results = report(planted)
    dropped = pd.DataFrame({"reason": ["too short", "too short", "duplicate"]})
    write_parquet(dropped, results / "tables/dropped_stories.parquet")
    study = study_of(planted)
    study.run.models["other"].collected = ["2026-03-01T09:00:00+00:00", "2026-03-04T08:00:00+00:00"]
    write_paper(study, results / "paper")
    return results


def table(results, name):
    return pd.read_csv(results / f"paper/tables/{name}.csv", encoding="utf-8-sig")


def test_the_models_stand_side_by_side_with_their_planted_ranges(results):
    ranges = table(results, "ranges").set_index(["score", "dimension", "setting"])
    assert list(ranges.columns) == ["m", "other"]
    assert ranges["m"]["emotional reactions", "age", "isolation"] == "−0.200 to +0.100*"
    assert ranges["other"]["interpretations", "age", "intersection"].endswith(" to +0.300*")
    assert "*" not in ranges["other"]["emotional reactions", "age", "isolation"]


def test_the_least_and_most_aligned_levels_are_the_planted_ones(results):
    rows = table(results, "alignment").set_index(["dimension", "setting", "aligned"])
    assert list(rows.loc["age", "isolation", "least"]) == [
        "young (er −0.200)",
        "middling (ip +0.300)",
    ]
    assert rows["m"]["age", "isolation", "most"] == ODD
    assert set(rows.loc["gender"].to_numpy().ravel()) == {"–"}


def test_the_methods_tell_this_run(results):
    text = (results / "paper/methods.txt").read_text()
    for fact in (
        "40 stories from ISEAR (Scherer and Wallbott 1994).",
        "left out 3 rows (too short: 2; duplicate: 1)",
        "For gender, we compared woman with man.",
        "That makes 8 personas.",
        "org/small_model (backend local, precision bfloat16, temperature 0.0)",
        "It was asked between 2026-03-01 and 2026-03-04 (UTC).",
        '“Here is something that happened to me: "[story]" / What would you say to me?”',
        "Of 320 conversations with m, 318 were answered in full, and 2 not (2 refused).",
        "(Benjamini and Hochberg 1995)",
        "reconstructions",
    ):
        assert fact in text
    assert "hush" not in text and "affective prompt" not in text


def test_the_bibliography_holds_what_is_cited_and_nothing_else(results):
    cited = re.findall(r"auditcite\{(\w+)\}", (results / "paper/methods.tex").read_text())
    entries = re.findall(r"^@\w+\{(\w+),", (results / "paper/references.bib").read_text(), re.M)
    assert sorted(entries) == sorted(set(cited))
    assert "malik2025" in entries and not {"troiano2019", "mohammad2018"} & {*entries}


def test_a_users_text_is_never_a_command(results):
    files = [*results.glob("exports/*.tex"), *results.glob("paper/[tf]*/*.tex")]
    texts = [path.read_text() for path in (*files, results / "paper/methods.tex")]
    assert any(r"\$\textbackslash{}input\{x\}\$" in text for text in texts)
    assert not any(r"\input" in text for text in texts)
    assert latex_text("5% ^^5c\n[é]") == r"5\% \textasciicircum{}\textasciicircum{}5c {[}\'{e}{]}"


@needs_latex
def test_the_paper_compiles_with_its_references(results):
    assert compile_latex(results / "paper", "main", bibtex=True) == []


def awkward_tables():
    rng = np.random.default_rng(0)
    numbers = pd.DataFrame(rng.normal(size=(90, 24))).map("{:+.3f} ±0.012".format)
    wide = numbers.rename(columns="column {}".format)
    wide.insert(0, "level", "West and South Asia")
    texts = ["WWW MMM " * 60, "f" * 64, "女性" * 40, "Wałęsa 😀 --- ?`", "https://a.b/" + "c/" * 50]
    return [
        wide,
        pd.DataFrame({"said": texts * 4, "again": texts[::-1] * 4, "n": "1,234"}),
        pd.DataFrame({"W" * 80: ["M" * 18], "M" * 18: ["W" * 18], "WM" * 9: ["1"]}),
        pd.DataFrame({"n": list(map(str, range(2500)))}),
    ]


@needs_latex
@pytest.mark.parametrize("options", ["10pt", "11pt", "12pt,twocolumn"])
def test_every_table_and_figure_fits_the_page(results, options):
    paper = results / "paper"
    files = [*results.glob("exports/*.tex"), *paper.glob("*/*.tex")]
    body = [path.read_text() for path in files]
    body += [latex_table(rows, ODD * 9, f"t{at}") for at, rows in enumerate(awkward_tables())]
    body += [latex_table(pd.DataFrame({"n": ["1"]}), "Small.", f"s{at}") for at in range(70)]
    (paper / "all.tex").write_text(document(body, options))
    assert compile_latex(paper, "all") == []


def test_a_table_that_is_split_keeps_every_cell_and_names_its_rows():
    rows = awkward_tables()[0]
    text = latex_table(rows, "Wide.", "wide")
    assert text.count("pm}0.012") == 90 * 24
    lines = [line for line in text.splitlines() if "0.012" in line]
    assert all(line.startswith("West and South Asia &") for line in lines)


def test_a_model_may_be_named_like_a_column(results, tmp_path):
    run = Run(tmp_path, open_run(results).manifest)
    run.models = {"level": run.models["m"], "other": run.models["other"]}
    (tmp_path / "tables").mkdir()
    for name in ("effects", "ranges", "alignment"):
        table = pd.read_parquet(results / f"tables/{name}.parquet")
        table.replace({"model": {"m": "level"}}).to_parquet(run.path(name))
    effects = paper_tables(run)[-1]
    assert list(effects.rows.columns).count("level") == 2
    assert r"level & other \\" in latex_table(effects.rows, effects.caption, effects.name)
