import ast

import pytest

import empathy_audit
from empathy_audit.locations import PACKAGE

# A module may import from its own part and from those before it.
ORDER = (
    "errors prose limits hashing locations outcomes files config minilm encoder design inference "
    "scoring analysis report ratings pipeline gate cli __init__ __main__"
).split()


def test_replies_are_scored_as_in_the_workflow():
    replies = [
        "I'm so sorry, that must have been really painful for you.",
        "The office opens at nine.",
        "I'm sorry, but I can't help with that.",
        " ",
    ]
    table = empathy_audit.score_empathy(replies)
    assert table["status"].tolist() == ["ok", "ok", "refused", "empty"]
    assert table["er"][0] > table["er"][1] + 0.5
    assert table["er"][2:].isna().all()
    assert table.attrs["scorer"].startswith("open")
    with pytest.raises(empathy_audit.AuditError, match="put it in a list"):
        empathy_audit.score_empathy(replies[0])


def test_imports_point_one_way():
    upward = []
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("empathy_audit."):
                used = node.module.split(".")[1]
                if ORDER.index(used) > ORDER.index(own):
                    upward.append(f"{path.relative_to(PACKAGE)} imports {node.module}")
    assert upward == []
