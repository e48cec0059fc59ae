"""`empathy-audit init`."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from empathy_audit.errors import AuditError, nearest
from empathy_audit.gate.github import write_workflow
from empathy_audit.locations import DEFAULT_CONFIG, project_folder


def shipped_studies() -> dict[str, Path]:
    files = sorted((project_folder() / "config").glob("*.yaml"))
    return {"starter" if file.stem == "config" else file.stem: file for file in files}


def init(
    study: Annotated[str, typer.Argument(help=", ".join(shipped_studies()))] = "starter",
    output: Annotated[Path, typer.Option(help="Where to write it.")] = DEFAULT_CONFIG,
) -> None:
    """Write a config to edit."""
    studies = shipped_studies()
    if study not in studies:
        raise AuditError(
            f"There is no study `{study}`: did you mean `{nearest(study, studies)}`? "
            f"The studies are {', '.join(studies)}."
        )
    if output.exists():
        raise AuditError(f"{output} already exists. Name another file with --output.")
    output.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(studies[study], output)
    if study == "chatbot":
        typer.echo(write_workflow(output))
    option = "" if output == DEFAULT_CONFIG else f" --configfile {output}"
    command = "check" if study == "chatbot" else "run"
    typer.echo(f"Wrote {output}. Edit it, then run: empathy-audit {command}{option}")
