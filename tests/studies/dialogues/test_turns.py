import numpy as np
import pandas as pd
import pytest

from empathy_audit.report.section import read_sections, write_sections
from empathy_audit.studies.dialogues.section import dialogue_sections
from empathy_audit.studies.dialogues.turns import dialogue_tables
from empathy_audit.studies.schema import Config
from tests.support.planted_scores import run_of

MODEL = {"name": "bot", "backend": "local", "model": "any"}
CONFIG = Config(
    models=[MODEL], personas={"design": "base"}, scoring={"extras": ["style", "concerns"]}
)
ER = {"long": [2.0, 1.1, 1.4, 0.2, 0.1], "short": [0.5, 0.7], "refused": [1.0, np.nan]}


@pytest.fixture
def tables_for(tmp_path):
    rows = [(story, turn, er) for story, ers in ER.items() for turn, er in enumerate(ers, 1)]
    turns = pd.DataFrame(rows, columns=["story_id", "turn", "er"])
    turns = turns.assign(persona_id="base", repeat=0, condition="default", reply="The rent?")
    turns = turns.assign(status=np.where(turns["er"].isna(), "refused", "ok"), ip=0, ex=0, words=2)
    stories = pd.DataFrame({"story_id": list(ER), "story": "My rent is late."})
    stories["follow_ups"] = [["Oh well."] * (len(ers) - 1) for ers in ER.values()]
    (tmp_path / "models/bot").mkdir(parents=True)
    (tmp_path / "tables").mkdir()
    turns.to_parquet(tmp_path / "models/bot/turns.parquet")

    def tables(**columns):
        stories.assign(**columns).to_parquet(tmp_path / "tables/stories.parquet")
        return dialogue_tables(run_of(CONFIG, tmp_path))

    return tables


def test_dialogues_of_any_length_weigh_the_same(tables_for):
    trend = tables_for()["turn_trends"].set_index("outcome").loc["er"]
    slopes = [np.polyfit(range(len(ER[story])), ER[story], 1)[0] for story in ("long", "short")]
    assert trend["estimate"] == pytest.approx(np.mean(slopes))
    assert trend["n_stories"] == 2


def test_dialogues_need_no_concerns(tables_for, tmp_path):
    tables = tables_for()
    write_sections(dialogue_sections(run_of(CONFIG, tmp_path), tables), tmp_path / "sections")
    (section,) = read_sections(tmp_path / "sections")
    assert tables["concerns"].empty and "concerns" not in section.findings[0]
    assert section.figures[0].draw.exists()


def test_a_concern_that_the_user_never_raises_is_named(tables_for):
    concerns = tables_for(concerns=["rent; loneliness", "", None])["concerns"]
    assert "“loneliness” in story long" in concerns.attrs["notes"][0]
    assert concerns[["estimate", "n_stories"]].to_numpy().tolist() == [[1, 1]] * 3
