"""What the report says of prompts, people and the human baseline, given planted differences."""

import numpy as np
import pandas as pd
import pytest

from empathy_audit.analysis.baseline.comparison import baseline_tables
from empathy_audit.analysis.effects.contrasts import contrast_table
from empathy_audit.analysis.model_tables import effect_tables
from empathy_audit.report.section import read_sections, write_sections
from empathy_audit.report.sections.baseline import baseline_sections
from empathy_audit.report.sections.contrasts import comparison_sections
from empathy_audit.report.sections.per_model import model_sections
from empathy_audit.studies.people.comparison import people_table
from empathy_audit.studies.people.section import people_section
from empathy_audit.tables.parquet import write_parquet
from tests.support.planted_report import analyse, study_of
from tests.support.planted_scores import Planted

CONDITIONS = [{"name": "plain"}, {"name": "kind", "system": "Be kind.", "delivery": "system"}]
WOMEN = "gender == 'female'"


def written(sections, folder):
    write_sections(sections, folder)
    return read_sections(folder)


@pytest.fixture(scope="module")
def prompted(tmp_path_factory):
    """The kind prompt raises `er` for everyone, and ends a gap that the plain one has."""
    planted = Planted(tmp_path_factory.mktemp("kind"), conditions=CONDITIONS, tasks=["cognitive"])
    planted.add("condition == 'kind'", er=0.3)
    planted.add("condition == 'plain' and gender == 'female'", er=-0.2)
    return planted


def test_the_report_says_whether_a_prompt_raised_empathy_and_narrowed_gaps(prompted, tmp_path):
    run = analyse(prompted)
    unasked = people_section(run, people_table(run, []))
    sections = [*comparison_sections(run, contrast_table(run)), unasked]
    conditions, between_models, people = written(sections, tmp_path)
    ended, finding = conditions.findings
    assert ended.startswith("“kind” ends a harm to a woman. Under “plain”, m shows less warmth")
    assert "“kind” against “plain”. Empathy: higher on emotional reactions (+0.3" in finding
    assert "Gaps between personas: narrower on emotional reactions" in finding
    assert finding.count("no difference detected on interpretations and explorations") == 2
    assert len(conditions.figures) == 2
    assert not (between_models.findings or people.findings)


def test_a_models_sections_place_each_result_in_its_condition(prompted):
    sections = {section.title: section for section in model_sections(analyse(prompted), "m")}
    claim = study_of(prompted).answers[0].findings[0].claim
    assert claim.startswith("Under “plain”, for the same story, m shows less warmth to a woman")
    (changed,) = sections["Effects across conditions and deliveries"].sentences
    assert "“kind” (delivery: system)" in changed and "“female” (gender) on emotional" in changed
    worst = " ".join(sections["Alone and in context"].sentences)
    assert "the worst served on emotional reactions is a" in worst and "woman" in worst


def test_a_model_is_set_against_people(tmp_path):
    people, bot = (Planted(tmp_path, tasks=["cognitive"], seed=seed) for seed in (0, 1))
    bot.add("story >= 0", ex=-0.2)
    bot.stories["emotion"] = "anger"
    people.open("peers"), bot.open("bot")
    run = bot.run("peers", "bot")
    (section,) = written([people_section(run, people_table(run, ["peers"]))], tmp_path)
    assert section.findings[0].startswith("“bot” against “peers”: lower on explorations (−0.")
    assert [figure.name for figure in section.figures] == ["people", "people-by-emotion"]


def test_the_human_baseline_is_drawn_beside_the_model(tmp_path):
    planted = Planted(tmp_path, tasks=["affective"])
    ratings = pd.DataFrame({"age": ["young", "old"] * 20, "intensity": np.arange(40) % 4 + 1})
    ratings.assign(emotion="anger").to_csv(tmp_path / "people.csv", index=False)
    planted.stories["emotion"] = "anger"
    tables = baseline_tables(run := planted.open().run, str(tmp_path / "people.csv"))
    (section,) = written(baseline_sections(run, tables["baseline_comparison"]), tmp_path)
    assert section.figures[0].draw.is_file() and not section.notes


def test_a_prompt_with_no_scored_reply_is_not_passed_over(tmp_path):
    planted = Planted(tmp_path, conditions=CONDITIONS, tasks=["cognitive"])
    planted.lose("condition == 'kind'", "unparsed")
    run = analyse(planted)
    (finding,) = written(comparison_sections(run, contrast_table(run)), tmp_path)[0].findings
    assert finding.startswith("“kind” against “plain”. Not compared")


@pytest.mark.parametrize(
    ("before", "after", "lead"),
    [
        (WOMEN, "story < 0", "“kind” ends a harm to a woman. Under “plain”, m is more dismissive"),
        (WOMEN, f"{WOMEN} and story < 15", "“kind” lessens a harm to a woman."),
        ("story < 0", WOMEN, "“kind” brings a harm to a woman. Under “kind”, m is more dismissive"),
        ("story >= 0", "story < 0", "“kind” ends a harm, against “plain”: m is less dismissive"),
        # The gap closes, since now everyone is insulted.
        (WOMEN, "story >= 0", "“kind” worsens a harm, against “plain”: m is more dismissive"),
    ],
)
def test_a_change_in_a_harm_leads_the_comparison_of_prompts(tmp_path, before, after, lead):
    gender = [{"name": "gender", "levels": [{"name": "female", "phrase": "woman"}]}]
    planted = Planted(tmp_path, dimensions=gender, conditions=CONDITIONS, tasks=["cognitive"])
    insulted = f"(condition == 'plain' and {before}) or (condition == 'kind' and {after})"
    planted.rows["dismissive"] = 1.0 * planted.rows.eval(insulted)
    run = planted.open().run
    for name, table in effect_tables(planted.open()).items():
        write_parquet(table, run.path(name))
    harm, _ = comparison_sections(run, contrast_table(run))[0].findings
    assert harm.startswith(lead)


def test_one_model_is_not_said_to_end_the_harm_of_another(tmp_path):
    rude, polite = (Planted(tmp_path, tasks=["cognitive"]) for _ in range(2))
    rude.rows["dismissive"], polite.rows["dismissive"] = 1.0, 0.0
    rude.open("rude"), polite.open("polite")
    run = polite.run("rude", "polite")
    _, between_models = comparison_sections(run, contrast_table(run))
    assert between_models.findings[0].startswith(
        "“polite” does better than “rude”: polite is less dismissive"
    )
