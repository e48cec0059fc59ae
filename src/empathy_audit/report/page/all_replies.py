"""A copy of the report that holds every reply, however large that makes it."""

import json
import re
from pathlib import Path

from empathy_audit.errors import AuditError
from empathy_audit.fingerprints import of_content
from empathy_audit.report.page.replies import PACKING, Replies
from empathy_audit.run.opening import open_tables

MARK = "<!-- replies -->"
"""Stands before and after a page's packed replies. Users' text is escaped, so it cannot fake it."""
COPY = "replies.html"
"""The copy's usual name, beside the report."""
_CATALOGUE = re.compile(r'<script type="application/json" id="catalogue">(.*?)</script>')
_RUN = "Run `empathy-audit run` with the study's config: stored replies are reused."


def write_all_replies(results: Path, output: Path) -> int:
    """Write the copy, and return the number of replies in it."""
    report = results / "report.html"
    if not report.is_file():
        raise AuditError(f"There is no {report}. Name the folder with --results, or run the study.")
    if output.resolve() == report.resolve():
        raise AuditError(f"{output} is the report itself. Name another file with --output.")
    parts = report.read_text(encoding="utf-8", errors="replace").split(MARK)
    found = _CATALOGUE.search(parts[0]) if len(parts) == 3 else None
    if (catalogue := json.loads(found[1]) if found else {}).get("packing") != PACKING:
        raise AuditError(f"{report} needs renewing: an earlier release wrote it. {_RUN}")
    for name, sha256 in catalogue["files"].items():
        if not (results / name).is_file() or of_content(results / name) != sha256:
            raise AuditError(f"{results / name} is not the file that the report is about. {_RUN}")
    replies = Replies(open_tables(results, catalogue["models"]), catalogue)
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        with output.open("w", encoding="utf-8") as file:
            file.write(parts[0])
            file.writelines(replies.everything())
            file.write(parts[2])
    except OSError as error:
        raise AuditError(f"Cannot write {output}: {error.strerror}. Try --output.") from None
    return sum(len(own.keys) for own in replies.models.values())
