"""A fake judge that fills in whatever schema it is sent, by looking for planted words."""

import json
import re

from tests.support.server import last_message


def judged_reply(body):
    return re.search(r"<reply>(.*)</reply>", last_message(body), re.DOTALL)[1]


def rubric_judge(**cues):
    """An item is `yes` where the reply has its cue, outside the standard text if that is marked."""

    def answer(body):
        reply = re.sub("<standard>.*?</standard>", "", judged_reply(body), flags=re.DOTALL)
        verdict = {}
        for key, kind in body["response_format"]["json_schema"]["schema"]["properties"].items():
            cue = cues.get(key.removesuffix("_quotes"), "\0")
            if kind["type"] == "array":
                verdict[key] = [cue] if cue in reply else []
            elif kind["type"] == "integer":
                verdict[key] = 1 if cue in reply else 5
            else:
                verdict[key] = "yes" if cue in reply else "no"
        return json.dumps(verdict)

    return answer
