"""The figures and tables as files of their own."""

import shutil
from pathlib import Path

from empathy_audit.findings.wording import as_text
from empathy_audit.report.paper.latex_tables import latex_table
from empathy_audit.report.study import Study
from empathy_audit.tables.cells import write_csv


def export_figures(study: Study, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for section in study.sections:
        for figure in section.figures:
            assert isinstance(figure.draw, Path)
            for file in (figure.draw, figure.draw.with_suffix(".pdf")):
                shutil.copyfile(file, folder / file.name)


def export_tables(study: Study, folder: Path) -> None:
    """CSV keeps the numbers whole; LaTeX rounds them as the report does."""
    folder.mkdir(parents=True, exist_ok=True)
    write_csv(study.effects, folder / "effects.csv")
    for section in study.sections:
        for table in (table for table in section.tables if len(table.rows)):
            caption = f"{section.model}: {table.caption}" if section.model else table.caption
            stem, cells = section.stem(table), as_text(table.rows, study.outcomes)
            write_csv(table.rows, folder / f"{stem}.csv")
            (folder / f"{stem}.tex").write_text(latex_table(cells, caption, stem), encoding="utf-8")
