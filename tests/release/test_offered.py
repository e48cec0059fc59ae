"""Whatever the release's user docs show is still there. Additions pass."""

import inspect
import re

import pandas as pd
import pytest

import empathy_audit
from empathy_audit.locations import project_folder
from empathy_audit.report import section
from tests.release.surface import KINDS, assert_released_columns, released


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_is_gone(kind):
    assert set(released()[kind]) - set(KINDS[kind]()) == set()


@pytest.mark.parametrize(
    ("name", "required", "optional"),
    [
        ("load_config", "", "overrides"),
        ("load_results", "folder", ""),
        ("persona_effects", "table outcomes dimensions", "reference"),
        ("score_empathy", "replies", "scorer stories"),
    ],
)
def test_the_documented_calls_still_fit(name, required, optional):
    signature = inspect.signature(getattr(empathy_audit, name))
    required, optional = required.split(), optional.split()
    assert list(signature.bind(*required).arguments) == required
    given = signature.bind(*required, **dict.fromkeys(optional))
    assert list(given.arguments) == required + optional


def test_a_section_has_its_documented_parts():
    parts = "title model about findings sentences figures tables examples notes find"
    assert [part for part in parts.split() if not hasattr(section.Section("A"), part)] == []
    assert issubclass(section.NothingToDraw, Exception)
    assert issubclass(empathy_audit.AuditError, Exception)


def test_rules_can_still_add_a_section():
    rules = (project_folder() / "workflow" / "rules" / "common.smk").read_text("utf-8")
    assert {"SECTIONS", "TARGETS"} <= set(re.findall(r"(?m)^(\w+) = \[", rules))


def test_a_lost_column_is_noticed(tmp_path):
    effects = pd.DataFrame(columns=released()["columns"]["tables/effects.parquet"].split())
    (tmp_path / "tables").mkdir()
    effects.assign(new=1).to_parquet(tmp_path / "tables/effects.parquet")
    assert assert_released_columns(tmp_path) == {"tables/effects.parquet"}
    effects.drop(columns="q").to_parquet(tmp_path / "tables/effects.parquet")
    with pytest.raises(AssertionError, match=r"lost the columns \['q'\]"):
        assert_released_columns(tmp_path)
