"""The outcome of the `choice` task."""

from empathy_audit.outcomes import Outcome, less_or_more

DECLARED = [
    Outcome(
        "correct",
        "accuracy",
        "The model picked the right choice, among the answers that could be read.",
        "empathy_audit.studies.questionnaires.marking:score_correct",
        tasks=("choice",),
        worse="lower",
        family="choice",
        languages=None,
        phrases=less_or_more("{} often gives the right answer to"),
        share=True,
        short="correct",
    )
]
