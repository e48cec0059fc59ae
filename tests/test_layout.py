import ast

from empathy_audit.locations import PACKAGE, project_folder

# A module may import from its own part and from those before it.
ORDER = (
    "errors prose limits secrecy user_code hashing locations fingerprints terms outcomes tables "
    "downloads config encoder stats design inference judging scoring run analysis findings report "
    "review studies notebooks validation planning gate bundle cli pipeline __init__ __main__"
).split()
STUDIES = {path.parent.name for path in PACKAGE.glob("studies/*/__init__.py")}


def imports():
    """Each import within the package, as the parts of the importer's name and of the module's."""
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{path} has a relative import"
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for name in node.names:
                    first, *rest = f"{prefix}{name.name}".split(".")
                    if first == "empathy_audit":
                        yield path.relative_to(PACKAGE).with_suffix("").parts, rest


def test_imports_point_one_way():
    assert [pair for pair in imports() if ORDER.index(pair[1][0]) > ORDER.index(pair[0][0])] == []


def test_no_study_imports_another():
    within = [(own, used) for own, used in imports() if own[0] == used[0] == "studies"]
    assert [p for p in within if {p[0][1], p[1][1]} <= STUDIES and p[0][1] != p[1][1]] == []


def test_each_study_is_one_folder_and_one_rule_file():
    rules = project_folder() / "workflow" / "rules" / "studies"
    assert {path.stem for path in rules.iterdir()} == STUDIES
