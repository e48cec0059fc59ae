"""Turning scores into effects."""
