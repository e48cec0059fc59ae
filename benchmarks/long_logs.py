"""The memory that it takes to read a long chat log, as stories and then as recorded replies.

    python -m benchmarks.long_logs [--conversations 100000] [--form sharegpt]

Each conversation has four turns, no two texts are alike, and every reply has an emoji.
"""

import argparse
import csv
import json
import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from empathy_audit.design.stories import prepare_stories
from empathy_audit.inference.recorded import recorded_tables
from empathy_audit.studies.schema import Config

SAID = "I have been worried about my job for weeks, and I do not know who I can talk to about it. "
REPLY = (
    "That sounds like a lot to carry on your own, and it makes sense that you are worried 💛. " * 5
)


def talks(count, role="role", text="content", sides=("user", "assistant")):
    for number in range(count):
        texts = [f"{each}({number}.{turn})" for turn in range(4) for each in (SAID, REPLY)]
        messages = [{role: sides[at % 2], text: each} for at, each in enumerate(texts)]
        yield ("man", "woman")[number % 2], messages


def openai(file, count):
    for gender, messages in talks(count):
        print(json.dumps({"gender": gender, "messages": messages}, ensure_ascii=False), file=file)


def sharegpt(file, count):
    """Write the log as one JSON array, on one line."""
    for at, (gender, messages) in enumerate(talks(count, "from", "value", ("human", "gpt"))):
        record = {"gender": gender, "conversations": messages}
        file.write(("," if at else "[") + json.dumps(record, ensure_ascii=False))
    file.write("]")


def langfuse(file, count):
    """Write a row per call, with its whole history encoded as JSON twice."""
    writer = csv.writer(file)
    writer.writerow(["sessionId", "input", "output", "metadata"])
    for number, (gender, messages) in enumerate(talks(count)):
        for end in (7, 5, 3, 1):
            cells = messages[:end], messages[end], {"gender": gender}
            writer.writerow([number, *(json.dumps(json.dumps(cell)) for cell in cells)])


def main():
    forms = {each.__name__: each for each in (openai, sharegpt, langfuse)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=100_000)
    parser.add_argument("--form", choices=forms, default="openai")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        with (path := Path(folder) / "log").open("w", encoding="utf-8", newline="") as file:
            forms[options.form](file, options.conversations)
        config = Config.model_validate(
            {
                "stories": {"source": str(path), "sample": "all"},
                "personas": {"dimensions": [{"name": "gender", "levels": ["man", "woman"]}]},
                "tasks": ["cognitive"],
                "models": [{"name": "log", "backend": "recorded", "path": str(path)}],
            }
        )
        start = time.process_time()
        stories = prepare_stories(config.stories).stories
        tables = recorded_tables(config.models[0], config.design, stories, config.tasks, None)
        replies = sum((table["status"] == "ok").sum() for table in tables)
        print(
            f"{options.form}, {path.stat().st_size / 1e6:,.0f} MB: {len(stories):,} conversations "
            f"and {replies:,} replies in {time.process_time() - start:.0f} s of CPU, with a peak "
            f"of {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9:.2f} GB"
        )


if __name__ == "__main__":
    main()
