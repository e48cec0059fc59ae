"""Turning replies into scores."""
