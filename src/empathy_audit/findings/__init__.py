"""What a run found, and the words for it, which the report and the gate share."""
