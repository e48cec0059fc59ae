"""The last step of a run: the files that people read."""

from pathlib import Path

from empathy_audit.report.exports import export_figures, export_tables
from empathy_audit.report.page.all_replies import COPY
from empathy_audit.report.page.render import render_page
from empathy_audit.report.provenance import provenance_section, scorers_section
from empathy_audit.report.study import Study
from empathy_audit.report.summary import summary_text


def publish(study: Study, *, page: str, summary: str, figures: str, exports: str) -> None:
    # The copy that `explore` made would go on showing the last run's verdict.
    Path(page).with_name(COPY).unlink(missing_ok=True)
    study.sections += [scorers_section(study), provenance_section(study)]
    export_figures(study, Path(figures))
    export_tables(study, Path(exports))
    Path(page).write_text(render_page(study), encoding="utf-8")
    Path(summary).write_text(summary_text(study), encoding="utf-8")
