"""Sentence embeddings, and the disk cache (the "memo") that keeps them."""
