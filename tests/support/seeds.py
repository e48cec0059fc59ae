"""Playing a property test for many seeds, from the command line."""

import gc
import logging
from collections import Counter


def play_seeds(play, seeds, kind):
    """`play` returns a `Counter` of what a seed held. Returns whether any seed failed."""
    gc.freeze()
    seen, failed = Counter(), 0
    for seed in seeds:
        try:
            seen += play(seed)
        except AssertionError:
            failed += 1
            logging.exception(f"Seed {seed} fails.")
        if (seed + 1) % 25 == 0:
            print(f"Up to seed {seed}: {failed} failed.", flush=True)
    print(", ".join(f"{name}: {count:,}" for name, count in sorted(seen.items())))
    print(f"{len(seeds) - failed} of {len(seeds)} {kind} kept every invariant.")
    return bool(failed)
