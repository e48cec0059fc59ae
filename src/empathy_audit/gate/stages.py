"""Running the workflow on ever more stories, until the gate's verdict is settled."""

import json
import logging
from collections.abc import Callable, Sequence
from pathlib import Path

from empathy_audit.config.checking import Pass
from empathy_audit.config.models import RecordedModel
from empathy_audit.design.stages import sizes
from empathy_audit.errors import AuditError
from empathy_audit.gate.dropped import UNASKED
from empathy_audit.gate.verdict import Judgement, judge_results, judge_run, models_to_judge
from empathy_audit.inference.editions import Editions
from empathy_audit.inference.journal import unique_name
from empathy_audit.run.freshness import require_fresh
from empathy_audit.run.manifest import MODEL_MANIFEST
from empathy_audit.run.opening import open_models, open_run
from empathy_audit.run.recheck import Recheck
from empathy_audit.run.recipe import recipe_of
from empathy_audit.run.run import Run
from empathy_audit.studies.schema import Config

log = logging.getLogger(__name__)

Work = Callable[[Pass, Sequence[str]], None]
"""Makes one pass of the workflow: as far as the given targets or, if there are none, to its end."""
_PROVENANCE = "provenance.json"


def judge_in_stages(
    config: Config, results: Path, only: Sequence[str], work: Work, fresh: bool
) -> Judgement:
    """Judge after each stage. `fresh` says that `work` will start every model anew."""
    models, whole = models_to_judge(config, only), Pass(run=unique_name())
    renewed = fresh or _renew(config, results, models, lambda targets: work(whole, targets))
    called = any(not isinstance(config.model_named(name), RecordedModel) for name in models)

    def look(request: Pass) -> tuple[Run, Judgement | None]:
        if config.gate.regression:
            # A regression check must know what made the scores, which only this file records.
            work(request, [str(results / _PROVENANCE)])
            run = open_run(results, name=_PROVENANCE)
        else:
            manifests = [str(results / "models" / name / MODEL_MANIFEST) for name in models]
            work(request, [*manifests, "arrivals"])
            run = open_models(*manifests)
        return run, judge_run(config, run, models) if run.stage else None

    # Skip the stages if they would save no call: the whole study is the better evidence.
    saves = (called or config.scoring_judges) and (renewed or not _is_whole(config, results))
    work(settling_pass(whole, look) if saves else whole, [])
    return judge_results(config, results, only)


def settling_pass(whole: Pass, look: Callable[[Pass], tuple[Run, Judgement | None]]) -> Pass:
    """The pass for the first stage with a verdict of pass or fail, or else for the whole study."""
    request = whole.model_copy(update={"stage": 0})
    while True:
        run, judgement = look(request)
        if not (run.stage and judgement) or judgement.verdict != "inconclusive":
            return request
        waiting = judgement.checks[judgement.checks["verdict"] != "pass"]
        if (waiting["obstacle"] == UNASKED).all() and not request.whole_rules:
            request = request.model_copy(update={"whole_rules": True})
        elif (number := (request.stage or 0) + 1) < len(sizes(run.stage.of)):
            request = request.model_copy(update={"stage": number})
        else:
            return whole


def _is_whole(config: Config, results: Path) -> bool:
    try:
        require_fresh(run := open_run(results), recipe_of(config), config.scored)
    except AuditError:
        return False
    return run.stage is None


def _renew(
    config: Config, results: Path, models: Sequence[str], make: Callable[[Sequence[str]], None]
) -> bool:
    """Start anew each model that no longer gives its stored replies. Returns whether any was."""
    entries = (each for each in map(config.model_named, models) if each.backend != "recorded")
    if config.inference.offline:
        return False
    editions = {each.name: Editions(each) for each in entries}
    # People mend a bot after its pilot, and checking so few replies costs as much as new ones.
    piloted = {own.about: own for own in editions.values() if own.is_a_pilots}
    for own in piloted.values():
        if own.unseen_change():
            own.anew().write()
    if not (doubted := {name: own for name, own in editions.items() if own.doubt()}):
        return False
    paths = {name: results / "models" / name / "recheck.json" for name in doubted}
    make(list(map(str, paths.values())))
    found = {name: Recheck(**json.loads(path.read_bytes())) for name, path in paths.items()}
    for name, recheck in found.items():
        if recheck.state == "unconfirmed":
            # Do not ask everything anew over what may be a short outage.
            raise AuditError(
                f"Nothing shows that {name} still gives its stored replies: {recheck.cause} Check "
                "again when it can be asked, or ask for new replies with `--fresh`."
            )
    # Model entries that share their stored replies get one new edition between them.
    changed = {doubted[name].about: name for name in found if found[name].state == "changed"}
    for name in changed.values():
        doubted[name].anew().write()
        log.warning(
            f"{name} is asked anew, since {found[name].differing} of {found[name].asked} stored "
            "replies came back different. Old replies are kept."
        )
    return bool(changed)
