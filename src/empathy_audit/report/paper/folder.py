"""Writing `results/paper/`."""

import platform
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, requires, version
from pathlib import Path

from empathy_audit.report.paper.figures import latex_figure
from empathy_audit.report.paper.latex_tables import latex_table
from empathy_audit.report.paper.methods import methods
from empathy_audit.report.paper.tables import paper_tables
from empathy_audit.report.paper.text import as_latex, as_plain, bibliography
from empathy_audit.report.study import Study
from empathy_audit.tables.cells import write_csv

_MAIN = r"""% pdflatex main && bibtex main && pdflatex main && pdflatex main
% Every run writes this folder anew, so edit a copy. For one column, remove [twocolumn].
\documentclass[twocolumn]{{article}}
\usepackage{{array,booktabs,graphicx}}
\begin{{document}}
\section*{{Methods}}
\input{{methods.tex}}
{floats}
\bibliographystyle{{plain}}
{{\raggedright\bibliography{{references}}}}
\end{{document}}
"""
_MAIN_FIGURES = 4


def write_paper(study: Study, folder: Path) -> None:
    tables = paper_tables(study.run)
    for part in ("tables", "figures"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    for table in tables:
        # Drop a leading plus, which the CSV would have to escape so that it is no formula.
        unsigned = table.rows.map(lambda cell: re.sub(r"^\+(?=\d+\.\d)", "", cell))
        write_csv(unsigned, folder / "tables" / f"{table.name}.csv")
        text = latex_table(table.rows, table.caption, table.name)
        (folder / "tables" / f"{table.name}.tex").write_text(text, encoding="utf-8")
    figures = list(_write_figures(study, folder / "figures"))
    shown = [name for name in figures if re.fullmatch(r"models(-\d+)?", name)]
    shown = shown or [name for name in figures if re.search(r"\.effects-(?!other)", name)]
    floats = [f"figures/{name}" for name in shown[:_MAIN_FIGURES]]
    floats += [f"tables/{table.name}" for table in tables if table.name != "all-ranges"]

    paragraphs, about = methods(study), study.manifest
    for name, text in {
        "main.tex": _MAIN.format(floats="\n".join(rf"\input{{{name}.tex}}" for name in floats)),
        "methods.tex": as_latex(paragraphs),
        "methods.txt": as_plain(paragraphs),
        "references.bib": bibliography(paragraphs, about.version, about.finished[:4]),
        "sources.txt": "".join(f"tables/{name}.parquet\n" for name in about.tables),
        "versions.txt": "\n".join([*_versions(), ""]),
    }.items():
        (folder / name).write_text(text, encoding="utf-8")


def _write_figures(study: Study, folder: Path) -> Iterator[str]:
    for section in study.sections:
        for figure in section.figures:
            png = figure.draw
            assert isinstance(png, Path)
            shutil.copyfile(png.with_suffix(".pdf"), folder / f"{png.stem}.pdf")
            text = latex_figure(png, figure.caption)
            (folder / f"{png.stem}.tex").write_text(text, encoding="utf-8")
            yield png.stem


def _versions() -> Iterator[str]:
    """List the installed versions, in the form that `pip install --constraint` reads."""
    yield f"# empathy-audit {version('empathy-audit')}, on Python {platform.python_version()}"
    needed = (each for each in requires("empathy-audit") or [] if "extra ==" not in each)
    for name in sorted({re.split(r"[^\w.-]", each)[0] for each in needed}):
        with suppress(PackageNotFoundError):
            # A local build such as `+cpu` is not on the index.
            yield f"{name}=={version(name).partition('+')[0]}"
