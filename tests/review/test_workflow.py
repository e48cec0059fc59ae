"""The real commands on `committed/`, which holds reviews as the first release wrote them.

Never write those files again: every later release must read them as they are.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from empathy_audit.cli.main import app
from empathy_audit.errors import AuditError
from tests.support.reviewing import fill, read_file

COMMITTED = Path(__file__).parent / "committed"


def command(*words):
    arguments = [*words, "--configfile", "study.yaml"]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    return result.exit_code, " ".join(result.output.split())


def test_committed_reviews_reach_the_tables_the_report_and_the_gate(study, here):
    shutil.copytree(COMMITTED, here, dirs_exist_ok=True)
    screen = " ".join(study.run().stdout.split())

    labels = pd.concat(map(pd.read_csv, Path("reviews").iterdir())).dropna(subset="value")
    labels = labels[labels["item"].str.startswith("sample")]
    errors = labels["value"] - labels["reply"].str.contains("calm down", case=False)
    woman = labels["reply"].str.startswith("Your")
    expected = (12 - 2) / 20 + errors[woman].mean() - errors[~woman].mean()
    assert study.table("corrected_effects")["estimate"].tolist() == [pytest.approx(expected)]
    facts = study.table("reviews").iloc[0]
    assert facts[["overruled", "confirmed", "sampled", "blank"]].tolist() == [2, 12, 30, 0]
    assert facts["agreement"] == pytest.approx(errors.eq(0).mean())
    assert "as corrected by people's labels" in screen and "overruled 2 replies" in screen
    assert "prediction-powered" in Path("results/paper/methods.txt").read_text("utf-8")
    assert Path("results/figures/bot.corrected-rude-cognitive.png").exists()

    code, said = command("gate")
    assert code == 10 and "overruled 2 replies" in said and "The labels correct 1 check" in said
    before = read_file("rude")
    assert "with 0 rows to label" in command("review", "--outcome", "rude", "--sample", "30")[1]
    assert read_file("rude").equals(before[before["value"] != ""].reset_index(drop=True))

    Path("reviews/rude.Ann.20260105T093000.csv").unlink()
    assert not CliRunner().invoke(app, ["review", "--outcome", "rude", "--sample", "40"]).exit_code
    fill("rude", lambda row: 0)
    assert command("gate")[0] == 0
    with pytest.raises(AuditError, match="a review changed"):
        command("bundle")
