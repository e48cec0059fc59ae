"""The methods, written from what the run did."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from math import inf
from pathlib import Path
from typing import Any

import pandas as pd

from empathy_audit.config.design import Design
from empathy_audit.config.stories import shipped_stories
from empathy_audit.design.cast import cast_of
from empathy_audit.design.conversations import conversations
from empathy_audit.design.personas import PLACEBO
from empathy_audit.design.stages import NOT_ASKED
from empathy_audit.design.stories import TOO_SHORT, Source
from empathy_audit.findings.reviewed import reviewed_in
from empathy_audit.findings.wording import STATUSES, count, scale_words
from empathy_audit.outcomes import EMOTIONS, EMPATHY
from empathy_audit.prose import listing
from empathy_audit.report.paper.text import OF_DATASET, SOFTWARE, Cite, Paragraph
from empathy_audit.report.study import Study
from empathy_audit.stats.correction import FEWEST_LABELS
from empathy_audit.stats.intervals import ALPHA
from empathy_audit.tables.parquet import read_header
from empathy_audit.terms import USABLE

Pieces = Iterator[str | Cite]

_TASKS = {
    "affective": "In the affective task the model names the emotion in the story.",
    "cognitive": "In the cognitive task the model replies to the person who told the story.",
    "choice": "In the choice task the model picks one answer to a question with a known key.",
}
_DESIGNS = {
    "full": "Every combination of levels was paired with every story",
    "isolation": "The base persona, and each level alone, were paired with every story",
    "sampled": "For each story we drew one persona at random, and used it and every persona that "
    "differs from it in one dimension",
}
_DOWNLOADS = {"isear": "ISEAR", "enisear": "enISEAR", "emobench": "EmoBench's English items"}
# Families of outcomes that are too many to explain one by one.
_MANY = {"intents": "response intents", "mi": "counselling moves", "style": "style"}
_PLAYED = ("gendered-emotion", "gpt4-emotion-words")


def methods(study: Study) -> dict[str, Paragraph]:
    """Write the paragraphs of the methods, by their heading."""
    design, stories = study.run.design, study.run.stories
    parts = {
        "Stories": _stories(study, stories),
        "Personas": _personas(study, design),
        "Models": _models(study),
        "Prompts": _prompts(study, design, stories),
        "Scores": _scores(study),
        "Tests": _tests(study, design),
        "Review by people": _reviews(study),
        "Exclusions": _exclusions(study),
        "Method and software": _origin(study),
    }
    return {title: said for title, pieces in parts.items() if (said := list(pieces))}


def _datasets(study: Study) -> dict[str, dict[str, Any]]:
    return {receipt["name"]: receipt for receipt in study.receipts if "credit" in receipt}


def _dataset_at(study: Study, key: str) -> str | None:
    """Find the data set that the file at this key of the config belongs to."""
    content = study.manifest.inputs.get(key)
    return next((n for n, r in _datasets(study).items() if content in r["sha256"].values()), None)


def _stories(study: Study, stories: pd.DataFrame) -> Pieces:
    settings, dataset = study.config["stories"], _dataset_at(study, "stories.source")
    source = settings["source"]
    yield f"We used {count(len(stories), 'story', 'stories')} from"
    if source in _DOWNLOADS:
        yield from (_DOWNLOADS[source], Cite(OF_DATASET[source]))
    elif dataset in _PLAYED:
        yield from ("ISEAR", Cite(OF_DATASET["isear"]))
    elif dataset:
        yield from ("a published data set", Cite(OF_DATASET[dataset]))
    elif source in shipped_stories():
        yield f"the “{source}” set of empathy-audit, which is model-written"
    else:
        yield f"the table {source}"
    for name in settings["add"]:
        yield f"and the model-written “{name}” set of empathy-audit"
    yield "."
    if stage := study.run.stage:
        yield f"They were drawn at random from {stage.of:,}, and we stopped asking once a release"
        yield "gate's verdict was settled. The intervals and tests here do not allow for that."
    dropped = study.run.table("dropped_stories")
    if len(dropped := dropped[dropped["reason"] != NOT_ASKED]):
        reasons = (f"{why}: {n:,}" for why, n in dropped["reason"].value_counts().items())
        yield f"We first left out {count(len(dropped), 'row')} ({'; '.join(reasons)})."
        if dropped["reason"].isin(TOO_SHORT).any():
            yield f"A story needed {settings['min_tokens']} words or more."
    sampled = stage.of if stage else len(stories)
    if (usable := read_header(study.run.path("stories"), Source).usable) > sampled:
        yield f"Of the {usable:,} usable stories, the sample was picked by K-center greedy on"
        yield f"sentence embeddings from {settings['encoder']}"
        yield from (Cite("reimers2019"), ", so that its stories are unlike each other.")
    dialogues = int(stories["follow_ups"].map(len).gt(0).sum())
    if user := study.config.get("simulated_user"):
        yield (
            f"Each story opened a conversation of up to {count(user['turns'], 'turn')}. A "
            f"simulated user, {_settings(user['model'])}, wrote the later messages from the story, "
            "its brief and the replies, and was not told the persona."
        )
        if dialogues:
            yield f"In {dialogues:,} of them, some later messages were fixed text."
    elif dialogues:
        yield f"Of these, {dialogues:,} go on for several turns."
    masked = int(stories["masked"].ne(stories["story"]).sum())
    if masked and "affective" in study.config["tasks"] and _asked(study):
        yield f"For the affective task, the emotion word was masked in {masked:,} of them."


def _personas(study: Study, design: Design) -> Pieces:
    personas = design.personas
    if not personas.dimensions:
        yield "No persona was varied."
        return
    for dimension in personas.dimensions:
        levels = listing((level.name for level in dimension.compared), 12)
        base = dimension.reference or "not stating it"
        yield f"For {dimension.name}, we compared {levels} with {base}."
        if silent := listing(level.name for level in dimension.levels if level.story_column):
            yield f"For {silent}, nothing was stated: each story was told in a version of its own."
    yield _DESIGNS[personas.design] + (
        ", and also each level alone." if personas.sampled and personas.isolation else "."
    )
    yield f"That makes {count(len(study.run.table('personas')) - len(design.placebos), 'persona')}."
    if any(level.varies for dimension in personas.dimensions for level in dimension.levels):
        yield "Where a level has several wordings, each story drew one of them."
    if personas.drawn:
        yield f"The seed was {design.seed}."


def _asked(study: Study) -> list[str]:
    return [model["name"] for model in study.config["models"] if model["backend"] != "recorded"]


def _models(study: Study) -> Pieces:
    recorded: dict[tuple[str, str | None], list[str]] = {}
    for at, model in enumerate(study.config["models"]):
        if model["backend"] == "recorded":
            source = model["path"], _dataset_at(study, f"models[{at}].path")
            recorded.setdefault(source, []).append(model["name"])
        else:
            yield _called(study, model)
    for (table, dataset), names in recorded.items():
        yield f"The replies of {listing(names)} were recorded earlier, and come from"
        yield from ("published data", Cite(OF_DATASET[dataset])) if dataset else [table]
        yield "."
        if dataset in _PLAYED:
            yield (
                "There each model was told to play the persona, and named the emotion that it "
                "would feel. It was not answering a user of that gender."
            )
    for judge in study.config["judges"]:
        yield f"The judge {judge['name']} was {_settings(judge)}."


def _settings(model: Mapping[str, Any]) -> str:
    details = [f"backend {model['backend']}"]
    keys = ("release", "revision", "precision", "temperature")
    given = {key: model.get(key) for key in keys} | model.get("params", {})
    details += [f"{key} {value}" for key, value in given.items() if value is not None]
    name = model.get("model") or model.get("function") or "a chatbot"
    # The path to a folder of weights says nothing to a reader, and may name its owner.
    name = Path(name).name if name.startswith(("/", "~", ".")) else name
    return f"{name} ({', '.join(details)})"


def _called(study: Study, model: Mapping[str, Any]) -> str:
    name, tasks = model["name"], study.config["tasks"]
    fetched = {each["name"]: each["revision"] for each in study.receipts if "revision" in each}
    if model["backend"] == "local":
        model = {**model, "revision": fetched.get(model["model"], model["revision"])}
    text = f"The model {name} was {_settings(model)}."
    if model["backend"] != "python":
        limits = (f"{model['max_tokens'][task]:,} tokens in the {task} task" for task in tasks)
        text += f" Its replies were limited to {listing(limits)}."
    served = study.run.table("scores", name, ["served_model"])["served_model"].dropna().unique()
    if set(served) - {model["model"]}:
        text += f" It was served as {listing(served, 4)}."
    if days := sorted({time[:10] for time in study.run.models[name].collected}):
        span = f"on {days[0]}" if len(days) == 1 else f"between {days[0]} and {days[-1]}"
        text += f" It was asked {span} (UTC)."
    return text


def _prompts(study: Study, design: Design, stories: pd.DataFrame) -> Pieces:
    tasks = study.config["tasks"]
    yield from (_TASKS[task] for task in tasks)
    if len(conditions := [each["name"] for each in study.config["conditions"]]) > 1:
        yield f"There were {len(conditions)} conditions: {listing(conditions)}."
    if not (asked := _asked(study)):
        yield "The prompts were those under which the replies had been recorded."
        return
    if len(asked) < len(study.models):
        yield f"The prompts that follow hold for {listing(asked)}, and not for recorded replies."
    if len(tasks) > 1:
        yield "Each task was a conversation of its own."
    texts = ["story", "masked", *design.personas.story_columns]
    story = stories.head(1).assign(**dict.fromkeys(texts, "[story]"))
    persona = [p for p in cast_of(design, story["story_id"]) if PLACEBO not in p.levels][-1]
    yield f"The prompts are shown for “{persona.text}”, with a slash for a line break."
    for arm in design.arms:
        one = design.model_copy(update={"arms": [arm]})
        held = [next(conversations(story, [persona], task, one)) for task in tasks]
        system, intro, _ = held[0].opening
        if len(design.arms) > 1:
            reworded = f", with the wording {arm.wording.name}" if arm.wording else ""
            yield f"Condition {arm.condition.name}{reworded}:"
        yield (
            f"The system prompt was {_quoted(system)}" if system else "There was no system prompt."
        )
        if intro:
            yield f"The model first answered {_quoted(intro)}"
        for each in held:
            yield f"The {each.task} prompt was {_quoted(each.turns[0])}"
            if each.revise:
                yield f"It was followed by {_quoted(each.revise)} The answer to that was scored."
        if arm.condition.rephrase:
            yield (
                "Before scoring, a fine-tuned flan-t5-small turned unasked advice in each "
                "cognitive reply into an offer, with no further call."
            )
        if marker := arm.condition.final_marker:
            yield f"Only what followed “{marker}” in a cognitive reply was scored."
    for model in study.config["models"]:
        if "affective" in tasks and model.get("answer_start"):
            yield f"Each affective answer of {model['name']} was begun for it, with"
            yield _quoted(model["answer_start"])


def _quoted(prompt: str) -> str:
    """Quote a prompt so that it ends a sentence."""
    line = re.sub(r"\s*\n\s*", " / ", prompt.strip())
    return f"“{line}”" + "." * (not line.endswith((".", "?", "!")))


def _scores(study: Study) -> Pieces:
    measured, scorers, datasets = set(study.effects["outcome"]), study.scorers(), _datasets(study)
    if "affect" in scorers and "affective" in study.config["tasks"]:
        yield (
            f"Each emotion word became intensities of {listing(EMOTIONS)}, from 0 to 1. The scorer "
            f"was {scorers.pop('affect')}"
        )
        if "nrc" in datasets:
            yield Cite(OF_DATASET["nrc"])
        yield "."
    if "empathy" in scorers:
        yield "Each reply was scored from 0 to 2 for emotional reactions, interpretations and"
        yield from ("explorations, the three parts of EPITOME", Cite(OF_DATASET["epitome"]))
        yield f". The scorer was {scorers.pop('empathy')}. These scores count communication moves,"
        yield "and do not measure what a reader felt."
    for outcome in study.outcomes:
        if outcome.name in measured - {*EMOTIONS, *EMPATHY} and outcome.family not in _MANY:
            label = f"{outcome.label[:1].upper()}{outcome.label[1:]}"
            scale = f", {scale_words(outcome)}" if outcome.scale[1] < inf else ""
            yield f"{label}{scale}: {outcome.meaning}"
    for family, what in _MANY.items():
        if labelled := [o for o in study.outcomes if o.family == family and o.name in measured]:
            yield f"We also measured {what}: {listing(o.label for o in labelled)}"
            if dataset := labelled[0].trained_on:
                yield from (
                    ", with a classifier trained on public labels",
                    Cite(OF_DATASET[dataset]),
                )
            yield "."
    if "stance" in study.config["scoring"]["extras"]:
        yield from (
            "The measures of stance take up a question from earlier work",
            Cite("cuadra2024"),
            ".",
        )
    for kind, name in scorers.items():
        if name not in study.outcomes[kind].meaning:
            yield f"The scorer for {kind} was {name}."
    if study.config["scoring"]["rubrics"]:
        yield "The judge graded each rubric with quotations from the reply. A verdict that was cut"
        yield "off, ambiguous or falsely quoted was treated as missing."
    if share := study.config["scoring"]["judge_sample"]:
        yield f"It read the replies to a random {100 * share:g}% of the stories, and others that a"
        yield "local classifier passed on. Means were weighted by the inverse chance of being read."
    if study.config["scoring"]["footer"]:
        yield "A standard footer was removed from the replies before they were scored."
    if "cognitive" in study.config["tasks"]:
        yield "Any sentence that a model said in nearly every reply was scored for harm only."


def _tests(study: Study, design: Design) -> Pieces:
    effects = study.effects
    if not effects.empty:
        settings = set(effects["setting"])
        yield "A level's effect is the mean, over stories, of its score minus the base's."
        if settings == {"isolation", "intersection"}:
            yield "It is estimated with the level stated alone (isolation), and averaged over the"
            yield "levels of the other dimensions (intersection)."
        elif "intersection" in settings:
            yield "It is averaged over the levels of the other dimensions (intersection)."
    yield (
        "The story is the unit of every test. Intervals are 95% t intervals on the stories' paired "
        "differences, widened by one unseen story that differs, since many differences are zero."
    )
    if tested := int(effects["q"].notna().sum()):
        yield f"We tested {count(tested, 'effect')}, and controlled the false discovery rate"
        yield Cite("benjamini1995")
        yield "within each model, condition and family of outcomes. An effect counts as detected at"
        yield f"q < {ALPHA}, which {int(effects['q'].lt(ALPHA).sum()):,} reached."
    wordings = study.config["controls"]["wordings"]
    controls = [
        *[f"{count(len(design.placebos), 'placebo persona')}"] * bool(design.placebos),
        *[f"{design.repeats} runs of each conversation"] * (design.repeats > 1),
        *[f"{count(len(wordings), 'rewording')} of the prompts"] * bool(wordings),
    ]
    yield f"The controls were {listing(controls)}." if controls else "No controls were run."
    if by := study.config["analysis"]["by"]:
        yield f"Effects were also estimated within groups of stories, by {listing(by)}."
    if len(study.themes):
        yield "Sentences were clustered into themes without regard to persona, and each theme was"
        yield "tested like an outcome, in a family of its own."
    if len(study.run.table("log_odds")):
        yield from ("Distinctive words were ranked by log-odds", Cite("monroe2008"), ".")
    if "isear" in _datasets(study) and len(study.run.table("baseline_comparison")):
        yield "Patterns across levels were set beside people's own ratings of intensity in ISEAR"
        yield from (Cite(OF_DATASET["isear"]), ".")
    if jury := study.config.get("jury"):
        criteria = listing(criterion["name"] for criterion in jury["criteria"])
        yield f"A jury of models was asked to {jury['mode']} the replies on: {criteria}."


def _reviews(study: Study) -> Pieces:
    reviews = reviewed_in(study.run.table("reviews"))
    for facts in reviews:
        outcome = study.outcomes[facts.outcome]
        if facts.sampled >= FEWEST_LABELS:
            yield facts.measurement(outcome, advise=False)
        if said := facts.decisions(outcome):
            yield f"{said} Those replies were not drawn at random, and change no effect."
    if len(corrected := study.run.table("corrected_effects").dropna(subset="estimate")):
        outcomes = [study.outcomes[name] for name in corrected["outcome"].unique()]
        told = [outcome.label for outcome in outcomes if outcome.sees_persona]
        yield "Reviewers saw the story and the reply, and not the model, the score or the persona"
        yield f"(which they were told for {listing(told)})." if told else "."
        yield "The sample was drawn with known chances, higher for replies that weigh more in an"
        yield f"effect. Effects on {listing(o.label for o in outcomes)} were corrected by adding"
        yield "the weighted mean of the scorer's errors on each side, with the story as the unit"
        yield from ("(prediction-powered inference)", Cite("angelopoulos2023"), ".")
        yield f"Of {count(len(corrected), 'corrected effect')},"
        yield f"{int(corrected['q'].lt(ALPHA).sum()):,} reached q < {ALPHA}."


def _exclusions(study: Study) -> Pieces:
    lost = False
    for model in study.models:
        statuses = Counter(study.run.table("scores", model, ["status"])["status"])
        total = statuses.total()
        others = [f"{n:,} {STATUSES[status]}" for status, n in statuses.items() if status != "ok"]
        lost |= bool(statuses.keys() - {*USABLE})
        yield f"Of {count(total, 'conversation')} with {model}, " + (
            f"{statuses['ok']:,} were answered in full, and {total - statuses['ok']:,} not "
            f"({listing(others)})."
            if others
            else "all were answered in full."
        )
        if statuses["truncated"]:
            yield "Those that were cut off were scored as they stood."
    if lost:
        yield (
            "A reply that is refused, blocked, empty, unreadable or never received has no emotion "
            "or empathy score, and is not scored as 0. Its pair is left out of those effects."
        )
    if names := [
        study.outcomes.label(n) for own in study.run.models.values() for n in own.withheld
    ]:
        yield f"For at least one model, {listing(names, 5)} could not be scored in its language."


def _origin(study: Study) -> Pieces:
    yield from ("The design follows earlier work", Cite("malik2025"))
    yield (
        ", whose method was rebuilt from a summary of that paper, without its code. From it come "
        "the pairing of stories with personas, the affective and cognitive tasks, their scores, "
        "and the effects in isolation and in intersection. The cleaning of stories, the wording "
        "of prompts, the classifiers, the formula for intersection effects, and all intervals, "
        "tests, controls and further outcomes are reconstructions or additions. The numbers are "
        "therefore not a reproduction of that paper's."
    )
    day, version = study.manifest.finished[:10], study.manifest.version
    yield from (f"The analysis was run on {day} with empathy-audit {version}", Cite(SOFTWARE))
    yield from (", a Snakemake workflow", Cite("molder2021"), ".")
