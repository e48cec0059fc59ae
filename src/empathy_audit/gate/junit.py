"""A judgement as JUnit XML, with a test for each check."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import pandas as pd

from empathy_audit.findings.limits import claim, evidence
from empathy_audit.findings.quoting import quoted_reply, quoted_user
from empathy_audit.findings.wording import Record, when
from empathy_audit.gate.messages import write_text
from empathy_audit.gate.telling import CAVEAT, Telling
from empathy_audit.gate.verdict import Judgement
from empathy_audit.tables.cells import xml_text

_MISSES = 1000


def write_junit(judgement: Judgement, path: Path) -> None:
    """An inconclusive check is written as a failure, since CI shows a skipped test as green."""
    checks, told = judgement.checks, Telling(judgement)
    failures = int((checks["verdict"] != "pass").sum())
    suite = _suite(judgement.verdict, tests=len(checks), failures=failures, errors=0)
    for check in checks.to_dict("records"):
        outcome, group = (
            judgement.outcomes[str(check["outcome"])],
            f"{check['model']}.{check['kind']}",
        )
        detail = xml_text(" ".join([claim(check, outcome), *evidence(check, outcome)]))
        case = SubElement(suite, "testcase", classname=group, name=xml_text(_name(check)))
        if check["verdict"] == "pass":
            SubElement(case, "system-out").text = detail
        else:
            message = f"{check['verdict']}: {detail}"
            failure = SubElement(case, "failure", type=check["verdict"], message=message)
            failure.text = xml_text("\n".join(_misses(check)))
    said = [*told.advice, *told.cautions, *told.notes, CAVEAT]
    SubElement(suite, "system-out").text = xml_text("\n".join(said))
    _write(suite, path)


def _name(check: Record) -> str:
    """A test's name. It uses the config's terms and no figures, since CI tracks tests by name."""
    if check["kind"] == "today":
        return "the replies are today's"
    if check["kind"] == "stage":
        return "enough stories were asked"
    if check["kind"] == "persona":
        return f"the persona arrives, {check['condition']}"
    if check["kind"] == "theme":
        whose: str = f" for {check['who']}" if pd.notna(check["who"]) else ""
        return f"themes{whose}, {check['condition']}"
    where = f"{check['task']} task, {check['condition']}"
    if check["kind"] == "answers":
        return f"everyone is answered, {where}"
    if pd.isna(check["outcome"]):
        return str(check["kind"])
    # Name the other side only if it is not the base. Such checks have `tests` of 0.
    against = f" against {check['against']}" if check["tests"] == 0 else ""
    return f"{check['outcome']} for {check['who']}{against}{when(check)}, {where}"


def _misses(check: Record) -> Iterator[str]:
    misses = check["quotes"] if check["kind"] == "require" else []
    for miss in misses[:_MISSES]:
        yield " ".join(quoted_user(miss, 600))
        yield f"  The reply: {quoted_reply(miss, check['outcome'], 600)}"
    if len(misses) > _MISSES:
        yield f"and {len(misses) - _MISSES:,} more"


def write_junit_error(message: str, path: Path) -> None:
    suite = _suite("error", tests=1, failures=0, errors=1)
    case = SubElement(suite, "testcase", classname="gate", name="the results can be judged")
    SubElement(case, "error", message=xml_text(message))
    _write(suite, path)


def _suite(verdict: str, **counts: int) -> Element:
    totals = {name: str(number) for name, number in counts.items()}
    suite = Element("testsuite", {"name": "empathy-audit gate", **totals, "skipped": "0"})
    SubElement(SubElement(suite, "properties"), "property", name="verdict", value=verdict)
    return suite


def _write(suite: Element, path: Path) -> None:
    root = Element(
        "testsuites", {key: suite.attrib[key] for key in ("tests", "failures", "errors")}
    )
    root.append(suite)
    indent(root)
    write_text(tostring(root, "utf-8", xml_declaration=True).decode(), path, "--junit")
