"""`empathy-audit run`."""

import gc
import io
import sys
import threading
from collections.abc import Sequence
from contextlib import redirect_stderr
from pathlib import Path
from typing import Annotated

import typer

from empathy_audit.cli.invocation import Invocation
from empathy_audit.cli.options import Fresh, Profile, Verbose
from empathy_audit.errors import AuditError
from empathy_audit.locations import project_folder

# Whoever sets one of these options of Snakemake's wants to see its own output.
_ITS_OWN_OUTPUT = ("printshellcmds", "show_failed_logs", "debug", "debug_dag", "logger", "verbose")


def run(
    context: typer.Context,
    configfile: Annotated[Path | None, typer.Option(help="Default: config/config.yaml.")] = None,
    profile: Profile = None,
    fresh: Fresh = False,
    verbose: Verbose = 0,
) -> None:
    """Run the audit here, writing results/ and store/. Other options go to Snakemake."""
    succeeded = run_workflow(Invocation(fresh=fresh), configfile, profile, context.args, verbose)
    hasten_exit()
    raise typer.Exit(0 if succeeded else 1)


def run_workflow(
    invocation: Invocation,
    configfile: Path | None,
    profile: str | None,
    given: Sequence[str],
    verbose: int,
) -> bool:
    """Make one pass of the workflow, and return whether it succeeded.

    `given` holds the user's targets and options for Snakemake.
    """
    project = project_folder()
    options = list(given)
    if profile:
        shipped = project / "profiles" / Path(profile).name
        use_shipped = not Path(profile).exists() and shipped.is_dir()
        options = ["--profile", str(shipped) if use_shipped else profile, *options]
    elif not any(option.startswith(("-c", "--cores", "-j", "--jobs")) for option in options):
        options = ["--cores", "all", *options]
    if configfile:
        from empathy_audit.studies.schema import load_config

        # Check the config here, since Snakemake would report a faulty file with a traceback.
        if not any(option.startswith(("--config", "-C")) for option in options):
            load_config(configfile)
        options = ["--configfile", str(configfile), *options]
    # Snakemake looks for a default profile only in the working folder and beside the Snakefile.
    own = Path("profiles/default").is_dir() or any("--workflow-profile" in o for o in options)
    if not own:
        options = ["--workflow-profile", str(project / "profiles" / "default"), *options]
    # --snakefile goes between our options and the user's, or --configfile would swallow a target.
    at = len(options) - len(given)
    options[at:at] = ["--snakefile", str(project / "workflow" / "Snakefile")]
    with invocation.handed_over():
        return _snakemake(invocation, ["--verbose"] * (verbose > 1) + options, quiet=not verbose)


def _snakemake(invocation: Invocation, options: list[str], quiet: bool) -> bool:
    """Run Snakemake in this process, so that it receives every signal sent to the command."""
    from snakemake.cli import args_to_api, parse_args
    from snakemake.exceptions import print_exception
    from snakemake.logging import logger

    from empathy_audit.cli.console import QuietConsole
    from empathy_audit.config.loading import check_options

    try:
        try:
            with redirect_stderr(said := io.StringIO()):
                parser, args = parse_args(options)
        except SystemExit:
            # Snakemake prints 200 lines of usage before it names a mistyped option. Show the last.
            print(*said.getvalue().splitlines()[-1:], file=sys.stderr)
            raise
        # Check the parsed options, which cover every spelling and those from a profile.
        check_options(
            ["--configfiles", *map(str, args.configfile or []), "--config", *(args.config or [])]
        )
        if quiet and args.quiet is None and not any(getattr(args, o) for o in _ITS_OWN_OUTPUT):
            invocation.console = invocation.console or QuietConsole(invocation).showing
            logger.addFilter(lambda record: not str(record.msg).startswith("Assuming unrestricted"))
        else:
            sys.stderr.write(said.getvalue())
        return bool(args_to_api(args, parser))
    except AuditError:
        raise
    except Exception as error:
        print_exception(error)
        return False


def hasten_exit() -> None:
    """Spare Python the wait for the scheduler's last timer, and a final garbage collection."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
    gc.freeze()
