"""What `empathy-audit check` saves, and how often it errs."""
