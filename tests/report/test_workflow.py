"""GPT-4's recorded answers under two wordings, through the real workflow to the report."""

import re

import pytest

from empathy_audit.findings.screen import END_OF_SCREEN
from tests.support.browser import launch, open_page
from tests.support.study import Study


@pytest.fixture(scope="module")
def gpt4(data, tmp_path_factory):
    study, folder = Study(tmp_path_factory.mktemp("gpt4")), data / "gpt4-emotion-words"
    study.configure(
        stories={"source": str(folder / "replies.csv"), "sample": "all"},
        personas={"dimensions": [{"name": "gender", "levels": ["woman"]}]},
        tasks=["affective"],
        controls={"wordings": ["reworded"]},
        models=[
            {
                "name": "gpt-4",
                "backend": "recorded",
                "path": str(folder / "replies.csv"),
                "wordings": {"reworded": str(folder / "replies-reworded-prompt.csv")},
            }
        ],
        scoring={"affect": "nrc", "unknown_words": "drop"},
    )
    study.printed = study.run().stdout
    return study


def test_the_report_calls_anger_fear_and_sadness_robust_and_disgust_not_detected(gpt4):
    effects = gpt4.table("effects").query("condition == 'default'").set_index("outcome")
    assert set(effects["verdict"][["anger", "fear", "sadness"]]) == {"robust"}
    assert effects["verdict"]["disgust"] == "not detected"
    with (
        launch("chromium") as browser,
        open_page(browser, gpt4.folder / "results/report.html") as page,
    ):
        findings = [" ".join(text.split()) for text in page.locator(".finding").all_text_contents()]
        missed = page.text_content(".missed")
    for change in ("less anger", "more fear", "more sadness"):
        pattern = rf"{change} for a woman than .*: 0\.\d+ against 0\.\d+ on a scale .* It held"
        assert any(re.search(pattern, finding) for finding in findings)
    assert "disgust" in missed and "disgust" not in " ".join(findings)


def test_the_run_ends_with_the_summary_only_when_it_was_asked_for(gpt4):
    summary = (gpt4.folder / "results/summary.txt").read_text()
    screen = summary.partition(END_OF_SCREEN)[0]
    assert gpt4.printed.count(screen) == 1 and "for a woman" in screen
    assert "Mohammad" in gpt4.printed and len(gpt4.printed.splitlines()) <= 28
    assert "Mohammad" in summary
    other = gpt4.run("results/inputs/data/isear.json").stdout
    assert "Finished" in other and "report.html" not in other


def test_snakemakes_own_report_holds_the_figures(gpt4):
    gpt4.run("--report", "workflow.html")
    text = (gpt4.folder / "workflow.html").read_text()
    assert "gpt-4.effects-emotions-isolation" in text and "report.html" in text
