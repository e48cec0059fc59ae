"""The names of the per-model tables. The Snakefile imports this, so it must not need pandas."""

EFFECT_KEYS = ["task", "setting", "dimension", "level", "outcome"]
"""The columns that name an effect within one model and condition."""

EFFECT_TABLES = (
    "effects",
    "turn_effects",
    "noise_floor",
    "means",
    "quality",
    "settings",
    "ranges",
    "alignment",
    "interactions",
    "worst_served",
    "sensitivity",
    "power",
    "effect_contrasts",
    "level_contrasts",
    "effects_by",
    "substitutions",
    "variant_effects",
)
LANGUAGE_TABLES = ("log_odds", "tav", "default_persona", "themes")
REVIEW_TABLES = ("corrected_effects", "reviews")
MODEL_TABLES = EFFECT_TABLES + LANGUAGE_TABLES + REVIEW_TABLES
