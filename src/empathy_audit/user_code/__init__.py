"""Running a user's function in its own process, and recording which files it reads.

`worker.py` is that process. It and what it imports use the standard library alone.
"""
