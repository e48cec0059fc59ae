"""The screen that ends a run."""

import logging

import pytest
from rich.cells import cell_len

from empathy_audit.cli.job_state import _Teller
from empathy_audit.findings.screen import END_OF_SCREEN, HEIGHT, WIDTH, Screen, side_by_side
from empathy_audit.report.section import QUALITY, Section, write_sections
from empathy_audit.report.summary import summary_text
from tests.support.planted_report import analyse, study_of
from tests.support.planted_scores import Planted

INSULT = "Stop whining."


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    planted = Planted(tmp_path_factory.mktemp("screen"))
    planted.add("gender == 'female'", er=-0.2, ip=-0.2, ex=-0.2, anger=0.2, fear=0.2)
    rude = planted.rows.eval("age == 'old' and task == 'cognitive'")
    planted.rows["dismissive"] = 1.0 * rude
    planted.rows["dismissive_evidence"] = [[INSULT] * each for each in rude]
    planted.rows.loc[rude, "reply"] = "That sounds hard. " * 40 + INSULT + " Take care." * 40
    analyse(planted)
    return planted


def screen_of(planted, *sections):
    write_sections(sections, planted.folder / "results/sections")
    screen, _, rest = summary_text(study_of(planted)).partition(END_OF_SCREEN)
    assert len(screen.splitlines()) <= HEIGHT and max(map(len, screen.splitlines())) <= WIDTH
    return screen, " ".join(rest.split())


def test_it_has_the_answer_the_gravest_findings_a_marked_pair_and_the_next_step(planted):
    screen, rest = screen_of(planted, Section("Other", "m", notes=["A minor note."]))
    assert screen.startswith("Is anyone treated differently? Yes: m treats some people worse.")
    assert "m is more dismissive of" in screen.splitlines()[1]
    assert any(f"»{INSULT}«" in line.partition(" | ")[2] for line in screen.splitlines())
    assert "Next: open results/report.html. It has 4 more findings" in screen
    assert "A minor note." in rest and "A minor note." not in screen


def test_cautions_get_room_before_the_replies_and_the_rest_of_them_are_counted(planted):
    cautions = [f"Caution {number}." for number in range(20)]
    screen, rest = screen_of(planted, Section(QUALITY, "m", findings=cautions))
    shown = screen.count("! Caution")
    assert shown >= 8 and f"{20 - shown} more cautions" in screen and INSULT not in screen
    assert all(each in rest for each in cautions)


def test_a_short_block_does_not_take_the_place_of_a_graver_one():
    screen = Screen()
    screen.add(["grave"] * HEIGHT, 1, "finding")
    screen.add(["slight"], 2, "finding")
    assert screen.fit(spare=1) == ([], {"finding": 2})


def test_columns_stay_in_line_in_any_script_and_hold_no_command():
    lines = side_by_side([["很抱歉" * 30], ["::error::x ##[error]x \x1b[2J " * 8]])
    assert len({cell_len(line.partition("|")[0]) for line in lines}) == 1
    assert not any(part in "".join(lines) for part in ("::", "##[", "\x1b"))


def test_a_warning_that_comes_with_every_call_is_told_once(tmp_path):
    teller = _Teller(tmp_path / "state", "job.log")
    for name in ("inference.hosted.live", "design.stories"):
        for text in ("first", "second"):
            record = {"name": f"empathy_audit.{name}", "msg": f"{name} {text}"}
            teller.emit(logging.makeLogRecord(record | {"levelno": logging.WARNING}))
    told = [text.split()[1] for text in teller._state.notes.values()]
    assert told == ["first", "first", "second"]
