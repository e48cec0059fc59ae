"""The one plain dict that each rule takes as `params.spec`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from empathy_audit.outcomes import Outcome
from empathy_audit.run.stamps import code_digest


def spec(
    script: str, files: Iterable[Path | None] = (), scored: Sequence[Outcome] = (), **values: Any
) -> dict[str, Any]:
    """A rule's slice of the config as JSON values, with a digest of the code that its script uses.

    `files` are the user's files that it reads. They are followed by content, and so are no inputs
    of the rule, which Snakemake follows by date. `scored` are the outcomes that it scores.
    """
    functions = dict.fromkeys(outcome.function for outcome in scored if outcome.function)
    values |= {"outcomes": scored} if scored else {}
    values["files"] = [file for file in files if file]
    code = " ".join([script, *functions])
    return {**to_jsonable_python(values, inf_nan_mode="strings"), "code": {code: code_digest(code)}}
