"""all-MiniLM-L6-v2, run from its weights: importing transformers takes longer than most jobs."""
