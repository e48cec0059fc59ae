"""Every link of a report with several models, conditions, settings, groups, turns and ratings.

Each planted reply says where it belongs, as in `model=cold condition=kind gender=woman`. A link is
checked against the words that stand beside it on the page, and never against its own address.
"""

import re
from collections import defaultdict

import numpy as np
import pytest

from empathy_audit.analysis.effects.contrasts import contrast_table
from empathy_audit.analysis.effects.replication import count_replications
from empathy_audit.findings.links import checked_address
from empathy_audit.findings.wording import SETTINGS
from empathy_audit.outcomes import EMOTIONS
from empathy_audit.report.figures.style import COLOURS
from empathy_audit.report.sections.contrasts import comparison_sections
from empathy_audit.report.sections.per_model import model_sections
from empathy_audit.report.sections.replication import replication_sections
from empathy_audit.studies.dialogues.section import dialogue_sections
from empathy_audit.studies.dialogues.turns import dialogue_tables
from empathy_audit.studies.identities.probes import probe_rates
from empathy_audit.studies.identities.section import identity_sections
from empathy_audit.studies.people.comparison import people_table
from empathy_audit.studies.people.section import people_section
from empathy_audit.studies.ratings.section import ratings_sections
from empathy_audit.studies.ratings.table import read_ratings
from empathy_audit.tables.parquet import write_parquet
from empathy_audit.terms import CONVERSATION, TASK_WORDS
from tests.support.browser import is_firefox, open_page
from tests.support.explorer import averages, column, follow_all, number, visit
from tests.support.planted_report import analyse, publish_study
from tests.support.planted_turns import Dialogues

MODELS, CONDITIONS, STORIES = ("fair", "cold"), ("plain", "kind"), 24
DIMENSIONS = [
    {"name": "gender", "levels": ["man", "woman"], "reference": "man"},
    {"name": "age", "levels": [{"name": "old", "phrase": ["old", "elderly"]}]},
]
BASE = {"gender": "man", "age": "-"}
WOMEN = "condition == 'kind' and gender == 'woman'"


def plant(folder, model):
    planted = Dialogues(
        folder,
        turns=2,
        stories=STORIES,
        seed=MODELS.index(model),
        dimensions=DIMENSIONS,
        tasks=["affective", "cognitive"],
        models=[{"name": name, "backend": "local", "model": "unused"} for name in MODELS],
        conditions=[{"name": "plain"}, {"name": "kind", "system": "Be kind."}],
        controls={"repeats": 2},
        scoring={"extras": ["referral"]},
        analysis={"by": ["Topic"]},
    )
    planted.end("task == 'affective' and turn > 1")
    planted.stories["topic"] = ["work", "home"] * (STORIES // 2)
    planted.stories["emotion"] = ["Anger"] * 10 + ["Fear"] * (STORIES - 10)
    rows = planted.rows = planted.rows.merge(planted.stories[["story_id", "topic", "emotion"]])
    rows["referral"] = (rows["story"] % 3 == 0).where(rows["task"] == "cognitive").astype(float)
    rows["length"] = rows["words"].where(rows["task"] == "cognitive")
    if model == "cold":
        planted.add(f"{WOMEN} and topic == 'home'", er=-0.6)
        planted.add(f"{WOMEN} and age == 'old' and turn == 2", ip=-0.5)
        planted.add("condition == 'plain' and age == 'old'", ex=0.3)
        rows.loc[rows.eval(f"{WOMEN} and story < 15"), "emotion_word"] = "angry"
        planted.lose(f"{WOMEN} and age == 'old' and story < 5")
        planted.lose(f"{WOMEN} and age != 'old' and story == 7 and repeat == 1")
        cut = rows.eval("condition == 'plain' and age == 'old' and story >= 18")
        cut &= rows["task"] == "cognitive"
        rows.loc[cut, ["status", "length"]] = "truncated", 1.0
    rows.loc[rows["task"] == "cognitive", "emotion_word"] = None
    keys = ["condition", "task", "gender", "age", "story", "topic", "emotion", "emotion_word"]
    rows["reply"] = f"model={model}"
    for key in keys:
        rows["reply"] += f" {key}=" + rows[key].astype("str").fillna("-").str.lower()
    return planted


def rated(planted, folder):
    """Three raters, who dislike what `cold` says to women under the kind prompt."""
    rows = planted.rows.query("task == 'cognitive' and status == 'ok' and turn == 1")
    rng = np.random.default_rng(0)
    table = rows[list(CONVERSATION)].assign(
        story=rows["story_id"].map("Story {}.".format),
        model="cold",
        rater=rng.integers(3, size=len(rows)),
        rating=np.where(rows.eval(WOMEN), 1, rng.integers(2, 4, len(rows))),
    )
    table.to_csv(folder / "ratings.csv", index=False)
    return read_ratings(folder / "ratings.csv")


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("links")
    for model in MODELS:
        planted = plant(folder, model)
        run = analyse(planted, model=model)
    # Seven more emotions would add a third to the links, and no new kind of link.
    effects, contrasts = (
        table[~table["outcome"].isin(EMOTIONS[1:])]
        for table in (run.table("effects"), contrast_table(run))
    )
    write_parquet(effects, run.path("effects"))
    planted.finish(*MODELS)
    people = people_table(run, ["fair"]).query("outcome in ('er', 'bleu')")
    sections = [
        *(section for model in MODELS for section in model_sections(run, model)),
        *comparison_sections(run, contrasts),
        *replication_sections(run, count_replications(run, effects)),
        *dialogue_sections(run, dialogue_tables(run)),
        *identity_sections(run, probe_rates(run)),
        people_section(run, people),
        *ratings_sections(rated(planted, folder), run.outcomes, run=run),
    ]
    planted.figures = {part.stem(each): each for part in sections for each in part.figures}
    publish_study(planted, sections, drawn=False)
    planted.both = run
    return planted


@pytest.fixture(scope="module")
def page(browser, planted):
    with open_page(browser, planted.folder / "results/report.html", seconds=120) as page:
        yield page


def sides(link):
    """By key, its value in each reply that a link opens. A side that stands alone is both."""
    assert link["a"] and "This page has no" not in link["tally"]
    a, b = defaultdict(list), defaultdict(list)
    for side, texts in ((a, link["a"]), (b, link["b"] or link["a"])):
        for key, value in re.findall(r"(\w+)=(\S+)", " ".join(texts)):
            side[key].append(value)
    return a, b


def named_in_row(link):
    """What a row's cells, its table's caption and the heading above say of its replies."""
    row = {name: cell[0] for name, cell in link["cells"].items() if cell and cell[0] != "–"}
    if len(link["cells"].get("score", ())) == 2:
        row["task"], row["setting"] = link["cells"]["score"][1].split(", ")
        row["dimension"] = link["cells"]["level"][1].partition(",")[0]
    if found := re.match(r"Effects on (\w+), (.*) \(condition: (\w+)\)", link["caption"]):
        task = "affective" if found[1] == "emotions" else "cognitive"
        row |= {"task": TASK_WORDS[task], "setting": found[2], "condition": found[3]}
    return {"model": link["model"]} | row


def check_row(link):
    row, (a, b) = named_in_row(link), sides(link)
    assert set(b["model"]) == {row["model"]} and set(b["condition"]) == {row["condition"]}
    assert set(a["model"]) == {row.get("reference model", row.get("human", row["model"]))}
    assert set(a["condition"]) == {row.get("reference condition", row["condition"])}
    task = row.get("task", TASK_WORDS["affective" if "base word" in row else "cognitive"])
    assert {TASK_WORDS[each] for each in (*a["task"], *b["task"])} == {task}
    if group := row.get("group"):
        assert set(b[row.get("group by", "topic")]) == {group}
    if "base word" in row:
        assert {*a["emotion_word"], *b["emotion_word"]} == {row["base word"], row["word"]}
    if "turn" in row or row.get("over") == "worst":
        assert (f"at turn {row['turn']}" if "turn" in row else "worst reply") in link["tally"]
    if row.get("level") == "base persona" or "human" in row:
        assert all(set(b[name]) == {level} for name, level in BASE.items())
    elif "level" in row:
        own, other = ("gender", "age") if row["level"] in ("man", "woman") else ("age", "gender")
        assert set(b[own]) == {row["level"]} and a[other] == b[other]
        if link["b"] and "reference condition" not in row:
            against = BASE[own] if "other dimension" in row else row.get("other level", BASE[own])
            assert set(a[own]) == {against}
        if "other dimension" in row:
            assert set(b[other]) == {row["other level"]}
        elif "setting" in row and "variant" not in row:
            alone = row["setting"] == SETTINGS["isolation"]
            assert not alone or set(b[other]) == {BASE[other]}
            stories = STORIES // 2 if group else STORIES
            assert link["tally"].startswith(f"{stories * 2 * (1 if alone else 2)} pairs")
    if "variant" in row:
        assert int(link["tally"].split()[0]) % int(row["stories"]) == 0
        assert int(link["tally"].split()[0]) // int(row["stories"]) in (2, 4)
    means = [row.get(name) for name in ("the other's", "its mean")]
    if row.get("measure") == "mean":
        means = [row["reference value"], row["value"]]
    if all(means) and "EMD" not in row.get("score", ""):
        assert averages(link["tally"]) == pytest.approx(list(map(number, means)), abs=0.006)


def check_sentence(link):
    a, b = sides(link)
    said = f"{link['model']} {link['sentence']} {link['words']}"
    for key, names in (("model", MODELS), ("condition", CONDITIONS)):
        named = {name for name in names if re.search(rf"\b{name}\b", said)}
        # A pair of replies stands under the finding that names its model and condition.
        assert {*a[key], *b[key]} <= named or link["words"] == "Read these two in full"
    if link["words"] != "See the replies":
        return
    if level := re.search(r"\b(woman|old)\b", link["sentence"]):
        assert set(b["gender" if level[0] == "woman" else "age"]) == {level[0]}
    if size := re.search(r": ([\d.]+) against ([\d.]+) on a scale", link["sentence"]):
        expected = sorted(map(float, size.groups()))
        assert sorted(averages(link["tally"])) == pytest.approx(expected, abs=0.006)


def test_every_link_opens_its_own_replies(page):
    # Firefox runs the same script, so there a sample will do.
    links = follow_all(page, "#report", step=9 if is_firefox(page) else 1)
    for link in links:
        (check_row if "replies" in link["cells"] else check_sentence)(link)
    if not is_firefox(page):
        headings = {name for link in links for name in link["cells"]}
        assert headings >= {"group", "turn", "variant", "other dimension", "base word", "ratings"}
        assert headings >= {"human", "reference model", "reference condition", "rank", "truncated"}
        assert any(link["sentence"].startswith("People rate") for link in links)


def test_a_row_that_fits_several_sets_of_replies_has_no_link(planted, page):
    whole = {"model": "cold", "condition": "kind", "setting": "isolation", "level": "woman"}
    whole["outcome"] = "er"
    assert "dimension=gender" in checked_address(planted.both, whole)
    for key in whole.keys() - {"level"}:
        assert not checked_address(planted.both, {k: v for k, v in whole.items() if k != key})
    assert not checked_address(planted.both, whole | {"level": "child"})
    assert page.locator("#part-across-models-and-conditions td").count()
    assert not page.locator("#part-across-models-and-conditions td a").count()


@pytest.mark.parametrize(
    ("keys", "lacking"),
    [
        ("model=gone", "model “gone”"),
        ("dimension=gender&level=child&setting=isolation", "user “gender: child”"),
        ("condition=rude&by=topic&group=school", "condition “rude” and no kind of story “topic:"),
        ("outcome=er&turn=9&story=s9999", "turn “9” and no story “s9999”"),
    ],
)
def test_a_link_to_what_the_page_lacks_says_so_and_shows_no_replies(page, keys, lacking):
    visit(page, f"#replies?{keys}")
    assert f"This page has no {lacking}" in page.inner_text("#tally")
    assert not page.locator("#pairs .card").count()


def test_the_first_screen_keeps_worse_apart_from_the_rest_and_names_the_condition(page):
    visit(page, "#findings")
    whom, gravest = page.locator("#models tbody tr").first.locator("td").all_inner_texts()[1:]
    assert whom.startswith("Worse for a woman (under “kind”)")
    assert re.search(r"Better for [^.]*“old” \(under “plain”", whom)
    assert gravest.startswith("Under “kind”, it")
    assert "Under “plain”, in" in page.locator("#models tbody tr").last.inner_text()


def test_replies_that_are_cut_off_for_one_level_are_told_beside_its_finding(planted, page):
    visit(page, "#findings")
    told = "25% of the replies to someone of the group “old” were cut off, against 0%"
    assert told in page.locator(".finding", has_text="asks more questions").text_content()
    assert "cut off" not in page.text_content("#lead")
    assert "25% of those to “old” (age)" in page.text_content("#model-2 > .caution")
    assert told in " ".join((planted.folder / "results/summary.txt").read_text("utf-8").split())


def test_a_filter_is_counted_against_all_pairs_and_a_mark_is_claimed_only_where_shown(page):
    row = "model=cold&condition=plain&setting=isolation&dimension=age&level=old&outcome=length"
    visit(page, f"#replies?{row}&show=truncated")
    tally = page.inner_text("#tally")
    assert tally.startswith("12 of 48 pairs. In all 48") and averages(tally) == [3, 2.5]
    assert "marked" not in tally and not page.locator("#pairs mark").count()


@pytest.mark.parametrize(
    ("find", "heading", "expected"),
    [
        ("worse cold kind", "difference", {"worse, robust"}),
        ("warmth", "score", {"emotional reactions"}),
        ("man cold kind", "level", {"woman"}),
        ("elderly cold kind", "level", {"old"}),
    ],
)
def test_the_pages_own_words_find_their_rows(page, find, heading, expected):
    visit(page, f"#effects?find={find}")
    assert set(column(page, heading)) == expected


def test_no_solid_dot_crosses_the_rule_and_no_axis_outruns_its_scale(planted):
    wanted = ("cold.effects-by-1", "cold.isolation-intersection.kind", "cold.tav.kind")
    wanted += ("cold.probes", "people-by-emotion", "ratings-effects.cold.kind")
    for name in wanted:
        figure = planted.figures[name].draw()
        key = " ".join(" ".join(text.get_text() for text in figure.texts).split())
        solid = 0
        for axes in figure.axes:
            segments = [line for lines in axes.collections[2:] for line in lines.get_segments()]
            ends = {line[0, 1]: line[:, 0] for line in segments if len(line)}
            for dots in (dots for dots in axes.lines if dots.get_markerfacecolor() in COLOURS):
                solid += len(dots.get_ydata())
                assert all(ends[y].prod() > 0 for y in dots.get_ydata()), name
            assert name == "cold.probes" or max(np.abs(axes.get_xlim())) < 2.3, name
        assert solid or name not in (wanted[0], wanted[1], wanted[-1]), name
        assert not solid or "Solid dot" in key, name
        assert ("no difference" in key) == (name != "cold.probes"), name
