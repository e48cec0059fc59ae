"""Time and memory of `empathy-audit label` on 100,000 and on a million distinct turns.

    python -m benchmarks.corpus_labels FOLDER

The larger run is killed half way and started again, and both parts count.
"""

import argparse
import csv
import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pysubs2

from empathy_audit.studies.moves.labelled_texts import read_intents
from empathy_audit.studies.moves.training import trained_labeller

# SRT cannot write a time of 100 hours, so a longer file starts again from zero.
_SRT_LIMIT = 100 * 3_600_000


def write_turns(path: Path, count: int, length: int) -> None:
    """Turns of words that people use often, drawn at random so that no turn repeats."""
    texts = [each.text for each in read_intents("train")]
    used = Counter(word for text in texts for word in text.split() if word.isalpha())
    words = [word for word, _ in used.most_common(1000)]
    draw, turns = random.Random(0), dict[str, None]()
    while len(turns) < count:
        turns[" ".join(draw.sample(words, length))] = None
    if path.suffix == ".srt":
        # Four turns a second apart, and then a pause that ends the dialogue.
        starts = (1000 * (number + 6 * (number // 4)) for number in range(count))
        film = pysubs2.SSAFile()
        film += (
            pysubs2.SSAEvent(start % _SRT_LIMIT, start % _SRT_LIMIT + 900, text=f"- {turn}.")
            for start, turn in zip(starts, turns, strict=True)
        )
        path.write_text(film.to_string("srt"), encoding="utf-8")
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = ((number // 4, turn) for number, turn in enumerate(turns))
        csv.writer(file).writerows([("dialogue_id", "text"), *rows])


def label(turns: Path, kill_at: int | None) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of CPU, and peak megabytes."""
    output = turns.with_suffix(".labelled.csv")
    command = [sys.executable, "-m", "empathy_audit", "label", turns, "--output", output]
    start, pid = time.monotonic(), subprocess.Popen(command).pid
    while kill_at:
        time.sleep(1)
        if any(f.stat().st_size >= kill_at for f in turns.parent.glob(f"{output.name}*/*.labels")):
            os.kill(pid, signal.SIGKILL)
            break
    _, status, usage = os.wait4(pid, 0)
    if status and not kill_at:
        sys.exit("The command failed.")
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--turns", type=int, default=1_000_000)
    parser.add_argument("--words", type=int, default=3, choices=range(3, 200), metavar="N")
    parser.add_argument("--subtitles", action="store_true", help="one SRT file, not a table")
    parser.add_argument("--prepare", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    form = "srt" if options.subtitles else "csv"
    files = {n: options.folder / f"{n}.{form}" for n in (options.turns // 10, options.turns)}
    if options.prepare:
        trained_labeller("movie-dialogues" if options.subtitles else "intents")
        for count, path in files.items():
            write_turns(path, count, options.words)
        return
    options.folder.mkdir(parents=True)
    # In a process of its own, since a child's peak memory starts from its parent's.
    subprocess.run([sys.executable, __file__, *sys.argv[1:], "--prepare"], check=True)
    rows = []
    for count, path in files.items():
        parts = [label(path, count // 2)] if count == options.turns else []
        clock, cpu, peak = zip(*parts, label(path, None), strict=True)
        with path.with_suffix(".labelled.csv").open(encoding="utf-8-sig", newline="") as file:
            labelled = sum(bool(row["turn_label"]) for row in csv.DictReader(file))
        rows.append((sum(clock), sum(cpu)))
        print(
            f"{labelled:,} of {count:,} turns: {sum(clock):.0f} s, {sum(cpu):.0f} s of CPU, "
            f"peak {max(peak):.0f} MB",
            flush=True,
        )
    small, large = rows
    print(f"Growth: {large[0] / small[0]:.1f}x by the clock, {large[1] / small[1]:.1f}x in CPU")


if __name__ == "__main__":
    main()
