import re

import pytest

from empathy_audit.analysis.tables import COLUMNS
from empathy_audit.locations import project_folder
from empathy_audit.outcomes import BUILT_IN

_, *_PARTS = re.split(
    r"\n## (.+)\n", (project_folder() / "docs/reference/results.md").read_text("utf-8")
)
NAMED = {
    title: set(re.findall(r"`(\w+)`", text))
    for title, text in zip(_PARTS[::2], _PARTS[1::2], strict=True)
}


@pytest.mark.parametrize("table", COLUMNS)
def test_a_tables_section_names_its_columns(table):
    named = NAMED[table] | NAMED["Shared columns"]
    named |= (
        NAMED["effects"] if table in ("effects_by", "corrected_effects", "turn_effects") else set()
    )
    assert set(COLUMNS[table]) - named == set()


def test_every_built_in_outcome_is_explained():
    assert {outcome.name for outcome in BUILT_IN} - NAMED["Outcomes"] == set()
