"""A user's own function, run in a process of its own, and known by what it reads there.

`worker.py` is that process. It and what it imports use the standard library alone.
"""
