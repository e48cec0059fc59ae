"""Which edition of each model's stored replies a run uses, settled before jobs are planned."""

from collections.abc import Mapping

from snakemake.logging import logger

from empathy_audit.cli.invocation import Invocation
from empathy_audit.config.models import RecordedModel
from empathy_audit.errors import AuditError
from empathy_audit.inference.editions import Editions
from empathy_audit.planning.preflight import check_study
from empathy_audit.prose import listing
from empathy_audit.run.opened import void_outdated
from empathy_audit.studies.schema import Config


def settle_editions(
    config: Config, is_main_process: bool, invocation: Invocation
) -> dict[str, Editions]:
    """The editions of each audited model that is called, by its name. No new one is saved yet."""
    if is_main_process:
        check_study(config)
        void_outdated()
    found = {m.name: Editions(m) for m in config.models if not isinstance(m, RecordedModel)}
    if not invocation.fresh or invocation.renewed:
        return found
    if config.inference.offline:
        raise AuditError("--fresh asks the models anew: unset inference.offline.")
    # Model entries that share their stored replies also share the new edition.
    shared = {name: editions.about for name, editions in found.items()}
    fresh = {about: found[name].anew() for name, about in shared.items()}
    return {name: fresh[about] for name, about in shared.items()}


def begin_editions(editions: Mapping[str, Editions], invocation: Invocation) -> None:
    """Save the editions that `--fresh` began, and warn of each model that changed.

    Call it only once the run holds its folder's lock and is known not to be a dry run.
    """
    for name, each in editions.items():
        each.begin_run()
        if invocation.fresh:
            each.write()
        elif each.changed:
            changed = listing(each.changed, 3)
            logger.warning(f"{name} is asked anew, since {changed} changed. Old replies are kept.")
    invocation.renewed = invocation.fresh
