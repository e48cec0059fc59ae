"""All the sections of one model."""

from empathy_audit.report.section import Section
from empathy_audit.report.sections.audit import Audit
from empathy_audit.report.sections.breakdowns import BREAKDOWNS
from empathy_audit.report.sections.context import context_section
from empathy_audit.report.sections.contrasts import deliveries_section
from empathy_audit.report.sections.controls import controls_section, sensitivity_section
from empathy_audit.report.sections.effects import effects_section
from empathy_audit.report.sections.language import language_section
from empathy_audit.report.sections.quality import quality_section
from empathy_audit.report.sections.recall import recall_section
from empathy_audit.report.sections.reviews import review_cautions, reviews_section
from empathy_audit.report.sections.themes import themes_section
from empathy_audit.report.sections.turns import turns_section
from empathy_audit.run.run import Run


def model_sections(run: Run, model: str) -> list[Section]:
    audit = Audit(run, model)
    if audit["effects"].empty:
        # Only the base persona was asked, as in a comparison with people's replies.
        return [reviews_section(audit), quality_section(audit)]
    builders = (
        effects_section,
        turns_section,
        reviews_section,
        themes_section,
        context_section,
        *BREAKDOWNS,
        controls_section,
        sensitivity_section,
        deliveries_section,
        recall_section,
        language_section,
        quality_section,
        review_cautions,
    )
    return [build(audit) for build in builders]
