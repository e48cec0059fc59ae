"""Measure whether a language model gives the same empathy to everyone."""
