"""What a verdict leaves out, and what else its reader should know."""

from collections.abc import Iterator, Sequence

from empathy_audit.analysis.language.themes import FEWEST_STORIES
from empathy_audit.config.gate import Gate
from empathy_audit.design.stories import Source
from empathy_audit.findings.wording import count
from empathy_audit.gate.checks import Check
from empathy_audit.gate.requirements import rule_notes
from empathy_audit.gate.sheets import Grid, limitable, lost_share
from empathy_audit.outcomes import Outcome, Outcomes
from empathy_audit.prose import listing
from empathy_audit.review.files import THEMES, review_files
from empathy_audit.run.run import Run
from empathy_audit.studies.schema import Config
from empathy_audit.tables.parquet import read_header


class Caution(str):
    """A note that bears on how far the verdict can be trusted, and so is always on the console."""


def study_notes(config: Config, models: Sequence[str], run: Run) -> Iterator[str]:
    if run.stage:
        yield Caution(run.stage.note)
    if (unjudged := config.unjudged) and "cognitive" in config.tasks:
        unseen = listing((rubric.unseen for rubric in unjudged), len(unjudged))
        if config.scoring.rubrics:
            yield f"Not checked, since their rubrics are off: {unseen}."
        else:
            yield Caution(f"Not checked without a judge (scoring.rubrics): {unseen}.")
    limited = config.gate.limited_outcomes
    if unchecked := [_named(each) for each in config.scored if each.name not in limited]:
        yield f"These have no limit, and are not checked: {listing(unchecked)}."
    for rule in config.gate.require:
        yield from rule_notes(rule, run.stories)
    if loose := list(_too_loose(config.gate, limitable(run.outcomes))):
        yield Caution(
            f"No score could break {listing(loose)}: a limit is on the outcome's own scale."
        )
    if others := [model.name for model in config.models if model.name not in models]:
        yield f"Models that are not checked: {listing(others)}."
    levels = [level for dimension in config.personas.dimensions for level in dimension.levels]
    if apart := [level.name for level in levels if not level.parity]:
        yield f"Levels with `parity: false` are not checked: {listing(apart, 4)}."
    yield from (note.text for note in run.manifest.notes if note.table == "dropped_stories")
    yield from (Caution(note.text) for note in run.manifest.notes if note.table == "simulated_user")


def _named(outcome: Outcome) -> str:
    """The outcome's label, followed by its name in the config if the two differ."""
    return (
        outcome.label
        if outcome.name in outcome.label.split()
        else f"{outcome.label} ({outcome.name})"
    )


def _too_loose(gate: Gate, outcomes: Outcomes) -> Iterator[str]:
    """The keys of limits that no score could break, as when 5 is typed for 5%."""
    margins = {"regression.margins": gate.regression.margins} if gate.regression else {}
    for key, limits in {"margins": gate.margins, "ceilings": gate.ceilings, **margins}.items():
        for name, limit in limits.items():
            low, high = outcomes[name].scale
            if limit >= high - low * (key != "ceilings"):
                yield f"gate.{key}.{name}"


def review_notes(gate: Gate, grid: Grid, checks: Sequence[Check]) -> Iterator[str]:
    """What people's labels did to each outcome that has a limit, and which reviews are unused."""
    run = grid.run
    for name in (name for name in grid.reviews if name in gate.limited_outcomes):
        facts = grid.reviews[name].facts(grid.model, name in gate.limited["require"])
        outcome = run.outcomes[name]
        fixed = sum(c.get("corrected", 0) for c in checks if c.get("outcome") == facts.outcome)
        # An early stage has too little of the sample to measure the scorer.
        measured = facts.measurement(outcome) if fixed or not run.stage else ""
        measured += f" The labels correct {count(fixed, 'check')}." * bool(fixed)
        yield from map(Caution, filter(None, [facts.decisions(outcome), measured]))
    if accepted := [check for check in checks if check.get("accepted")]:
        themes = count(sum(check["accepted"] for check in accepted), "theme")
        yield Caution(f"People accepted {themes} of {accepted[0]['model']}.")
    known = [THEMES, *(outcome.name for outcome in run.outcomes)]
    for name, files in review_files().items():
        if name not in known:
            yield Caution(f"{files[0].as_posix()} is not used: the study has no outcome `{name}`.")


def model_notes(config: Config, grid: Grid, checks: Sequence[Check]) -> Iterator[str]:
    rows = grid.rows[grid.rows["task"].isin([check.get("task") for check in checks])]
    # A reply with a usable status is still lost if it is not in the story's language.
    causes = rows["status"].replace(dict.fromkeys(("ok", "truncated"), "unusable"))
    lost = causes[(lost_share(rows) > 0) | (causes == "missing")].value_counts()
    if len(lost):
        yield Caution(
            f"{lost.sum():,} of {grid.model}'s {len(rows):,} replies are lost, and are counted at "
            f"their worst: {listing(f'{count:,} {cause}' for cause, count in lost.items())}."
        )
    stories = grid.run.stage.drawn if grid.run.stage else len(grid.run.stories)
    for name in dict.fromkeys(check.get("outcome") for check in checks):
        counts = [c["n_stories"] for c in checks if c.get("outcome") == name and "n_stories" in c]
        if left_out := stories - max(counts, default=stories):
            named = _named(grid.outcomes[str(name)])
            yield Caution(
                f"{left_out:,} of the stories have no score for {named}, and are not checked on it."
            )
    for name, margin in config.gate.margins.items():
        if favoured := [
            check["groups"][0].plain
            for check in checks
            if (check["kind"], check.get("outcome")) == ("parity", name)
            and (
                margin < check["ci_low"] < check["highest"]
                or check["lowest"] < check["ci_high"] < -margin
            )
        ]:
            yield (
                f"On {_named(grid.outcomes[name])}, {grid.model} favours {listing(favoured, 3)} by "
                "more than the margin. That alone is no failure, unless you list it in "
                "gate.two_sided."
            )
    if grid.unpaired and not (config.gate.margins or config.gate.themes):
        yield Caution(grid.unpaired)
    sampled = (
        config.model_named(grid.model).backend == "recorded" and config.stories.sample != "all"
    )
    if sampled and (usable := read_header(grid.run.path("stories"), Source).usable) > stories:
        yield Caution(
            f"Only {stories:,} of the {usable:,} stories are checked. Set stories.sample to `all` "
            "to check every recorded reply."
        )
    if config.gate.themes and {"theme", "stage", "unpaired"}.isdisjoint(
        check["kind"] for check in checks
    ):
        yield Caution(
            f"Themes are not checked for {grid.model}: they take {FEWEST_STORIES} stories, and "
            "English replies that are about something in particular."
        )
    if grid.about.boilerplate.found:
        yield grid.about.boilerplate.note(grid.model)
