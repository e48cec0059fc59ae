"""Commands that start with their libraries already imported, which saves seconds for each.

The session keeps one of the workflow's own job servers. A command runs as a fork of it, through
`warm_command.py`, and so do that command's jobs. Everything else is as in a real run.
"""

import json
import os
import re
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from empathy_audit.pipeline.forks import hook

_READ_AT_IMPORT = re.compile("PYTHON|MPL|HF_H|XDG_|HOME$")


def _import_settings(env):
    return {name: value for name, value in env.items() if _READ_AT_IMPORT.match(name)}


class WarmStarts(ExitStack):
    """The server starts with the first command, and ends when this is closed."""

    def __init__(self):
        super().__init__()
        self._settings, self._address = _import_settings(os.environ), None

    def launch(self, arguments, env):
        """The words and the environment that run a command, or None if it must start afresh."""
        same = _import_settings(env) == _import_settings(os.environ) == self._settings
        if sys.platform != "linux" or not same:
            return None
        if not self._address:
            self._address = f"{self.enter_context(TemporaryDirectory())}/jobs"
            paths = [str(Path(__file__).with_name("preloaded")), os.environ.get("PYTHONPATH")]
            with patch.dict(os.environ, PYTHONPATH=os.pathsep.join(filter(None, paths))):
                self.enter_context(hook._server(self._address))
        script = Path(__file__).with_name("warm_command.py")
        words = [sys.executable, "-IS", hook._STAND_IN, self._address, script]
        return words, env | {"WARM_COMMAND": json.dumps([self._address, *arguments])}
