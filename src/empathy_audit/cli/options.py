"""Options that several subcommands take."""

from pathlib import Path
from typing import Annotated

import typer

ConfigFile = Annotated[Path, typer.Option("--configfile", help="The study's config.")]
