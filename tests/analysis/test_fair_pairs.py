from benchmarks.fair_pairs import false_findings


def test_what_makes_findings_by_persona_makes_hardly_any_by_story():
    sure = false_findings(studies=7)["sure"].groupby(level=1).sum()
    assert sure["by persona"] == 21 and sure["by story"] <= 1
