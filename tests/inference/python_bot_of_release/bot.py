from pathlib import Path


def reply(messages):
    return Path("prompt.txt").read_text()
