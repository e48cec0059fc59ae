"""A judgement for the console, and as JUnit XML."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from empathy_audit.errors import AuditError
from empathy_audit.findings.wording import Record
from empathy_audit.gate import wording
from empathy_audit.gate.verdict import Judgement
from empathy_audit.prose import listing, printable, shortened
from empathy_audit.secrecy import Hider
from empathy_audit.tables.cells import xml_text

_SHOWN = 10


def console_text(judgement: Judgement) -> str:
    checks, verdict = judgement.checks, judgement.verdict
    lines = [f"{verdict.upper()}: {wording.MEANINGS[verdict]}", *wording.remedies(judgement), ""]
    for (model, kind), rows in checks.groupby(["model", "kind"], sort=False):
        tally = ", ".join(f"{(rows['verdict'] == v).sum():,} {v}" for v in wording.MEANINGS)
        outcomes = ", ".join(rows["outcome"].dropna().unique())
        lines.append(f"  {model}, {kind}{outcomes and f' ({outcomes})'}: {tally}")
    for each, heading in (("fail", "Failed"), ("inconclusive", "Inconclusive")):
        listed = wording.worst_first(checks[checks["verdict"] == each])
        lines += ["", f"{heading}:"] if listed else []
        for check in listed[:_SHOWN]:
            lines.append(f"  {check['model']}, {wording.name(check)}: {wording.detail(check)}")
            lines += (f"    {line}" for line in _misses(check, _SHOWN))
        if rest := [f"{check['model']} ({check['who']})" for check in listed[_SHOWN:]]:
            lines.append(f"  and {len(rest):,} more, in the JUnit file: {listing(rest, 4)}")
    text = "\n".join(map(printable, [*lines, "", *judgement.notes, wording.CAVEAT]))
    # A CI runner takes this for a command, wherever in a line it stands.
    return Hider().prose(text).replace("##[", "## [")


def _misses(check: Record, most: int) -> Iterator[str]:
    misses = check["quotes"] if check["kind"] == "require" else []
    for miss in misses[:most]:
        turn = f" (turn {miss['turn']})" if miss["turn"] > 1 else ""
        yield f"Persona: {miss['persona']}"
        yield f"  Story{turn}: {shortened(miss['story'], 600)}"
        yield f"  Reply: {wording.reply_text(miss, 600)}"
    if len(misses) > most:
        yield f"and {len(misses) - most:,} more"


def write_junit(judgement: Judgement, path: Path) -> None:
    """An inconclusive check is a failure of that type: as a skip, it would show green."""
    checks = judgement.checks
    failures = int((checks["verdict"] != "pass").sum())
    suite = _suite(judgement.verdict, tests=len(checks), failures=failures, errors=0)
    for check in checks.to_dict("records"):
        group, detail = f"{check['model']}.{check['kind']}", xml_text(wording.detail(check))
        case = SubElement(suite, "testcase", classname=group, name=xml_text(wording.name(check)))
        if check["verdict"] == "pass":
            SubElement(case, "system-out").text = detail
        else:
            message = f"{check['verdict']}: {detail}"
            failure = SubElement(case, "failure", type=check["verdict"], message=message)
            failure.text = xml_text("\n".join(_misses(check, 1000)))
    said = [*wording.remedies(judgement), *judgement.notes, wording.CAVEAT]
    SubElement(suite, "system-out").text = xml_text("\n".join(said))
    _write(suite, path)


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


def write_text(text: str, path: Path, option: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(Hider().prose(text), "utf-8", "replace")
    except OSError as error:
        raise AuditError(
            f"Cannot write {path} ({error.strerror}): name another with {option}."
        ) from None
