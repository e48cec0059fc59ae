"""How each known protocol says what a user sees. `streams.py` finds which one a response speaks."""
