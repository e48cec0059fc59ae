"""No example, shipped config or message names a hosted model whose retirement is announced.

The dates are those in the price list that ships with litellm, so today's date plays no part.
"""

import re

import pytest

from empathy_audit.inference.price_list import _price_list
from tests.docs.pages import PAGES, ROOT, Example, faults

PROVIDERS = "openai|anthropic|gemini|deepseek|deepinfra|novita|together_ai|groq|mistral|xai|azure"
MODEL_ID = re.compile(rf"(?<![\w./-])(?:{PROVIDERS})/[\w./-]*\w")


def check_model(example):
    listed = _price_list()
    entry = listed.get(example.text) or listed.get(example.text.partition("/")[2])
    assert entry, "litellm does not list it"
    assert "deprecation_date" not in entry, f"it ends on {entry['deprecation_date']}"


def test_no_model_that_is_named_is_retiring():
    files = [*PAGES, *ROOT.glob("config/*.yaml"), *ROOT.glob("src/**/*.py")]
    named = [
        Example(file, number, model)
        for file in files
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1)
        for model in MODEL_ID.findall(line)
        if not model.endswith("/your-model")
    ]
    assert not (found := faults(named, check_model)), found


@pytest.mark.parametrize("model", ["openai/gpt-4o-mini", "gemini/gemini-2.0-flash"])
def test_a_retiring_model_is_caught(model):
    assert faults([Example(ROOT / "README.md", 1, model)], check_model)
