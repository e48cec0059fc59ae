"""Statistical estimators on plain arrays, independent of the audit's design."""
