"""The one config schema, a file per section."""
