"""The script that runs a user's function. It sets up imports as `python bot.py` would."""

import sys
from pathlib import Path
from types import ModuleType


def main(incoming: str, outgoing: str) -> None:
    at_start = set(sys.modules)
    # The package's `__init__` imports libraries that the function may not want.
    package = sys.modules["empathy_audit"] = ModuleType("empathy_audit")
    package.__path__ = [str(Path(__file__).parents[1])]
    from empathy_audit.user_code.serving import Server

    server = Server(int(incoming), int(outgoing))
    shadowing = {path.stem for path in server.root.glob("*.py")}
    shadowing |= {path.parent.name for path in server.root.glob("*/__init__.py")}
    if server.root.name.endswith("-packages"):
        shadowing.clear()
    else:
        sys.path.insert(0, str(server.root))
    for name in sys.modules.keys() - at_start:
        if name.partition(".")[0] in {"empathy_audit", *shadowing}:
            del sys.modules[name]
    server.serve()


if __name__ == "__main__":
    main(*sys.argv[1:])
