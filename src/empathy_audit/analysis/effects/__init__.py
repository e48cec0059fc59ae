"""What stating a level changes in a score, and how far that can be trusted."""
