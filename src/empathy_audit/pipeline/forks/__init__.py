"""Local jobs run as forks of one Python process, so that a run imports each library once.

Importing pandas and the rest takes longer than most jobs' own work. Snakemake still starts, signals
and waits for a process per job. That process is `stand_in.py`, which asks `server.py` to run the
script with the job's environment.
"""
