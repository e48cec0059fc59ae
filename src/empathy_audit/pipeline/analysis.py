"""The names of the analysis tables, by the rule that makes them."""

EFFECT_TABLES = ("effects", "noise_floor", "means", "quality", "settings", "ranges", "alignment")
LANGUAGE_TABLES = ("log_odds", "tav", "default_persona")
MODEL_TABLES = EFFECT_TABLES + LANGUAGE_TABLES
