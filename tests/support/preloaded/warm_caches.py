"""What most scoring jobs load for themselves. The session's job server loads it once for all."""

from empathy_audit.design.english import _identifier

_identifier()
