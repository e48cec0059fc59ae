"""Which stored replies a run takes for each model's, settled before its jobs are planned."""

from collections.abc import Mapping

from snakemake.logging import logger

from empathy_audit.cli.watchers import FRESH, RENEWED
from empathy_audit.config.models import RecordedModel
from empathy_audit.errors import AuditError
from empathy_audit.inference.editions import Editions
from empathy_audit.planning.preflight import check_study
from empathy_audit.prose import listing
from empathy_audit.run.opened import void_outdated
from empathy_audit.studies.schema import Config


def settle_editions(config: Config, is_main_process: bool) -> dict[str, Editions]:
    """By the name of each audited model that is called."""
    if is_main_process:
        check_study(config)
        void_outdated()
    found = {m.name: Editions(m) for m in config.models if not isinstance(m, RecordedModel)}
    if not FRESH.is_set() or RENEWED.is_set():
        return found
    if config.inference.offline:
        raise AuditError("--fresh asks the models anew: unset inference.offline.")
    # Entries that share their replies go on doing so.
    shared = {name: editions.about for name, editions in found.items()}
    fresh = {about: found[name].anew() for name, about in shared.items()}
    return {name: fresh[about] for name, about in shared.items()}


def begin_editions(editions: Mapping[str, Editions]) -> None:
    """Once the run holds its folder's lock, and is known to be no dry run."""
    for name, each in editions.items():
        if FRESH.is_set():
            each.write()
        elif each.changed:
            changed = listing(each.changed, 3)
            logger.warning(f"{name} is asked anew, since {changed} changed. Old replies are kept.")
    if FRESH.is_set():
        RENEWED.set()
