"""Training the three labellers, once, and measuring them on texts that they did not see."""

import shutil
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from empathy_audit.downloads.hub import ENCODER, LARGE_ENCODER
from empathy_audit.stats.intervals import estimate_differences
from empathy_audit.studies.moves.classifier import Labeller
from empathy_audit.studies.moves.fine_tuning import trained
from empathy_audit.studies.moves.fitting import Example, Recipe, fit, with_context
from empathy_audit.studies.moves.labelled_texts import (
    letters,
    read_advice,
    read_intents,
    read_mi,
    read_movies,
    read_openings,
    rephrasing_test,
    resembles,
)
from empathy_audit.studies.moves.taxonomy import (
    ADHERENT,
    ASKED_ADVICE,
    INTENTS,
    MI_CODES,
    NON_ADHERENT,
    TURN_LABELS,
    UNASKED_ADVICE,
)

Hits = NDArray[np.bool_]

_FILE = "labeller.safetensors"
_INTENTS = Recipe(ENCODER, frozen=0, depth=6, epochs=2, rate=1.5e-3)
# With so few examples, only the large encoder tells the codes apart.
_MI = Recipe(LARGE_ENCODER, frozen=3, depth=10, epochs=4, rate=1e-3, batch=16, rank=16)
_MOVIES = replace(_INTENTS, epochs=2, rate=1e-3)
# Both parts of a labeller learn how common each label is, so undoing that takes more than 1.
_PRIOR_WEIGHT = 1.5
# Self-training adds at most this many turns of each label.
_ADDED = 250


def trained_labeller(name: str) -> Labeller:
    """The labeller `intents`, `miti` or `movie-dialogues`, trained now unless the cache has it."""
    recipes = {"intents": train_intents, "miti": train_mi, "movie-dialogues": train_movies}
    return _kept(name, recipes[name])


def _kept(name: str, train: Callable[[Path], None]) -> Labeller:
    folder = trained(f"{name}-labeller", train)
    try:
        return Labeller.load(folder / _FILE)
    except OSError:
        shutil.rmtree(folder)
        return Labeller.load(trained(f"{name}-labeller", train) / _FILE)


def train_intents(folder: Path) -> None:
    train, test = read_intents("train"), read_intents("test")
    # The openings double the emotions, so the response intents are doubled too.
    more = read_openings(train, test) + [each for each in train if each.label in INTENTS]
    labeller = fit(_INTENTS, TURN_LABELS, train + more, "Training the intent labeller")
    hits = _hits(labeller, test)
    # Stock sentences such as "good luck." stand on both sides of the authors' split.
    seen = {each.text.casefold() for each in train}
    measures = {
        "on the 41 labels": hits,
        "less sentences also in training": hits[[e.text.casefold() not in seen for e in test]],
        "on the 9 response intents": _hits(
            labeller, [each for each in test if each.label in INTENTS], INTENTS
        ),
    }
    data = "Welivita and Pu 2020's empathetic intents"
    _save(labeller, folder, data, "The intent labeller's held-out", measures)


def train_mi(folder: Path) -> None:
    coded, reserved = read_mi(), rephrasing_test()
    advice = read_advice(reserved + [each.text for each in coded])
    is_reserved = resembles(reserved)

    def fitted(some: Sequence[Example], part: int) -> Labeller:
        some = [each for each in some if not is_reserved(each.text)]
        doing = f"Training the MI labeller, part {part} of 6"
        labeller = fit(_MI, MI_CODES, [*some, *advice], doing)
        # The added advice makes its two codes look commoner than they are.
        real = Counter(each.label for each in some)
        for code, added in Counter(each.label for each in advice).items():
            excess = np.log1p(added / max(real[code], 1))
            labeller.weights["bias"][MI_CODES.index(code)] -= _PRIOR_WEIGHT * excess
        return labeller

    labels = np.array([each.label for each in coded], object)
    guesses = np.empty_like(labels)
    folds = _folds(coded, 5, [each.text.casefold() for each in coded])
    for fold in range(5):
        labeller = fitted([coded[row] for row in np.flatnonzero(folds != fold)], fold + 1)
        rows = np.flatnonzero(folds == fold)
        guesses[rows] = labeller.predict([coded[row].text for row in rows], memo=False)

    def side(codes: NDArray[np.object_]) -> NDArray[np.int64]:
        return np.isin(codes, ADHERENT).astype(np.int64) - np.isin(codes, NON_ADHERENT)

    hits = guesses == labels
    measures = {
        "on the 15 codes": hits,
        "on adherent, not adherent or neither": side(guesses) == side(labels),
    }
    for name, code in (
        ("unasked advice", UNASKED_ADVICE),
        ("advice with permission", ASKED_ADVICE),
    ):
        measures[f"on {name} (recall)"] = hits[labels == code]
        measures[f"where it says {name} (precision)"] = hits[guesses == code]
    data = "Welivita and Pu 2023's human-labelled MI codes"
    _save(fitted(coded, 6), folder, data, "The MI labeller's cross-validated", measures)


def train_movies(folder: Path) -> None:
    """Tune the intent labeller on the crowd's labels, without and with self-training."""
    start = _kept("intents", train_intents)
    train, validation, test, unlabelled = split_movies(*read_movies())
    doing = "Training the subtitle labeller, part {} of 3".format

    teacher = with_context(fit(_MOVIES, TURN_LABELS, train, doing(1), start), validation)
    # Its own labels come first, so that the crowd's can correct them.
    own = surest(teacher, unlabelled)
    start = fit(replace(_MOVIES, epochs=1), TURN_LABELS, own, doing(2), start)
    grown = with_context(fit(_MOVIES, TURN_LABELS, train, doing(3), start), validation)
    before, after = _hits(teacher, test), _hits(grown, test)
    measures = {
        "on the 41 labels": after,
        "without self-training": before,
        "without the earlier turns": _hits(grown, [each._replace(earlier=()) for each in test]),
    }
    gain = estimate_differences(np.array([after], float) - before).iloc[0]
    note = "Self-training changes it by {:+.1f} points (95% interval {:+.1f} to {:+.1f})."
    note = note.format(*(100 * gain[name] for name in ("estimate", "ci_low", "ci_high")))
    data = "Welivita, Xie and Pu 2021's crowd-labelled movie dialogues"
    _save(grown, folder, data, "The subtitle labeller's held-out", measures, note)


def split_movies(
    labelled: Sequence[Example], others: Sequence[Sequence[str]]
) -> tuple[list[Example], list[Example], list[Example], list[str]]:
    """Examples to train on (70%), to weigh earlier turns by (10%) and to test on (20%), and turns
    to self-train on. A turn that is held out is in no other part, and is tested only once."""
    folds = _folds(labelled, 10, [letters(each.text) for each in labelled])
    train, validation, test = (
        [each for each, fold in zip(labelled, folds, strict=True) if fold in some]
        for some in (range(3, 10), [2], [0, 1])
    )
    known = {letters(each.text) for each in labelled}
    held_out = {letters(each.text) for each in validation + test}
    unlabelled = {
        letters(turn): turn
        for dialogue in [*others, *(each.earlier for each in train)]
        if held_out.isdisjoint(map(letters, dialogue))
        for turn in dialogue
    }
    once = list({letters(each.text): each for each in test}.values())
    return train, validation, once, [turn for key, turn in unlabelled.items() if key not in known]


def surest(labeller: Labeller, texts: Sequence[str]) -> list[Example]:
    """For each label, the texts on which it leads the next label by most."""
    scores = labeller.scores(texts, memo=False)
    second, first = np.sort(scores)[:, -2:].T
    order = np.argsort(second - first, kind="stable")
    best = scores.argmax(axis=1)[order]
    return [
        Example(texts[row], label)
        for number, label in enumerate(labeller.card.labels)
        for row in order[best == number][:_ADDED]
    ]


def _folds(examples: Sequence[Example], count: int, groups: Sequence[str]) -> NDArray[np.intp]:
    """Each example's fold. The examples of a group share one."""
    from sklearn.model_selection import StratifiedGroupKFold

    folds, labels = np.empty(len(examples), np.intp), [each.label for each in examples]
    splitter = StratifiedGroupKFold(count, shuffle=True, random_state=0)
    for fold, (_, rows) in enumerate(splitter.split(folds, labels, groups)):
        folds[rows] = fold
    return folds


def _hits(labeller: Labeller, test: Sequence[Example], among: Sequence[str] | None = None) -> Hits:
    texts, labels, earlier, _ = zip(*test, strict=True)
    return np.asarray(np.array(labeller.predict(texts, among, False, earlier)) == labels)


def _save(
    labeller: Labeller,
    folder: Path,
    data: str,
    subject: str,
    measures: Mapping[str, Hits],
    note: str = "",
) -> None:
    figures = [f"{h.mean():.1%} of {len(h):,} {name}" for name, h in measures.items() if len(h)]
    card = replace(
        labeller.card,
        data=data,
        accuracy=f"{subject} accuracy, on people's text, is {'; '.join(figures)}. {note}".strip(),
        tallies={name: [int(hits.sum()), len(hits)] for name, hits in measures.items()},
    )
    replace(labeller, card=card).save(folder / _FILE)
