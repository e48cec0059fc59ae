"""The public functions for working with results outside the workflow."""
