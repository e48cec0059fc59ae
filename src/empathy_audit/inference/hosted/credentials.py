"""Keys come from the environment, inside the job, and are scrubbed from all that is written."""

import os
from dataclasses import replace

from empathy_audit.config.hosted_model import HostedModel
from empathy_audit.errors import AuditError
from empathy_audit.inference.hosted.decoding import storable
from empathy_audit.inference.request import Reply
from empathy_audit.secrecy import Hider, in_settings


def from_environment(variable: str, model: HostedModel) -> str:
    value = os.environ.get(variable, "").strip()
    if not value or not value.isprintable():
        raise AuditError(
            f"Model `{model.name}` needs the environment variable {variable}, which is not set "
            "to one line of text. Export it, or set inference.offline to use stored replies only."
        )
    return value


class Scrubber(Hider):
    """Hides a model's secrets in responses, because servers quote a rejected key or
    echo headers.
    """

    def __init__(self, model: HostedModel) -> None:
        super().__init__(in_settings(model.model_dump()))

    def reply(self, reply: Reply) -> Reply:
        fields = reply.text, reply.served_model, reply.finish_reason
        if (whole := "\n".join(fields)) == self.prose(whole):
            return reply
        text, served, reason = map(self.prose, fields)
        return replace(reply, text=text, served_model=served, finish_reason=reason)

    def lines(self, text: str) -> str:
        return storable(super().lines(text))

    def cause(self, fault: object) -> str:
        """A fault as one short line, without secrets or terminal control characters."""
        line = " ".join(self.lines(str(fault)).split())[:600]
        return "".join(filter(str.isprintable, line))
