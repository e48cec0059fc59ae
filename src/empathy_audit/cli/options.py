"""Options that several subcommands take."""

from pathlib import Path
from typing import Annotated

import typer

ConfigFile = Annotated[Path, typer.Option("--configfile", help="The study's config.")]
Encoding = Annotated[
    str | None, typer.Option("--encoding", help="The table's encoding, such as cp1250, if misread.")
]
Profile = Annotated[
    str | None, typer.Option(help="A Snakemake profile: a folder, or the shipped `slurm`.")
]
Fresh = Annotated[
    bool, typer.Option("--fresh", help="Ask the audited models anew, and keep the old replies.")
]
Verbose = Annotated[
    int,
    typer.Option(
        "--verbose",
        count=True,
        show_default=False,
        metavar="",
        help="Show Snakemake's own output, job by job. Twice: also its debugging output.",
    ),
]
