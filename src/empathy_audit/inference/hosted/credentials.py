"""Keys come from the environment, inside the job, and are scrubbed from all that is written."""

import os
import re
from dataclasses import replace

from empathy_audit.config.hosted_model import VARIABLE, HostedModel, HttpModel
from empathy_audit.errors import AuditError
from empathy_audit.inference.request import Reply

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD")


def from_environment(variable: str, model: HostedModel) -> str:
    value = os.environ.get(variable, "").strip()
    if not value or not value.isprintable():
        raise AuditError(
            f"Model `{model.name}` needs the environment variable {variable}, which is not set "
            "to one line of text. Export it, or set inference.offline to use stored replies only."
        )
    return value


class Scrubber:
    """Servers quote the key that they reject, and a debugging one may echo every header."""

    def __init__(self, model: HostedModel) -> None:
        named = [model.api_key_env or ""]
        if isinstance(model, HttpModel):
            named += VARIABLE.findall(" ".join(model.headers.values()))
        values = {
            value.strip()
            for name, value in os.environ.items()
            if (name in named and len(value) >= 4)
            or (_SECRET_NAME.search(name) and len(value) >= 8)
        }
        self._secrets = sorted(filter(None, values), key=len, reverse=True)

    def reply(self, reply: Reply) -> Reply:
        # A short key is a placeholder such as "anything", and a reply may well use that word.
        for secret in self._secrets:
            if len(secret) >= 12 and secret in reply.text:
                reply = replace(reply, text=reply.text.replace(secret, "[hidden]"))
        return reply

    def cause(self, fault: object) -> str:
        """One short line."""
        text = str(fault)
        for secret in self._secrets:
            text = text.replace(secret, "[hidden]")
        return " ".join(text.split())[:600]
