"""The release gate: a verdict on finished results."""
